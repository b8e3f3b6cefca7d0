"""How well scores would serve as probabilities."""

from dataclasses import dataclass

import numpy as np

from vedette.training.metrics import Labels, Scores

_BINS = 10


@dataclass(frozen=True)
class Bin:
    """The rows that score from `low` up to `high`. Only the last bin includes its end."""

    low: float
    high: float
    rows: int
    mean_score: float
    positive_share: float


@dataclass(frozen=True)
class Calibration:
    """The expected calibration error, the Brier score and the bins that hold rows."""

    meant_as_probability: bool
    ece: float
    brier: float
    bins: list[Bin]


def calibration(scores: Scores, truth: Labels, *, probability: bool) -> Calibration | None:
    """None for a single class, or for scores outside 0 to 1."""
    if truth.all() or not truth.any() or scores.min() < 0 or scores.max() > 1:
        return None
    places = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    bins = [
        Bin(
            place / _BINS,
            (place + 1) / _BINS,
            int(rows.sum()),
            float(scores[rows].mean()),
            float(truth[rows].mean()),
        )
        for place in range(_BINS)
        if (rows := places == place).any()
    ]
    ece = sum(part.rows * abs(part.mean_score - part.positive_share) for part in bins) / len(truth)
    return Calibration(probability, ece, float(np.mean((scores - truth) ** 2)), bins)
