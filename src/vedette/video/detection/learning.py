"""Learns a camera from its normal footage, in one pass and bounded memory."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from vedette.core.errors import InputError
from vedette.video.detection.bodies import describe
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import (
    MAX_GAP_SECONDS,
    STEP_SECONDS,
    Array,
    Frame,
    Size,
    resolution,
    working_size,
)
from vedette.video.detection.front import FrontEnd, View
from vedette.video.detection.landmarks import SAME_VIEW, detail, edge_map, likeness
from vedette.video.detection.threshold import Sample, choose_threshold, habits_of, left_out_evidence
from vedette.video.detection.zones import Coverage, Zone

MIN_SECONDS = 3.0
MAX_ROWS = 1_500_000
_ROWS_PER_SAMPLE = 20  # what an empty sample costs to keep
_STRETCH_SAMPLES = 100
_LOOK_EVERY = 5
_MAX_LOOKS = 200
_OTHER_VIEW = 0.15


def learn(
    clips: Iterable[Iterable[Frame]], *, zones: Sequence[Zone] = (), masks: Sequence[Zone] = ()
) -> Camera:
    """What is usual in the watched part of these clips, which must hold nothing unusual."""
    size: Size | None = None
    samples, scenery, stillness = _Samples(), _Scenery(), _Stillness()
    resolutions = set()
    for clip in map(iter, clips):
        if (first := next(clip, None)) is None:
            continue
        size = size or working_size(first.pixels.shape[1], first.pixels.shape[0])
        resolutions.add(resolution(first, size))
        front = FrontEnd(size, watched := Coverage(size, zones, masks).watched)
        for count, view in enumerate(filter(None, map(front.see, chain([first], clip)))):
            samples.add(view)
            stillness.add(view)
            if count % _LOOK_EVERY == 0:
                scenery.add(view.picture)
        scenery.end_clip()
    if size is None or samples.seconds < MIN_SECONDS - 0.05:
        raise InputError(
            "video.too_short",
            f"There are {samples.seconds:.1f} seconds of footage, and learning needs "
            f"{MIN_SECONDS:.0f}. A few minutes are best.",
        )
    if samples.followed < samples.count / 4:
        raise InputError(
            "video.too_few_frames",
            "Movement cannot be followed at less than two frames a second. Raise the frame rate.",
        )
    kept = samples.kept()
    habits = habits_of(kept, size)
    threshold = choose_threshold(left_out_evidence(kept, size), habits, samples.movement_seconds)
    return Camera(
        size,
        tuple(sorted(resolutions)),
        round(samples.seconds, 2),
        round(samples.movement_seconds, 2),
        habits.within(watched),
        threshold,
        *scenery.summary(),
        stillness.frozen_seconds(),
    )


class _Samples:
    """All the footage's bodies or, past `MAX_ROWS`, evenly spread stretches of it."""

    def __init__(self) -> None:
        self.seconds = self.movement_seconds = 0.0
        self._stretches: dict[int, list[Sample]] = {}
        self._last_seconds = -math.inf
        self.count = self.followed = self._rows = 0
        self._stride = 1

    def add(self, view: View) -> None:
        bodies = describe(view)
        gap = view.frame.seconds - self._last_seconds
        gap = gap if 0 < gap <= MAX_GAP_SECONDS else STEP_SECONDS
        self._last_seconds = view.frame.seconds
        self.seconds += gap
        self.movement_seconds += gap * (len(bodies) > 0)
        stretch = self.count // _STRETCH_SAMPLES
        self.count += 1
        self.followed += view.followed_seconds > 0
        if stretch % self._stride == 0:
            sample = Sample(view.frame.seconds, view.followed_seconds, bodies)
            self._stretches.setdefault(stretch, []).append(sample)
            self._rows += len(bodies) + _ROWS_PER_SAMPLE
        if self._rows > MAX_ROWS:
            self._stride *= 2
            self._stretches = {n: s for n, s in self._stretches.items() if n % self._stride == 0}
            self._rows = sum(len(sample.bodies) + _ROWS_PER_SAMPLE for sample in self.kept())

    def kept(self) -> list[Sample]:
        return list(chain.from_iterable(self._stretches.values()))


class _Scenery:
    """The view's lasting edges, and how far single frames stray from them."""

    def __init__(self) -> None:
        self._earlier: Array = np.zeros(())
        self._clip: Array = np.zeros(())
        self._looks: list[tuple[Array, float]] = []
        self._count, self._stride = 0, 1

    def add(self, picture: Array) -> None:
        edges = edge_map(picture)
        self._clip = self._clip + edges
        if self._count % self._stride == 0:
            self._looks.append((edges, detail(picture)))
        self._count += 1
        if len(self._looks) > _MAX_LOOKS:
            self._looks, self._stride = self._looks[::2], 2 * self._stride

    def end_clip(self) -> None:
        if self._earlier.any() and likeness(self._clip, self._earlier) < _OTHER_VIEW:
            raise InputError(
                "video.mixed_cameras",
                "These clips show different views. Learn each camera from its own clips.",
            )
        self._earlier, self._clip = self._earlier + self._clip, np.zeros(())

    def summary(self) -> tuple[Array, float, float]:
        edges = (self._earlier / self._count).astype(np.float32)
        # A bare scene is mostly its people, and resembles its own mean less.
        low = float(np.quantile([likeness(each, edges) for each, _ in self._looks], 0.05))
        details = [each for _, each in self._looks]
        return edges, min(SAME_VIEW, low / 2), float(np.quantile(details, 0.05))


class _Stillness:
    """Whether this camera repeats its picture exactly when nothing moves, as some encoders do."""

    def __init__(self) -> None:
        self._run = self._longest_run = self._quiet = 0

    def add(self, view: View) -> None:
        self._run = self._run + 1 if view.difference == 0 else 0
        self._longest_run = max(self._longest_run, self._run)
        self._quiet += view.followed_seconds > 0 and not view.moving.any()

    def frozen_seconds(self) -> float | None:
        if self._longest_run >= 10:
            return None
        # If the scene was never at rest, wait longer than encoders do between key frames.
        return 5.0 if self._quiet >= 30 and self._longest_run < 3 else 30.0
