"""Detection figures."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Labels = NDArray[np.bool_]


def threshold_at(honest: Scores, false_alarm_rate: float) -> float:
    """The lowest value that at most this share of `honest` lies above."""
    allowed = min(int(false_alarm_rate * len(honest)), len(honest) - 1)
    return float(np.partition(honest, -allowed - 1)[-allowed - 1])


def recall_at(scores: Scores, labels: Labels, false_alarm_rate: float) -> float:
    """The share of positives above the threshold for this rate. A tie with it is a miss."""
    return float(np.mean(scores[labels] > threshold_at(scores[~labels], false_alarm_rate)))


def low_alarm_recall(scores: Scores, labels: Labels) -> float:
    """Mean recall from 0.1% to 1% false alarms: steadier than either end, so used for choosing."""
    return float(np.mean([recall_at(scores, labels, r) for r in np.geomspace(0.001, 0.01, 10)]))


def area_under_curve(scores: Scores, labels: Labels) -> float:
    """The chance that a positive outscores a negative, with ties as halves."""
    honest = np.sort(scores[~labels])
    below = np.searchsorted(honest, scores[labels], "left")
    not_above = np.searchsorted(honest, scores[labels], "right")
    return float(np.mean(below + not_above) / (2 * len(honest)))
