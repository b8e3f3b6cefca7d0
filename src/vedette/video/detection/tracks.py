"""Follows points on moving things from frame to frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from vedette.video.detection.frames import Array

SPAN_SECONDS = 1.0
_MIN_SECONDS = 0.28
_MIN_SPEED = 3.0  # pixels a second
_KEPT_STEPS = 12
_SPACING = 4
_MAX_POINTS = 500
_MIN_FRESH_POINTS = 40  # or a crowd would leave none for a newcomer
_WINDOW = (8, 8)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_MAX_RETURN_PIXELS = 1.0
_MAX_RETURN_SHARE = 0.2


@dataclass(frozen=True)
class Points:
    """Points that are getting somewhere, measured over up to `SPAN_SECONDS`."""

    places: Array  # (n, 2) x and y in pixels
    velocities: Array  # (n, 2) pixels a second
    ages: Array  # (n,) the share of that span, or of the footage so far, that each was followed
    wobbles: Array  # (n,) how far each strayed from a steady course, over the distance covered


NO_POINTS = Points(*(np.zeros(shape, np.float32) for shape in ((0, 2), (0, 2), 0, 0)))


class Tracker:
    """Lucas-Kanade optical flow, spent only where the picture changes."""

    def __init__(self) -> None:
        # Newest first; NaN before a point was picked up.
        self._trails: Array = np.zeros((0, _KEPT_STEPS + 1, 2), np.float32)
        self._ago: Array = np.zeros(_KEPT_STEPS + 1, np.float32)

    def move(self, motion: Array) -> None:
        """Carry the trails along with the camera's own motion, a (2, 3) matrix."""
        self._trails = (self._trails.reshape(-1, 2) @ motion[:, :2].T + motion[:, 2]).reshape(
            self._trails.shape
        )

    def step(self, before: Array, after: Array, moving: Array, gap: float) -> Points:
        """Follow the points into `after`, `gap` seconds on."""
        self._trails = trails = _seeded(self._trails, moving)
        last_gap = float(self._ago[1]) or gap
        self._ago = np.concatenate([[0], self._ago[:-1] + gap], dtype=np.float32)
        if not len(trails):
            return NO_POINTS
        start = np.ascontiguousarray(trails[:, 0])
        guess = start - trails[:, 1]
        guess = np.where(np.isnan(guess), 0, guess * (gap / last_gap))
        end, found = _follow(before, after, start, guess)
        back, returned = _follow(after, before, end, -guess)
        slack = _MAX_RETURN_PIXELS + _MAX_RETURN_SHARE * np.hypot(*(end - start).T)
        kept = found & returned & (np.hypot(*(back - start).T) < slack)
        kept &= ((end >= 0) & (end < after.shape[::-1])).all(axis=1)
        self._trails = np.concatenate([end[:, None], trails[:, :-1]], axis=1)[kept]
        return self._points()

    def _points(self) -> Points:
        ago = self._ago[self._ago <= SPAN_SECONDS + 0.02]
        # As complex numbers, a place or a velocity is one value.
        trails = self._trails.view(np.complex64)[:, : len(ago), 0]
        steps = (~np.isnan(trails.real)).sum(axis=1) - 1
        seconds = ago[steps]
        travel = trails[:, 0] - trails[np.arange(len(trails)), steps]
        ripe = (seconds >= min(_MIN_SECONDS, ago[-1])) & (np.abs(travel) > _MIN_SPEED * seconds)
        trails, steps, seconds, travel = trails[ripe], steps[ripe], seconds[ripe], travel[ripe]
        velocities = travel / seconds
        strayed = np.abs(trails - trails[:, :1] + velocities[:, None] * ago)
        wobbles = np.nansum(strayed, axis=1) / np.maximum(steps - 1, 1) / np.abs(travel)
        return Points(
            np.column_stack([trails[:, 0].real, trails[:, 0].imag]),
            np.column_stack([velocities.real, velocities.imag]),
            seconds / ago[-1],
            np.where(steps > 1, wobbles, 1).astype(np.float32),
        )


def _seeded(trails: Array, moving: Array) -> Array:
    """The oldest trail in each cell that still moves, and a new one in each that has none."""
    rows, columns = moving.shape[0] // _SPACING, moving.shape[1] // _SPACING
    share = cv2.resize(moving, (columns, rows), interpolation=cv2.INTER_AREA).ravel()
    x, y = (trails[:, 0] / _SPACING).astype(int).T
    cells, first = np.unique(
        y.clip(0, rows - 1) * columns + x.clip(0, columns - 1), return_index=True
    )
    trails = trails[np.sort(first[share[cells] > 0])]
    share[cells] = 0
    free = np.flatnonzero(share > 100)
    free = _thinned(free, max(_MAX_POINTS - len(trails), _MIN_FRESH_POINTS))
    trails = _thinned(trails, _MAX_POINTS - len(free))
    fresh = np.full((len(free), *trails.shape[1:]), np.nan, np.float32)
    fresh[:, 0] = (np.column_stack([free % columns, free // columns]) + 0.5) * _SPACING
    return np.concatenate([trails, fresh])


def _thinned(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def _follow(before: Array, after: Array, points: Array, guess: Array) -> tuple[Array, Array]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        points + guess,
        winSize=_WINDOW,
        maxLevel=2,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return moved, found.ravel() == 1
