"""The di-strategy polar fox optimiser, DSPFOA. Each try of a fox is one trial."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from random import Random
from typing import NamedTuple

import numpy as np

from vedette.training.samplers.base import PopulationSampler
from vedette.training.samplers.population import Point, Population


class _Group(NamedTuple):
    jump_power: float
    jump_decay: float
    leader_power: float
    leader_decay: float


_GROUPS = (
    _Group(0.7, 0.55, 2.0, 0.35),
    _Group(0.9, 0.45, 2.3, 0.26),
    _Group(1.1, 0.35, 2.7, 0.19),
    _Group(1.4, 0.30, 3.1, 0.14),
)
_POWER_FLOOR = 0.25
_WEIGHT_RATE, _LEAST_WEIGHT = 0.1, 0.05
_FIRST_VIGOUR, _MOTIVATED_VIGOUR = 0.8, 0.4
_FATIGUE = 0.85
"""What is left of the vigour after as many trials as there are dimensions."""
_SPREAD_SHARE = 1.4
_CUBS_PER_FOX, _CUB_POWER = 2, 0.65
_STALL_TRIALS_PER_FOX = 20
_LATE_SHARE = 0.8
_SCATTER = 0.25


class PolarFoxSampler(PopulationSampler):
    """An Optuna sampler whose foxes jump at random, then along the line to the fittest fox.

    With `sine_start` and `cauchy_mutation` both on, it is DSPFOA as published; with both off, the
    plain polar fox optimiser. The sine start is off by default, as it lost in the benchmark.

    Args:
        seed: The same seed and results give the same suggestions.
        population_size: By default 4 + half the root of the number of parameters.
        sine_start: Start from the chaotic map `z <- sin(2 / z)` and not from uniform draws.
        cauchy_mutation: End each round with heavy-tailed mutants that may replace the weakest.
        n_trials: The study's planned length. If given, the foxes are scattered after 80% of it, as
            well as whenever the best stalls.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        population_size: int | None = None,
        sine_start: bool = False,
        cauchy_mutation: bool = True,
        n_trials: int | None = None,
    ) -> None:
        if n_trials is not None and n_trials < 1:
            raise ValueError(f"n_trials must be at least 1, not {n_trials}.")
        self._late = None if n_trials is None else round(_LATE_SHARE * n_trials)
        super().__init__(seed, population_size, sine_start, cauchy_mutation)

    def _default_size(self, dimensions: int) -> int:
        return round(4 + math.sqrt(dimensions) / 2)

    def _populate(self, start: Point) -> Population:
        return _Leash(start, self._seed, self._late, cauchy_mutation=self._cauchy_mutation)


class _Phase(Enum):
    EXPERIENCE = auto()
    LEADER = auto()
    SCATTERED = auto()


@dataclass
class _Fox:
    group: int
    phase: _Phase = _Phase.EXPERIENCE
    power: float = 1.0
    """The share of its group's power that is left in this phase."""


class _Leash(Population):
    """A fox stays at its best point. Cubs are born in each round, to replace the weakest."""

    def __init__(self, start: Point, seed: int, late: int | None, *, cauchy_mutation: bool) -> None:
        cubs = _CUBS_PER_FOX * len(start)
        super().__init__(start, turns=len(start) + cubs, cauchy_mutation=cauchy_mutation)
        self._seed, self._late = seed, late
        self._foxes = [_Fox(member % len(_GROUPS)) for member in range(self.size)]
        self._weights = [1.0] * len(_GROUPS)
        self._vigour = _FIRST_VIGOUR
        self._stalled = 0

    def _move(self, turn: int, random: np.random.Generator) -> Point:
        if turn >= self.size:
            return self.heart() + _CUB_POWER * self._jump(random)
        fox = self._fox(turn)
        group = _GROUPS[fox.group]
        x: Point = self.bests[turn]
        leader: Point = self.bests[self.leader]
        if fox.phase is _Phase.SCATTERED:
            return leader + _SCATTER * random.standard_normal(self.dimensions)
        if fox.phase is _Phase.LEADER:
            return x + fox.power * group.leader_power * random.random() * (leader - x)
        return x + fox.power * group.jump_power * self._jump(random)

    def _jump(self, random: np.random.Generator) -> Point:
        """Part in any direction, and part shaped like the foxes' spread, to follow a valley."""
        spread = (self.bests - self.bests.mean(axis=0)) / math.sqrt(self.size)
        along: Point = random.standard_normal(self.size) @ spread
        anywhere = random.standard_normal(self.dimensions)
        return (self._vigour * anywhere + _SPREAD_SHARE * along) / math.sqrt(self.dimensions)

    def _fox(self, member: int) -> _Fox:
        """The leader has nobody to follow, and is never scattered."""
        fox = self._foxes[member]
        exempt = member == self.leader and fox.phase is not _Phase.EXPERIENCE
        return _Fox(fox.group) if exempt else fox

    def _moved(self, member: int, point: Point, loss: float, number: int) -> None:
        fox = self._foxes[member] = self._fox(member)
        if fox.phase is _Phase.SCATTERED:
            self.losses[member] = math.inf
            self.keep_if_better(member, point, loss)
            self._replaced(member)
            return
        improved = self.keep_if_better(member, point, loss)
        weight = self._weights[fox.group]
        self._weights[fox.group] += _WEIGHT_RATE * (improved + _LEAST_WEIGHT - weight)
        group = _GROUPS[fox.group]
        fox.power *= group.leader_decay if fox.phase is _Phase.LEADER else group.jump_decay
        if not improved and fox.power >= _POWER_FLOOR:
            return
        if fox.phase is _Phase.EXPERIENCE:
            self._foxes[member] = _Fox(fox.group, _Phase.LEADER)
        else:
            (joined,) = Random(f"{self._seed} {number}").choices(range(len(_GROUPS)), self._weights)
            self._foxes[member] = _Fox(joined)

    def _replaced(self, member: int) -> None:
        self._foxes[member] = _Fox(self._foxes[member].group)

    def _aged(self, number: int, *, record: bool) -> None:
        self._vigour *= _FATIGUE ** (1 / self.dimensions)
        self._stalled = 0 if record else self._stalled + 1
        if self._stalled > _STALL_TRIALS_PER_FOX * self.size or number == self._late:
            self._stalled, self._vigour = 0, max(self._vigour, _MOTIVATED_VIGOUR)
            for member, fox in enumerate(self._foxes):
                if member != self.leader:
                    fox.phase = _Phase.SCATTERED
