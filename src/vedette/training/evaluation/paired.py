"""Whether two models differ on the same rows, and by how much."""

from math import asin, comb, erfc, sqrt

_EXACT_UP_TO = 1000


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p-value, from the counts of rows that just one model got right."""
    differing = only_first + only_second
    if differing <= _EXACT_UP_TO:
        tail = sum(comb(differing, k) for k in range(min(only_first, only_second) + 1))
        return min(1.0, 2 * tail / (1 << differing))
    # Chi-squared with one degree of freedom and Edwards's continuity correction.
    return erfc(max(abs(only_first - only_second) - 1, 0) / sqrt(2 * differing))


def cohens_h(first: float, second: float) -> float:
    """The size of the gap between two shares: 0.2 is small, 0.5 medium and 0.8 large."""
    return 2 * (asin(sqrt(first)) - asin(sqrt(second)))
