"""Scores whose thresholds mean a chosen false-alarm rate."""

from collections.abc import Mapping

import numpy as np

from vedette.training.metrics import Scores, threshold_at

_SMALLEST_STEP = 0.25
_JUST_ABOVE = 1e-3
"""Keeps an honest row that sets a threshold below it, whatever the rounding on another CPU."""


def calibrate(
    honest: Scores, floors: Scores, rates: Mapping[float, float]
) -> dict[str, list[float]]:
    """A rising curve from logits to scores, so that `rates[score]` of honest rows reach `score`.

    `honest` holds their logits, minus infinity where the model has no say, and `floors` the least
    score that rules give each of them.
    """
    finite = honest[np.isfinite(honest)]
    honest = np.maximum(honest, finite.min())
    logits: list[float] = []
    for score in sorted(rates):
        # Rules may not use up the whole allowance, or one odd row would silence the model.
        ruled = floors >= score
        left = max(rates[score] - ruled.mean(), rates[score] / 2)
        logit = threshold_at(np.where(ruled, finite.min(), honest), left) + _JUST_ABOVE
        logits.append(max(logit, logits[-1] + _SMALLEST_STEP) if logits else logit)
    top = max(rates)
    # Beyond the data the curve flattens, but never enough to tie two logits that really occur.
    return {
        "logits": [logits[0] - 100, logits[0] - 5, *logits, logits[-1] + 4, logits[-1] + 100],
        "scores": [0.0, min(rates) / 10, *sorted(rates), 1 - (1 - top) / 8, 1.0],
    }
