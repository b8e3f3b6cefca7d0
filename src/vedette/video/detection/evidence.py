"""Weighs the cues into one number for each frame, in units of log speed, and steadies it."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from vedette.video.detection.bodies import NO_BODIES, Bodies
from vedette.video.detection.frames import MAX_GAP_SECONDS, Array
from vedette.video.detection.habits import Cues, Habits
from vedette.video.detection.tracks import SPAN_SECONDS

CALM = -1.0
_GLIDE_WEIGHT = 0.08
_LOOK_WEIGHT = 0.06
_PLACE_WEIGHT = 0.05
# Gait, looks and place only tip the scales, until they are far enough out to count by themselves.
_UNVISITED, _UNVISITED_WEIGHT = 2.5, 0.5
_STRANGE, _STRANGE_WEIGHT = 2.0, 0.2
_WHOLE_BODY = 8
_DOUBT = 1.7
_MIN_GLIDE = -1.3
STRONGEST = 5

_COMMOTION_WEIGHT = 4.0
_COMMOTION_CELL = 32
_CALM_CELLS = 4
_CALM_SPEED = -0.5
_COMMOTION_FROM = -0.07
_SETTLING_SECONDS = 2.0

AHEAD_SECONDS = 0.92
_BEHIND_SECONDS = 0.42

T = TypeVar("T")


@dataclass(frozen=True)
class Weighed:
    """A frame's bodies against the habits. Arrays have a value for each row."""

    places: Array
    speed: Array  # what speed adds
    place: Array  # what the place adds
    kind: Array  # what gait and looks add
    rows: Array  # their sum, marked down where few points vouch for it
    strength: float  # the mean of the highest rows
    commotion: float


_NO_ROWS = np.zeros(0)
NOTHING = Weighed(NO_BODIES.places, _NO_ROWS, _NO_ROWS, _NO_ROWS, _NO_ROWS, CALM, 0.0)


def weigh(bodies: Bodies, habits: Habits) -> Weighed:
    """How unusual each row is, and the frame as a whole."""
    if not len(bodies):
        return NOTHING
    cues = habits.cues(bodies)
    place = _PLACE_WEIGHT * cues.place + _UNVISITED_WEIGHT * np.maximum(cues.place - _UNVISITED, 0)
    # A part of a body, such as a head above a wall, looks unlike a whole one.
    look = cues.look * np.minimum(bodies.supports / _WHOLE_BODY, 1)
    kind = _GLIDE_WEIGHT * np.maximum(cues.glide, _MIN_GLIDE) + _LOOK_WEIGHT * look
    kind += _STRANGE_WEIGHT * np.maximum(look - _STRANGE, 0)
    # Going slowly is no excuse where nobody goes.
    speed = np.where(cues.place > _UNVISITED, np.maximum(cues.speed, 0), cues.speed)
    rows = speed + place + kind - _DOUBT / np.sqrt(bodies.supports)
    strength = CALM + float(np.maximum(np.sort(rows)[-STRONGEST:] - CALM, 0).sum()) / STRONGEST
    return Weighed(bodies.places, speed, place, kind, rows, strength, _commotion(bodies, cues))


def _commotion(bodies: Bodies, cues: Cues) -> float:
    """How far the scene as a whole is above a brisk pace, weighted by motion energy."""
    x, y = bodies.places.astype(int).T // _COMMOTION_CELL
    cells = y * (x.max(initial=0) + 1) + x
    energies = np.bincount(cells, bodies.energies)
    sums = np.bincount(cells, bodies.energies * np.maximum(cues.speed - _CALM_SPEED, 0))
    paces = sums[energies > 0] / energies[energies > 0]
    pace = _CALM_SPEED + float(paces.sum()) / (len(paces) + _CALM_CELLS)
    return _COMMOTION_WEIGHT * max(pace - _COMMOTION_FROM, 0)


@dataclass(frozen=True)
class Moment(Generic[T]):
    """What one analysed frame says by itself. `subject` is the caller's."""

    seconds: float
    followed_seconds: float
    weighed: Weighed
    subject: T
    trained: float = 0.0


@dataclass(frozen=True)
class Steadied(Generic[T]):
    """A frame's evidence, and its student's score, averaged over about a second."""

    moment: Moment[T]
    evidence: float
    trained: float


class Smoother(Generic[T]):
    """Averages moments with their neighbours. A commotion takes a while to settle."""

    def __init__(self) -> None:
        self._window: deque[tuple[Moment[T], float, float]] = deque()
        self._waiting: deque[Moment[T]] = deque()
        self._unrest = 0.0

    def push(self, moment: Moment[T]) -> list[Steadied[T]]:
        """Take the next moment, and give those that need look no further ahead."""
        gap = moment.seconds - self._window[-1][0].seconds if self._window else math.inf
        if 0 < gap <= MAX_GAP_SECONDS:
            ready = list(self._release(moment.seconds - AHEAD_SECONDS))
            kept = math.exp(-gap / _SETTLING_SECONDS)
        else:
            ready, kept = self.flush(), 0.0
        # Speeds are rough until points have been followed for their whole span.
        trust = min(moment.followed_seconds / SPAN_SECONDS, 1) ** 2
        fresh = moment.weighed.commotion * trust
        self._unrest = max(fresh, fresh + (self._unrest - fresh) * kept)
        self._window.append((moment, trust, moment.weighed.strength + self._unrest))
        self._waiting.append(moment)
        return ready

    def flush(self) -> list[Steadied[T]]:
        """Give all the moments that are waiting."""
        ready = list(self._release(math.inf))
        self._window.clear()
        return ready

    def _release(self, before_seconds: float) -> Iterator[Steadied[T]]:
        while self._waiting and self._waiting[0].seconds < before_seconds:
            moment = self._waiting.popleft()
            while self._window[0][0].seconds < moment.seconds - _BEHIND_SECONDS:
                self._window.popleft()
            # A little calm is mixed in, so that a few young tracks alone raise no alarm.
            weight, evidence, trained = 0.3, 0.3 * CALM, 0.0
            for near, trust, value in self._window:
                weight += trust
                evidence += trust * value
                trained += near.trained / len(self._window)
            yield Steadied(moment, evidence / weight, trained)
