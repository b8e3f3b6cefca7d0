"""From a network's logits to values whose thresholds mean a known false-alarm rate."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    """A rising, piecewise linear curve that is flat beyond its ends."""

    logits: Sequence[float]
    values: Sequence[float]

    def __call__(self, logit: float) -> float:
        logits, values = self.logits, self.values
        after = bisect_right(logits, logit)
        if after == 0:
            return values[0]
        if after == len(logits):
            return values[-1]
        share = (logit - logits[after - 1]) / (logits[after] - logits[after - 1])
        return values[after - 1] + share * (values[after] - values[after - 1])
