"""Figures that depend on the order of scores. Rows are sorted once, then only reweighted."""

import numpy as np
from numpy.typing import NDArray

from vedette.training.metrics import Labels, Scores

FALSE_ALARM_RATES = {"recall_at_1_percent": 0.01, "recall_at_0.1_percent": 0.001}

Weights = NDArray[np.float64]


class Ranking:
    """Both classes in falling order of score. `groups` gives each row's group, counting from 0."""

    def __init__(self, scores: Scores, truth: Labels, groups: NDArray[np.intp]) -> None:
        order = np.argsort(-scores)
        negatives, positives = order[~truth[order]], order[truth[order]]
        self._negative_groups, self._positive_groups = groups[negatives], groups[positives]
        negative, positive = -scores[negatives], -scores[positives]
        self._negatives_above = np.searchsorted(negative, positive, "left")
        self._negatives_reaching = np.searchsorted(negative, positive, "right")
        self._positives_reaching = np.searchsorted(positive, positive, "right")
        self._positives_above_negative = np.searchsorted(positive, negative, "left")

    def figures(self, weights: Weights) -> dict[str, float]:
        """With each group counted `weights` times. Empty where that leaves only one class."""
        each = weights[self._positive_groups]
        positives, negatives = _running(each), _running(weights[self._negative_groups])
        if not positives[-1] or not negatives[-1]:
            return {}
        alarms, hits = negatives[self._negatives_reaching], positives[self._positives_reaching]
        losses = (each * (negatives[self._negatives_above] + alarms)).sum() / 2
        figures = {
            "auc": 1 - losses / (positives[-1] * negatives[-1]),
            "average_precision": (each * hits / np.maximum(hits + alarms, 1)).sum() / positives[-1],
        }
        for name, rate in FALSE_ALARM_RATES.items():
            # The first negative past the allowance is the threshold, and a tie with it is a miss.
            threshold = np.searchsorted(negatives, int(rate * negatives[-1]), "right") - 1
            figures[name] = positives[self._positives_above_negative[threshold]] / positives[-1]
        return figures


def operating_points(scores: Scores, truth: Labels) -> tuple[Weights, Weights]:
    """The false alarms and the hits at each distinct score, from the highest down."""
    distinct, places = np.unique(-scores, return_inverse=True)
    alarms, hits = (np.bincount(places, kind, len(distinct)) for kind in (~truth, truth))
    return np.cumsum(alarms, dtype=np.float64), np.cumsum(hits, dtype=np.float64)


def _running(weights: Weights) -> Weights:
    """Item n is the sum of the first n weights."""
    sums = np.zeros(len(weights) + 1)
    np.cumsum(weights, out=sums[1:])
    return sums
