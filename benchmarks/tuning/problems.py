"""Synthetic test functions. Each instance has its own shift and rotation, and a minimum of 0."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

Vector = NDArray[np.float64]


def sphere(z: Vector) -> float:
    return float(z @ z)


def ellipsoid(z: Vector) -> float:
    return float(np.logspace(0, 3, len(z)) @ z**2)


def rosenbrock(z: Vector) -> float:
    z = z + 1
    return float(np.sum(100 * (z[1:] - z[:-1] ** 2) ** 2 + (z[:-1] - 1) ** 2))


def rastrigin(z: Vector) -> float:
    return float(np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z)))


def ackley(z: Vector) -> float:
    bowl, ripples = np.sqrt(np.mean(z**2)), np.mean(np.cos(2 * np.pi * z))
    return float(20 - 20 * np.exp(-0.2 * bowl) + np.e - np.exp(ripples))


def griewank(z: Vector) -> float:
    return float(1 + z @ z / 4000 - np.prod(np.cos(z / np.sqrt(np.arange(len(z)) + 1))))


def levy(z: Vector) -> float:
    w = z / 4
    middle = w[:-1] ** 2 @ (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)
    last = w[-1] ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    return float(np.sin(np.pi * w[0]) ** 2 + middle + last)


FUNCTIONS: dict[str, tuple[Callable[[Vector], float], int, float]] = {
    # The function, its dimensions, and the usual half-width of its domain.
    "sphere": (sphere, 10, 5.12),
    "ellipsoid": (ellipsoid, 6, 5.0),
    "rosenbrock": (rosenbrock, 4, 2.048),
    "rastrigin": (rastrigin, 5, 5.12),
    "ackley": (ackley, 6, 32.768),
    "griewank": (griewank, 10, 600.0),
    "levy": (levy, 8, 10.0),
    "rastrigin-10": (rastrigin, 10, 5.12),
    "ackley-20": (ackley, 20, 32.768),
}
NAMES = ("sphere", "ellipsoid", "rosenbrock", "rastrigin", "ackley", "mixed")
FURTHER = ("griewank", "levy", "rastrigin-10", "ackley-20")
"""Other shapes and more dimensions, to show whether the samplers' constants suit only `NAMES`."""


def _placement(random: np.random.Generator, dimensions: int) -> tuple[Vector, Vector]:
    """A point in the middle 80% of each side of the unit cube, and a uniformly random rotation."""
    q, r = np.linalg.qr(random.standard_normal((dimensions, dimensions)))
    return random.uniform(0.1, 0.9, dimensions), q * np.sign(np.diag(r))


class Continuous:
    """One of `FUNCTIONS`."""

    def __init__(self, name: str, random: np.random.Generator) -> None:
        self._function, dimensions, reach = FUNCTIONS[name]
        shift, self._rotation = _placement(random, dimensions)
        self._optimum = reach * (2 * shift - 1)
        self.space: dict[str, BaseDistribution] = {
            f"x{axis}": FloatDistribution(-reach, reach) for axis in range(dimensions)
        }

    def __call__(self, params: Mapping[str, Any]) -> float:
        x = np.array([params[name] for name in self.space])
        return self._function(self._rotation @ (x - self._optimum))


class Mixed:
    """Shaped like a model's settings: a rotated bowl in four numbers, and two unordered choices."""

    def __init__(self, random: np.random.Generator) -> None:
        self._optimum, self._rotation = _placement(random, 4)
        self._optimum[3] = round(self._optimum[3] * 20) / 20
        self._costs = {name: random.permutation(4) / 3 for name in ("kind", "rule")}
        self.space: dict[str, BaseDistribution] = {
            "rate": FloatDistribution(1e-5, 1, log=True),
            "decay": FloatDistribution(1e-5, 1, log=True),
            "share": FloatDistribution(0, 1),
            "depth": IntDistribution(0, 20),
            "kind": CategoricalDistribution("abcd"),
            "rule": CategoricalDistribution("abcd"),
        }

    def __call__(self, params: Mapping[str, Any]) -> float:
        logs = 1 + np.log10([params["rate"], params["decay"]]) / 5
        x = np.array([*logs, params["share"], params["depth"] / 20])
        z = self._rotation @ (x - self._optimum)
        choices = sum(costs["abcd".index(params[name])] for name, costs in self._costs.items())
        return float(np.geomspace(3, 30, 4) @ z**2 + choices)


def problem(name: str, instance: int) -> Continuous | Mixed:
    """The same instance for every sampler."""
    # A stream of its own: a sampler seeded with `instance` must not draw the optimum itself.
    random = np.random.default_rng([instance, *name.encode()])
    return Mixed(random) if name == "mixed" else Continuous(name, random)
