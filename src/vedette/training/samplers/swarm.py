"""Particle swarm optimisation."""

import math
from functools import partial

import numpy as np

from vedette.training.samplers.base import PopulationSampler
from vedette.training.samplers.population import Point, Population


class ParticleSwarmSampler(PopulationSampler):
    """An Optuna sampler whose particles are drawn to their own best and to the swarm's.

    `v <- inertia v + cognitive r1 (own best - x) + social r2 (swarm best - x)`, then `x <- x + v`.
    The defaults suit tens to hundreds of trials. For the textbook swarm, pass `population_size=10,
    inertia=0.729, cognitive=1.494, social=1.494, cauchy_mutation=False`.

    Args:
        seed: The same seed and results give the same suggestions.
        population_size: By default 6 + 0.8 times the root of the number of parameters.
        sine_start: Start from the chaotic map `z <- sin(2 / z)` and not from uniform draws.
        cauchy_mutation: End each round with heavy-tailed mutants that may replace the weakest.
        inertia: How much of its last step a particle repeats.
        cognitive: The pull of a particle's own best.
        social: The pull of the swarm's best.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        population_size: int | None = None,
        sine_start: bool = False,
        cauchy_mutation: bool = True,
        inertia: float = 0.2,
        cognitive: float = 0.8,
        social: float = 2.0,
    ) -> None:
        self._weights = (inertia, cognitive, social)
        if not all(0 <= weight < math.inf for weight in self._weights):
            raise ValueError("inertia, cognitive and social must be finite, and not negative.")
        super().__init__(seed, population_size, sine_start, cauchy_mutation)

    def _default_size(self, dimensions: int) -> int:
        return round(6 + 0.8 * math.sqrt(dimensions))

    def _populate(self, start: Point) -> Population:
        return _Swarm(start, self._weights, cauchy_mutation=self._cauchy_mutation)


class _Swarm(Population):
    """A velocity is the step that a particle was seen to take, so it needs no storing."""

    def __init__(
        self, start: Point, weights: tuple[float, float, float], *, cauchy_mutation: bool
    ) -> None:
        super().__init__(start, turns=len(start), cauchy_mutation=cauchy_mutation)
        self._inertia, self._cognitive, self._social = weights
        self._positions = start.copy()
        self._velocities = np.zeros_like(start)

    def _move(self, turn: int, random: np.random.Generator) -> Point:
        x = self._positions[turn]
        r1, r2 = random.random((2, self.dimensions))
        moved: Point = (
            x
            + self._inertia * self._velocities[turn]
            + self._cognitive * r1 * (self.bests[turn] - x)
            + self._social * r2 * (self.bests[self.leader] - x)
        )
        return moved

    def _moved(self, member: int, point: Point, loss: float, number: int) -> None:
        self._velocities[member] = point - self._positions[member]
        self._place(member, point)
        self.keep_if_better(member, point, loss)

    def _place(self, member: int, point: Point) -> None:
        self._positions[member] = point


textbook_swarm = partial(
    ParticleSwarmSampler,
    population_size=10,
    inertia=0.729,
    cognitive=1.494,
    social=1.494,
    cauchy_mutation=False,
)
