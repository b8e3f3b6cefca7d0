import gc
import tracemalloc
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.video.disturbances import DISTURBANCES
from tests.video.detection.watching import watch
from tests.video.footage import (
    HEIGHT,
    RUNNER_ROW,
    WALK,
    WIDTH,
    draw_figure,
    film,
    size_at,
    usual_camera,
)
from vedette.video.detection.frames import Box, Frame
from vedette.video.detection.front import FrontEnd
from vedette.video.detection.learning import learn
from vedette.video.detection.watcher import Watcher
from vedette.video.detection.zones import Zone

FULL = (WIDTH, HEIGHT)
MIDDLE = Zone("middle", ((0, 0.5), (1, 0.5), (1, 0.75), (0, 0.75)))
TOP = Zone("top", ((0, 0), (1, 0), (1, 0.4), (0, 0.4)))


def with_figures(frames, rows, speed, since=1):
    """More figures, from the left, at `speed` pixels a second."""
    for frame in frames:
        pixels = frame.pixels.copy()
        for number, row in enumerate(rows if frame.seconds >= since else ()):
            x = 20 + 45 * (number % 3) + speed * (frame.seconds - since)
            draw_figure(pixels, x, row, 30, 6 * frame.seconds)
        yield replace(frame, pixels=pixels)


def test_a_runner_is_one_event_with_its_time_place_and_reason():
    said = watch(film(7, seed=1, runner=(2, 5)))
    [event] = said.events
    assert event.reason.code == "video.speed"
    assert "three times" in event.reason.message or "four times" in event.reason.message
    assert event.start_seconds == pytest.approx(2, abs=0.6)
    assert event.end_seconds == pytest.approx(5, abs=0.6)
    [box] = event.boxes
    assert box.left < (20 + 3.5 * WALK * (event.peak_frame / 10 - 2)) / WIDTH < box.right
    assert box.top < RUNNER_ROW / HEIGHT < box.bottom < box.top + 0.3
    [opened] = said.opened
    assert opened.start_frame == event.start_frame
    assert opened.boxes


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_disturbance_neither_makes_nor_hides_an_event(name):
    frames = DISTURBANCES[name](film(8, seed=2, runner=(6, 8)))
    [event] = watch(frames).events
    assert event.reason.code == "video.speed"
    assert event.start_seconds > 5


def test_another_resolution_and_frame_rate_give_the_same_event():
    [usual] = watch(film(5, seed=1, runner=(2, 4))).events
    said = watch(film(5, seed=1, runner=(2, 4), fps=25, size=(640, 426), colour=True))
    [event] = said.events
    assert [score.index for score in said.scores] == list(range(125))
    assert event.start_seconds == pytest.approx(usual.start_seconds, abs=0.3)
    assert event.score == pytest.approx(usual.score, abs=0.1)


@pytest.mark.parametrize("fps", [2, 3])
def test_walkers_who_pass_each_other_between_few_frames_are_no_event(fps):
    assert [watch(film(8, fps=fps, seed=seed, walkers=8)).codes for seed in range(6)] == [[]] * 6


def test_noise_hides_few_of_the_points_on_walkers():
    def points(frames):
        return sum(len(view.points.places) for view in map(FrontEnd(FULL).see, frames))

    faint = [replace(frame, pixels=frame.pixels // 3 + 80) for frame in film(2, size=FULL)]
    assert points(DISTURBANCES["noise"](faint)) > 0.7 * points(faint)


def test_repeated_frames_do_not_hide_a_runner():
    slow = list(film(5, seed=1, runner=(2, 4), fps=5))
    padded = (Frame(index, index / 30, slow[index // 6].pixels) for index in range(150))
    assert watch(padded).codes == ["video.speed"]


def test_a_speed_that_is_usual_nearby_is_an_event_far_away():
    speed = 1.9 * WALK
    camera = learn([with_figures(film(8, size=FULL), [205], speed, since=0), film(10, seed=3)])
    near, far = (
        watch(with_figures(film(4, seed=1, size=FULL), [row], speed), camera) for row in (205, 75)
    )
    assert (near.codes, far.codes) == ([], ["video.speed"])


def test_a_fleeing_crowd_is_a_commotion():
    frames = with_figures(film(4, walkers=0, size=FULL), range(70, 220, 25), 3.5 * WALK)
    [event] = watch(frames).events
    assert event.reason.code == "video.commotion"
    assert len(event.boxes) >= 3


def test_walking_where_nobody_walks_is_an_event():
    camera = learn([film(60, walkers=14)])
    frames = with_figures(film(4, seed=1, size=FULL), [24], WALK * size_at(24))
    assert watch(frames, camera).codes == ["video.place"]


def test_walking_where_learning_did_not_look_is_not_unusual():
    camera = learn([film(30, walkers=14)], zones=[MIDDLE])
    below = Zone("below", ((0, 0.8), (1, 0.8), (1, 1), (0, 1)))
    scores = watch(film(3, seed=1, walkers=14), camera, zones=[below]).scores
    assert max(each.score for each in scores) < 0.3


def test_a_vehicle_at_walking_pace_is_an_event():
    def with_cart(frame):
        pixels, left = frame.pixels.copy(), round(16 * (30 + WALK * frame.seconds))
        for slat in range(6):
            ends = (left, 16 * (135 + 6 * slat)), (left + 16 * 50, 16 * (120 + 6 * slat))
            cv2.line(pixels, *ends, 30 + 200 * (slat % 2), 4, cv2.LINE_AA, 4)
        return replace(frame, pixels=pixels)

    assert watch(map(with_cart, film(4, seed=1, size=FULL))).codes == ["video.appearance"]


@pytest.mark.parametrize(
    ("options", "zones"),
    [
        pytest.param({"masks": [MIDDLE]}, [], id="masked"),
        pytest.param({"zones": [TOP]}, [], id="outside-the-zone"),
        pytest.param({"zones": [TOP, MIDDLE]}, [("middle",)], id="inside-a-zone"),
    ],
)
def test_only_the_watched_part_gives_events(options, zones):
    said = watch(film(4, seed=1, runner=(1, 4)), **options)
    assert [event.zones for event in said.events] == zones


@pytest.mark.parametrize(("cool_down", "count"), [(0, 2), (4, 1)])
def test_the_cool_down_joins_events(cool_down, count):
    early, late = (list(film(8, seed=1, runner=span)) for span in ((1, 3), (6, 8)))
    said = watch(early[:45] + late[45:], cool_down_seconds=cool_down)
    assert len(said.events) == len(said.opened) == count


def test_a_score_needs_at_most_one_second_of_what_follows():
    calm, busy = (watch(film(5, seed=1, runner=span)).scores for span in (None, (3, 5)))
    assert calm[:20] == busy[:20]
    watcher = Watcher(usual_camera())
    for frame in film(3, seed=1):
        assert all(frame.seconds - s.seconds < 1.01 for s in watcher.feed(frame).scores)
    assert len(watcher.finish().scores) <= 10


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 9), st.floats(-0.2, 0.8)), max_size=15))
def test_every_frame_gets_one_score_whatever_is_dropped_and_however_the_clock_runs(steps):
    pictures, frames, index, seconds = list(film(1.5, runner=(0, 2))), [], -1, 0.0
    for (skip, gap), picture in zip(steps, pictures, strict=False):
        index, seconds = index + skip, seconds + gap
        frames.append(Frame(index, seconds, picture.pixels))
    said = watch(frames, frame_count=index + 3)
    assert [score.index for score in said.scores] == list(range(index + 3))
    assert all(0 <= score.score <= 1 for score in said.scores)
    assert all(e.start_frame <= e.peak_frame <= e.end_frame for e in said.events)


def test_a_trained_scorer_adds_events_in_the_watched_part():
    box = Box(0.2, 0.55, 0.3, 0.7)

    def scorer(view):
        return (0.9, (box,)) if 1 <= view.frame.seconds < 3 else (0.1, ())

    [event] = watch(film(4, seed=1), scorer=scorer).events
    assert (event.reason.code, event.boxes) == ("video.trained", (box,))
    assert not watch(film(4, seed=1), scorer=scorer, masks=[MIDDLE]).events


def test_memory_is_flat_on_a_long_stream():
    loop, watcher, held = list(film(3, seed=1, runner=(0, 2))), Watcher(usual_camera()), []
    tracemalloc.start()
    try:
        for index, frame in enumerate(chain(*[loop] * 8), start=1):
            watcher.feed(Frame(index, index / 10, frame.pixels))
            if index in (60, 240):
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert np.diff(held) < 30_000
