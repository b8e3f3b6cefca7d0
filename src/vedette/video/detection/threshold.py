"""Sets a camera's threshold from normal footage that its habits were not fitted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from vedette.video.detection.bodies import Bodies
from vedette.video.detection.evidence import Moment, Smoother, weigh
from vedette.video.detection.frames import Array, Size
from vedette.video.detection.habits import Habits, fit_habits

_FOLDS = 5
_IGNORED_SAMPLES = 12
_MARGIN = 0.1
_SPREAD_MARGIN = 3.0
_LOWEST = -0.6
_DESERTED = 0.1  # where nothing moves, half a dozen points that stay together reach this


@dataclass(frozen=True)
class Sample:
    """An analysed frame of normal footage."""

    seconds: float
    followed_seconds: float
    bodies: Bodies


def habits_of(samples: Sequence[Sample], size: Size) -> Habits:
    """The habits that the samples show."""
    return fit_habits(Bodies.joined([sample.bodies for sample in samples]), len(samples), size)


def left_out_evidence(samples: Sequence[Sample], size: Size) -> Array:
    """The evidence of each sample with movement, by habits fitted to the other stretches."""
    moving = np.cumsum([len(sample.bodies) > 0 for sample in samples])
    folds = np.maximum(moving - 1, 0) * _FOLDS // max(moving[-1], 1)
    smoother: Smoother[bool] = Smoother()
    steadied = []
    for fold in np.unique(folds):
        habits = habits_of(list(compress(samples, folds != fold)), size)
        for sample in compress(samples, folds == fold):
            weighed, moves = weigh(sample.bodies, habits), len(sample.bodies) > 0
            steadied += smoother.push(
                Moment(sample.seconds, sample.followed_seconds, weighed, moves)
            )
    return np.array([each.evidence for each in steadied + smoother.flush() if each.moment.subject])


def choose_threshold(evidence: Array, habits: Habits, movement_seconds: float) -> float:
    """Above nearly all normal evidence: further if speeds vary much and little was seen."""
    if habits.deserted or not len(evidence):
        return _DESERTED
    # In long footage a hundredth is many seconds, and a thousandth may be a stray incident.
    quantile = 1 - np.clip(_IGNORED_SAMPLES / len(evidence), 0.001, 0.01)
    margin = _MARGIN + _SPREAD_MARGIN * float(habits.spread) / math.sqrt(max(movement_seconds, 4))
    return max(float(np.quantile(evidence, quantile)) + margin, _LOWEST)
