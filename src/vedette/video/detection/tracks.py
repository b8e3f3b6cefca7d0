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
_EXPECTED_PIXELS = 0.5
_MAX_SURPRISE_PIXELS = _WINDOW[0]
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
        # Places as x + iy, newest first; NaN before a point was picked up.
        self._trails: Array = np.zeros((0, _KEPT_STEPS + 1), np.complex64)
        self._ago: Array = np.zeros(_KEPT_STEPS + 1, np.float32)

    def move(self, motion: Array) -> None:
        """Carry the trails along with the camera's own motion, a (2, 3) matrix."""
        self._trails = self._trails * complex(*motion[:, 0]) + complex(*motion[:, 2])

    def step(self, before: Array, after: Array, moving: Array, gap: float) -> Points:
        """Follow the points into `after`, `gap` seconds on."""
        self._trails = trails = _seeded(self._trails, moving)
        last_gap = float(self._ago[1]) or gap
        self._ago = np.concatenate([[0], self._ago[:-1] + gap], dtype=np.float32)
        if not len(trails):
            return NO_POINTS
        start = trails[:, 0].copy()
        guess = (start - trails[:, 1]) * (gap / last_gap)
        guess[fresh := np.isnan(guess)] = 0
        end, kept = _follow(before, after, start, guess)
        surprise = np.abs(end - start - guess)
        # A point that ends a whole window off its course has leapt onto a passer-by.
        kept &= fresh | (surprise < _MAX_SURPRISE_PIXELS)
        # One that went as expected is believed; the others must find their way back.
        doubted = np.flatnonzero(kept & (fresh | (surprise > _EXPECTED_PIXELS)))
        if len(doubted):
            back, returned = _follow(after, before, end[doubted], -guess[doubted])
            slack = _MAX_RETURN_PIXELS + _MAX_RETURN_SHARE * np.abs(end - start)[doubted]
            kept[doubted] = returned & (np.abs(back - start[doubted]) < slack)
        height, width = after.shape
        kept &= (end.real >= 0) & (end.real < width) & (end.imag >= 0) & (end.imag < height)
        trails[:, 1:] = trails[:, :-1]
        trails[:, 0] = end
        self._trails = trails[kept]
        return self._points()

    def _points(self) -> Points:
        ago = self._ago[self._ago <= SPAN_SECONDS + 0.02]
        trails = self._trails[:, : len(ago)]
        # Sums along short rows are quickest as products.
        ones = np.ones_like(ago)
        steps = (np.isfinite(trails.real) @ ones).astype(int) - 1
        seconds = ago[steps]
        travel = trails[:, 0] - trails[np.arange(len(trails)), steps]
        distances, velocities = np.abs(travel), travel / seconds
        strayed = np.fmax(np.abs(trails - trails[:, :1] + velocities[:, None] * ago), 0) @ ones
        # However long a first step took, only a second shows that the right thing was followed.
        followed = (seconds >= min(_MIN_SECONDS, ago[-1])) & (steps >= min(2, len(ago) - 1))
        ripe = np.flatnonzero(followed & (distances > _MIN_SPEED * seconds))
        between = steps[ripe].astype(np.float32) - 1
        return Points(
            _pairs(trails[ripe, 0]),
            _pairs(velocities[ripe]),
            seconds[ripe] / ago[-1],
            np.where(between, strayed[ripe] / np.maximum(between, 1) / distances[ripe], 1),
        )


def _pairs(places: Array) -> Array:
    return places.view(np.float32).reshape(-1, 2)


def _seeded(trails: Array, moving: Array) -> Array:
    """The oldest trail in each cell that still moves, and a new one in each that has none."""
    rows, columns = moving.shape[0] // _SPACING, moving.shape[1] // _SPACING
    # Halving twice is quicker than quartering.
    share = cv2.resize(moving, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    share = cv2.resize(share, (columns, rows), interpolation=cv2.INTER_AREA).ravel()
    heads, order = trails[:, 0] / _SPACING, np.arange(len(trails))
    cells = np.ravel_multi_index(
        (heads.imag.astype(int), heads.real.astype(int)), (rows, columns), mode="clip"
    )
    oldest = np.full(len(share), len(trails))
    np.minimum.at(oldest, cells, order)
    kept = np.flatnonzero((oldest[cells] == order) & (share[cells] > 0))
    share[cells] = 0
    free = _thinned(np.flatnonzero(share > 100), max(_MAX_POINTS - len(kept), _MIN_FRESH_POINTS))
    kept = _thinned(kept, _MAX_POINTS - len(free))
    seeded = np.full((len(kept) + len(free), trails.shape[1]), np.nan, np.complex64)
    seeded[: len(kept)] = trails[kept]
    seeded[len(kept) :, 0] = (free % columns + 0.5 + 1j * (free // columns + 0.5)) * _SPACING
    return seeded


def _thinned(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def _follow(before: Array, after: Array, points: Array, guess: Array) -> tuple[Array, Array]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        _pairs(points),
        _pairs(points + guess),
        winSize=_WINDOW,
        maxLevel=2,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return moved.view(np.complex64).ravel(), found.ravel() == 1
