"""Learning and scanning from Python."""

import base64
import io
from dataclasses import replace
from threading import Event

import av
import numpy as np
import pytest
from PIL import Image

from tests.video.footage import HEIGHT, RUNNER_ROW, film
from tests.video.recordings import EXAMPLES, record
from vedette import video
from vedette.core.errors import InputError, VedetteError


def codes(report):
    return [reason.code for reason in report.reasons]


def spans(report):
    return [(event.start_seconds, event.end_seconds) for event in report.details.intervals]


def about(start, end):
    return pytest.approx((start, end), abs=1.2)


def is_red(pixels):
    return (pixels[..., 0].astype(int) - pixels[..., 1] > 80) & (pixels[..., 0] > 150)


def test_a_learned_camera_finds_the_runner_and_passes_the_walkers(tmp_path, running):
    lesson = video.learn(record(tmp_path / "normal.mp4", film(21)), tmp_path / "yard", seconds=20)
    assert (lesson.clips, round(lesson.seconds), lesson.problems) == (1, 20, ())
    report = video.scan(running.read_bytes(), model=lesson.folder, frames=True)
    assert (report.status, report.level, report.label) == ("ok", "alert", "EVENT")
    assert spans(report) == [about(3, 5)]
    (event,) = report.details.intervals
    assert any(top < RUNNER_ROW / HEIGHT < bottom for _, top, _, bottom in event.boxes)
    scores = report.details.frame_scores
    assert len(scores) == report.details.frames == 80
    assert max(scores[:20]) < 0.5 <= scores[event.peak_frame] == report.score

    quiet = video.scan(record(tmp_path / "a.mp4", film(4, seed=2)), model=lesson.folder)
    assert (quiet.level, quiet.label, quiet.reasons) == ("clear", "NO_EVENT", ())
    assert quiet.details.frame_scores is None


def test_the_example_has_a_runner_and_a_covered_lens():
    report = video.scan(EXAMPLES / "yard.mp4")
    assert (report.label, spans(report)) == ("TAMPERING", [about(21, 25), about(34, 37)])
    assert [event.tampering for event in report.details.intervals] == [False, True]
    assert spans(report)[1][0] == pytest.approx(34, abs=0.2)


def test_without_a_bundle_the_opening_is_not_called_examined(tmp_path):
    settings = video.Settings(frames=True, learn_seconds=10)
    report = video.Scanner().scan(record(tmp_path / "a.mp4", film(12)), settings)
    assert (report.status, report.level, report.label) == ("ok", "inconclusive", "NO_EVENT")
    assert "video.learned_from_opening" in codes(report)
    assert report.details.opening.frames == 101
    assert [score is None for score in report.details.frame_scores] == [True] * 101 + [False] * 19
    assert report.details.timeline.scores[:100] == (None,) * 100


@pytest.mark.parametrize(("seconds", "learned"), [(2, False), (3.8, False), (0.3, True)])
def test_too_little_footage_is_not_called_clear(tmp_path, yard, seconds, learned):
    report = video.scan(record(tmp_path / "a.mp4", film(seconds)), model=yard if learned else None)
    assert (report.status, report.level) == ("incomplete", "inconclusive")
    assert "video.too_short" in codes(report)


@pytest.mark.parametrize(("fluent", "fps"), [(0, 1), (0, 3), (0, 4), (3, 1)])
def test_too_few_frames_to_follow_a_runner_are_not_called_clear(tmp_path, yard, fluent, fps):
    frames = [*film(fluent), *list(film(8, fps=fps))[fluent * fps :]]
    report = video.scan(record(tmp_path / "a.mp4", frames), model=yard)
    assert (report.status, report.level) == ("incomplete", "inconclusive")
    assert codes(report) == ["video.too_few_frames"]


def test_five_frames_a_second_are_enough(tmp_path, yard):
    report = video.scan(record(tmp_path / "a.mp4", film(4, fps=5)), model=yard)
    assert (report.status, report.level) == ("ok", "clear")


def test_a_pause_in_the_recording_is_no_low_frame_rate(tmp_path, yard):
    frames = (frame for frame in film(9, seed=2) if not 2 < frame.seconds < 7)
    assert video.scan(record(tmp_path / "a.mp4", frames), model=yard).level == "clear"


def test_another_size_and_rate_gives_the_same_event_and_a_score_for_each_frame(tmp_path, yard):
    frames = film(5, seed=1, fps=25, size=(480, 320), runner=(2, 4))
    report = video.scan(record(tmp_path / "a.mkv", frames, fps=25), model=yard, frames=True)
    assert spans(report) == [about(2, 4)]
    assert len(report.details.frame_scores) == 125
    assert None not in report.details.frame_scores


def test_a_lower_resolution_than_the_learned_one_gives_the_runner_and_no_more(tmp_path):
    lesson = video.learn(EXAMPLES / "yard-normal.mp4", tmp_path / "yard", seconds=20)
    for size in ((240, 160), (120, 80)):
        smaller = record(tmp_path / "a.mp4", film(5, seed=1, size=size, runner=(3, 5)))
        assert spans(video.scan(smaller, model=lesson.folder)) == [about(3, 5)]


def test_a_damaged_video_gives_its_events_so_far(yard, running):
    content = running.read_bytes()
    report = video.scan(content[: len(content) * 3 // 4], model=yard)
    assert (report.status, report.level, spans(report)) == ("incomplete", "alert", [about(3, 5)])
    assert "video.truncated" in codes(report)
    early = video.scan(content[: len(content) // 4], model=yard)
    assert (early.status, early.level) == ("incomplete", "inconclusive")


def test_another_cameras_bundle_is_noticed_and_raises_no_alarm(tmp_path, yard):
    elsewhere = record(tmp_path / "a.mp4", film(4, scene=1, runner=(0, 4)))
    report = video.scan(elsewhere, model=yard, frames=True)
    assert (report.status, report.level, report.score) == ("incomplete", "inconclusive", None)
    assert codes(report) == ["video.other_camera"]
    assert report.details.frame_scores == (None,) * 40


def test_a_bad_input_gives_a_report(tmp_path):
    assert codes(video.scan(b"no video")) == ["video.not_video"]
    missing = video.scan(tmp_path / "none.mp4")
    assert (missing.status, codes(missing)) == ("unreadable", ["input.not_found"])


def test_zones_masks_and_the_cool_down_shape_the_events(tmp_path, yard, running):
    def scan(source=running, **settings):
        return video.Scanner(yard).scan(source, video.Settings(**settings))

    path, sky = video.zone("path=0,0.45,1,0.8"), video.zone("sky=0,0,1,0.1")
    assert scan(masks=(path,)).level == scan(zones=(sky,)).level == "clear"
    assert [event.zones for event in scan(zones=(sky, path)).details.intervals] == [("path",)]
    first, second = (list(film(7, seed=1, runner=span)) for span in ((0.5, 2), (4, 6)))
    twice = record(tmp_path / "a.mp4", first[:30] + second[30:])
    assert [len(spans(scan(twice, cool_down_seconds=pause))) for pause in (0.7, 5)] == [2, 1]


def test_news_comes_before_the_footage_ends_and_a_stopped_scan_says_so(yard, running):
    heard, stop = [], Event()

    def hear(news):
        heard.append(news)
        stop.set()

    report = video.Scanner(yard).scan(running, on_news=hear, stop=stop)
    assert [news.kind for news in heard] == ["begins", "ends"]
    assert report.details.frames < 50
    assert (report.status, report.level) == ("incomplete", "alert")
    assert "video.stopped" in codes(report)


def test_an_event_gets_a_boxed_picture_and_clip_and_no_file_is_replaced(tmp_path, yard, running):
    (earlier := tmp_path / "keep").mkdir()
    settings = video.Settings(thumbnails=True, thumbnail_folder=earlier, clip_folder=tmp_path)
    (event,) = video.Scanner(yard).scan(running, settings).details.intervals
    jpeg = base64.b64decode(event.thumbnail.removeprefix("data:image/jpeg;base64,"))
    rows, _ = np.nonzero(is_red(picture := np.asarray(Image.open(io.BytesIO(jpeg)))))
    assert rows.min() < len(picture) * RUNNER_ROW / HEIGHT < rows.max()
    with av.open(event.clip_file) as clip:
        boxed = [is_red(frame.to_ndarray(format="rgb24")).any() for frame in clip.decode(video=0)]
        assert clip.duration / av.time_base == pytest.approx(len(boxed) / 10, abs=0.2)
    assert not any(boxed[:15])
    assert sum(boxed) >= 10

    (again,) = (
        video.Scanner(yard).scan(running, replace(settings, clip_folder=None)).details.intervals
    )
    assert again.thumbnail_file == event.thumbnail_file.replace(".jpg", "-2.jpg")
    assert [path.read_bytes() for path in earlier.iterdir()] == [jpeg, jpeg]


def test_a_folder_that_cannot_be_written_costs_no_event(tmp_path, yard, running):
    (blocked := tmp_path / "file").touch()
    settings = video.Settings(thumbnail_folder=blocked, clip_folder=blocked)
    report = video.Scanner(yard).scan(running, settings)
    assert spans(report) == [about(3, 5)]
    assert "video.not_saved" in codes(report)


def test_learning_names_what_it_skipped_and_replaces_only_its_own(tmp_path):
    clip = record(tmp_path / "a.mp4", film(4))
    with pytest.raises(InputError, match=r"none\.mp4: There is no such file"):
        video.learn([tmp_path / "none.mp4"], tmp_path / "out")
    assert not (tmp_path / "out").exists()
    video.learn(clip, tmp_path / "out")
    lesson = video.learn([clip.read_bytes(), b"no video"], tmp_path / "out")
    assert [problem.code for problem in lesson.problems] == ["video.not_video"]
    assert [warning.code for warning in lesson.warnings] == ["video.little_movement"]
    with pytest.raises(VedetteError, match="choose another"):
        video.learn(clip, tmp_path)


def test_a_bundle_keeps_the_masks_that_it_was_learned_with(tmp_path, running):
    masks = [video.zone("0,0.45,1,0.8")]
    lesson = video.learn(EXAMPLES / "yard-normal.mp4", tmp_path, seconds=15, masks=masks)
    assert video.scan(running, model=lesson.folder).level == "clear"


def test_what_moves_under_a_mask_is_not_learned(tmp_path):
    clip, masks = record(tmp_path / "a.mp4", film(6)), (video.zone("0,0.1,1,1"),)
    assert video.learn(clip, tmp_path / "yard", masks=masks).movement_seconds == 0
    report = video.Scanner().scan(clip, video.Settings(masks=masks))
    assert any(reason.message.startswith("Only 0.0 s") for reason in report.reasons)
