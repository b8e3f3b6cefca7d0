"""Follows points on moving things from frame to frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from vedette.video.detection.frames import Array

SPAN_SECONDS = 0.6
_MIN_SECONDS = 0.28
_KEPT_STEPS = 8
_SPACING = 4
_MAX_POINTS = 500
_WINDOW = (8, 8)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_MAX_RETURN_PIXELS = 1.0


@dataclass(frozen=True)
class Points:
    """Points followed for long enough to tell a body's movement from a limb's swing."""

    places: Array  # (n, 2) x and y in pixels
    velocities: Array  # (n, 2) pixels a second


NO_POINTS = Points(np.zeros((0, 2), np.float32), np.zeros((0, 2), np.float32))


class Tracker:
    """Lucas-Kanade optical flow, spent only where the picture changes."""

    def __init__(self) -> None:
        # Newest first; NaN before a point was picked up.
        self._trails: Array = np.zeros((0, _KEPT_STEPS + 1, 2), np.float32)
        self._ago: Array = np.zeros(_KEPT_STEPS + 1, np.float32)

    def step(self, before: Array, after: Array, moving: Array, shift: Array, gap: float) -> Points:
        """Follow the points into `after`, `gap` seconds on. `before` is already shifted."""
        trails = self._seeded(self._trails + shift, moving)
        self._ago = np.concatenate([[0], self._ago[:-1] + gap], dtype=np.float32)
        if not len(trails):
            self._trails = trails
            return NO_POINTS
        start = np.ascontiguousarray(trails[:, 0])
        end, found = _follow(before, after, start)
        back, returned = _follow(after, before, end)
        kept = found & returned & (np.hypot(*(back - start).T) < _MAX_RETURN_PIXELS)
        kept &= ((end >= 0) & (end < after.shape[::-1])).all(axis=1)
        self._trails = trails = np.concatenate([end[:, None], trails[:, :-1]], axis=1)[kept]
        known = ~np.isnan(trails[:, :, 0]) & (self._ago <= SPAN_SECONDS + 0.01)
        oldest = known.sum(axis=1) - 1
        ripe = np.flatnonzero(self._ago[oldest] >= _MIN_SECONDS)
        travel = trails[ripe, 0] - trails[ripe, oldest[ripe]]
        return Points(trails[ripe, 0], travel / self._ago[oldest[ripe], None])

    def _seeded(self, trails: Array, moving: Array) -> Array:
        """The oldest trail in each cell that still moves, and a new one in each that has none."""
        rows, columns = moving.shape[0] // _SPACING, moving.shape[1] // _SPACING
        share = cv2.resize(moving, (columns, rows), interpolation=cv2.INTER_AREA).ravel()
        x, y = (trails[:, 0] // _SPACING).astype(int).T
        cells, first = np.unique(
            y.clip(0, rows - 1) * columns + x.clip(0, columns - 1), return_index=True
        )
        trails = trails[np.sort(first[share[cells] > 0])][:_MAX_POINTS]
        share[cells] = 0
        free = np.flatnonzero(share > 100)
        room = _MAX_POINTS - len(trails)
        if len(free) > room:
            free = free[np.linspace(0, len(free) - 1, room).astype(int)]
        fresh = np.full((len(free), *trails.shape[1:]), np.nan, np.float32)
        fresh[:, 0] = (np.column_stack([free % columns, free // columns]) + 0.5) * _SPACING
        return np.concatenate([trails, fresh])


def _follow(before: Array, after: Array, points: Array) -> tuple[Array, Array]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=_WINDOW, maxLevel=2, criteria=_STOP
    )
    return moved, found.ravel() == 1
