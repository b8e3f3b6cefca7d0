"""Maps a parameter of any kind to one side of the unit cube, and back."""

import math
from dataclasses import dataclass
from typing import Any, Self, cast

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

_Numeric = FloatDistribution | IntDistribution


@dataclass(frozen=True)
class Axis:
    """A parameter's range, after any logarithm. Each step or choice owns a cell of it."""

    distribution: BaseDistribution
    low: float
    high: float
    steady: bool = True
    """Whether every trial has used the same distribution."""

    @classmethod
    def of(cls, distribution: BaseDistribution) -> Self:
        """The axis that spans one distribution."""
        if isinstance(distribution, CategoricalDistribution):
            return cls(distribution, -0.5, len(distribution.choices) - 0.5)
        numeric = cast(_Numeric, distribution)
        margin = (numeric.step or 0) / 2
        low, high = numeric.low - margin, numeric.high + margin
        return cls(numeric, *((math.log(low), math.log(high)) if numeric.log else (low, high)))

    @property
    def unordered(self) -> bool:
        """Whether neighbouring cells have nothing in common."""
        return isinstance(self.distribution, CategoricalDistribution)

    def including(self, distribution: BaseDistribution) -> "Axis":
        """This axis, stretched over a range that another trial used."""
        if distribution == self.distribution:
            return self
        other = Axis.of(distribution)
        return Axis(self.distribution, min(self.low, other.low), max(self.high, other.high), False)

    def position(self, value: Any) -> float:
        """Where a value lies, from 0 to 1."""
        number = self.distribution.to_internal_repr(value)
        if isinstance(self.distribution, _Numeric) and self.distribution.log:
            number = math.log(number)
        return min(max((number - self.low) / (self.high - self.low), 0.0), 1.0)

    def value(self, position: float, distribution: BaseDistribution) -> Any:
        """The value at a position, as `distribution` allows it."""
        number = self.low + position * (self.high - self.low)
        if distribution != self.distribution or not self.steady:
            asked = Axis.of(distribution)
            if not asked.low <= number <= asked.high:
                number = asked.low + position * (asked.high - asked.low)
        if isinstance(distribution, CategoricalDistribution):
            return distribution.choices[min(int(number + 0.5), len(distribution.choices) - 1)]
        numeric = cast(_Numeric, distribution)
        if numeric.log:
            number = math.exp(number)
        if numeric.step:
            number = numeric.low + round((number - numeric.low) / numeric.step) * numeric.step
        return min(max(number, numeric.low), numeric.high)
