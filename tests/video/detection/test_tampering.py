from dataclasses import replace

import numpy as np
import pytest

from tests.video.detection.watching import watch
from tests.video.footage import film, scenery
from tests.video.recordings import record
from vedette.video.detection.frames import Frame
from vedette.video.detection.learning import learn
from vedette.video.reading.sources import open_footage


def unchanging(seconds):
    return (Frame(index, index / 10, scenery(0)) for index in range(10 * seconds))


@pytest.mark.parametrize("kind", ["covered", "frozen", "moved"])
def test_tampering_is_its_own_event(kind):
    [event] = watch(film(6, seed=1, **{kind: (2, 5)})).events
    assert event.reason.code == f"video.{kind}"
    assert event.tampering
    assert (event.start_seconds, event.end_seconds) == pytest.approx((2, 5), abs=0.5)


def test_a_freeze_is_noticed_after_compression(tmp_path):
    record(tmp_path / "frozen.mp4", film(6, seed=1, frozen=(2, 6)))
    with open_footage(tmp_path / "frozen.mp4") as footage:
        frames = [Frame(frame.index, frame.seconds, frame.grey()) for frame in footage]
    assert watch(frames).codes == ["video.frozen"]


def test_a_moment_of_darkness_is_no_event():
    assert not watch(film(4, seed=1, covered=(2, 2.4))).events


def test_dusk_is_no_tampering():
    dusk = (
        replace(frame, pixels=(frame.pixels * (1 - frame.seconds / 7)).astype(np.uint8))
        for frame in film(6, seed=1)
    )
    assert not watch(dusk).events


@pytest.mark.parametrize(("light", "code"), [(0.15, "video.speed"), (0.05, "video.covered")])
def test_a_dim_scene_is_judged_until_it_is_too_dark_to_see_a_runner(light, code):
    frames = film(3, seed=1, runner=(0, 3))
    dim = (replace(f, pixels=np.rint(f.pixels * light).astype(np.uint8)) for f in frames)
    assert watch(dim).codes == [code]


def test_an_empty_scene_that_the_encoder_repeats_is_not_frozen():
    assert not watch(unchanging(12)).events
    assert not watch(unchanging(40), learn([film(4), unchanging(3)])).events


def test_identical_pictures_from_a_camera_that_is_never_still_are_frozen():
    assert watch(unchanging(7), learn([film(4, walkers=0)])).codes == ["video.frozen"]


def test_another_cameras_footage_is_noticed_and_not_judged():
    assert watch(film(3, scene=1, runner=(0, 3))).codes == ["video.other_camera"]
