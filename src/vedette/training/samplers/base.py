"""Joins a population to Optuna's sampler interface."""

import math
import secrets
import threading
from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from vedette.training.samplers.axes import Axis
from vedette.training.samplers.history import History, Outcome
from vedette.training.samplers.population import Point, Population, reflect

_SINE_ORBIT = 64
"""After this many trials the sine map starts afresh, which bounds the cost of a draw."""
_REDRAWN_CHOICES = 0.15
_RIVAL_SHARE, _RIVAL_STEPS = 0.25, (0.03, 0.1, 0.3)
_TRIES_FOR_NEW_POINT = 20


class PopulationSampler(BaseSampler):
    """A suggestion depends only on the seed, the trial's number and the finished trials.

    So workers may share a seed, and a lone worker that resumes goes on as if it had never stopped.
    """

    def __init__(
        self, seed: int | None, population_size: int | None, sine_start: bool, cauchy_mutation: bool
    ) -> None:
        if population_size is not None and population_size < 2:
            raise ValueError(f"population_size must be at least 2, not {population_size}.")
        if seed is not None and seed < 0:
            raise ValueError(f"seed must not be negative, as {seed} is.")
        self._seed = secrets.randbits(64) if seed is None else seed
        self._population_size = population_size
        self._sine_start = sine_start
        self._cauchy_mutation = cauchy_mutation
        self._forget()

    @abstractmethod
    def _default_size(self, dimensions: int) -> int: ...

    @abstractmethod
    def _populate(self, start: Point) -> Population: ...

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """Every parameter of a finished trial, but those whose range varies."""
        with self._lock:
            self._catch_up(study, trial)
            return {name: axis.distribution for name, axis in self._axes.items() if axis.steady}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        """The next step of the member whose turn it is."""
        with self._lock:
            self._catch_up(study, trial)
            return self._sample(trial.number, search_space)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """The same step, for a parameter whose range varies; a starting value for a new one."""
        return self.sample_relative(study, trial, {param_name: param_distribution})[param_name]

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        """Note the result, which saves reading the study for it."""
        with self._lock:
            if self._history and self._history.study is study:
                self._history.add(trial, state, values)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("_lock", "_history", "_population", "_tried"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._history: History | None = None
        self._begin({})

    def _begin(self, axes: dict[str, Axis]) -> None:
        self._axes = axes
        self._tried: set[tuple[Any, ...]] = set()
        self._observed = 0
        self._leader_params: dict[str, Any] = {}
        self._branches: dict[frozenset[str], Outcome] = {}
        """The best trial with each set of parameters; only a conditional space has several."""
        self._population: Population | None = None
        if axes:
            size = self._population_size or self._default_size(len(axes))
            start = [[self._start(name, member) for name in axes] for member in range(size)]
            self._population = self._populate(np.array(start))

    def _catch_up(self, study: Study, trial: FrozenTrial) -> None:
        if len(study.directions) > 1:
            raise ValueError(f"{self} takes a single objective.")
        if self._history is None or not self._history.follows(study):
            self._history = History(study)
        self._history.catch_up(study, trial.number)
        if self._history.axes is not self._axes:
            self._begin(self._history.axes)
        if self._population is None:
            return
        for outcome in self._history.outcomes[self._observed :]:
            number, params, loss = outcome
            known = self._branches.get(branch := frozenset(params))
            if loss < (known.loss if known else math.inf):
                self._branches[branch] = outcome
            point = self._point(params)
            if loss < self._population.least_loss:
                self._leader_params = params
            self._population.observe(number, point, loss)
            self._tried.add(tuple(point.tolist()))
            self._observed += 1

    def _point(self, params: dict[str, Any]) -> Point:
        axes = self._axes.items()
        return np.array([a.position(params[n]) if n in params else math.nan for n, a in axes])

    def _sample(self, number: int, space: dict[str, BaseDistribution]) -> dict[str, Any]:
        positions = self._propose(number) if space.keys() & self._axes.keys() else {}
        return {
            name: self._axes[name].value(positions[name], distribution)
            if name in positions
            else Axis.of(distribution).value(self._start(name, number), distribution)
            for name, distribution in space.items()
        }

    def _propose(self, number: int) -> dict[str, float]:
        random = np.random.default_rng([self._seed, number])
        if self._population is None or self._population.is_starting(number):
            positions = {name: self._start(name, number) for name in self._axes}
        else:
            point = self._population.propose(number, random)
            positions = dict(zip(self._axes, point.tolist(), strict=True))
            # No step would lead from a choice to a better one at the axis's far end.
            choices = (name for name, axis in self._axes.items() if axis.unordered)
            if redrawn := [name for name in choices if random.random() < _REDRAWN_CHOICES]:
                # Another choice may wake parameters of which the leader knows nothing.
                dormant = [name for name in self._axes if name not in self._leader_params]
                positions |= {name: random.random() for name in redrawn + dormant}
            elif len(self._branches) > 1 and random.random() < _RIVAL_SHARE:
                positions |= self._near_rival(random)
        for _ in range(_TRIES_FOR_NEW_POINT):
            if not self._was_tried(positions):
                break
            positions[list(positions)[random.integers(len(positions))]] = random.random()
        return positions

    def _near_rival(self, random: np.random.Generator) -> dict[str, float]:
        """A step from the best of another branch, which may be behind only for want of tuning."""
        rivals = [best for best in self._branches.values() if best.params != self._leader_params]
        params = rivals[random.integers(len(rivals))].params
        step = random.choice(_RIVAL_STEPS)
        return {
            name: reflect(
                axis.position(params[name]) + random.normal(0, step * (not axis.unordered))
            )
            for name, axis in self._axes.items()
            if name in params
        }

    def _was_tried(self, positions: dict[str, float]) -> bool:
        axes = self._axes.items()
        cell = tuple(a.position(a.value(positions[name], a.distribution)) for name, a in axes)
        return cell in self._tried

    def _start(self, name: str, number: int) -> float:
        """A starting position. It needs no other axis, as a first trial shows them one by one."""
        if not self._sine_start:
            return Random(f"{self._seed} {name} {number}").random()
        orbit, steps = divmod(number, _SINE_ORBIT)
        z = Random(f"{self._seed} {name} {orbit}").uniform(-1, 1) or 1.0
        for _ in range(steps + 1):
            z = math.sin(2 / z)
        return (z + 1) / 2
