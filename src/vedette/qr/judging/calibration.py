"""From the network's logits to scores whose thresholds mean a known false-alarm rate."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vedette.qr.judging.conclusion import Opinion


def opinions(logits: NDArray[Any], calibration: Mapping[str, Sequence[float]]) -> list[Opinion]:
    """Map logits of shape (links, 2) along the bundle's rising, piecewise linear curve."""
    scores = np.interp(logits, calibration["logits"], calibration["scores"])
    return list(map(Opinion._make, scores.tolist()))
