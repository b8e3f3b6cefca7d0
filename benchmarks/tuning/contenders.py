"""The samplers that are compared, and how a run is made and remembered."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, CmaEsSampler, RandomSampler, TPESampler

from vedette.training.samplers import ParticleSwarmSampler, PolarFoxSampler
from vedette.training.tuning.worker import suggest

BUDGETS = (50, 200, 1000)
SEEDS = range(7000, 7020)
"""For reporting only: choose a sampler's constants on others."""
CACHE = Path(__file__).parents[2] / "runs" / "tuning"

_STRATEGIES = {
    "plain": (False, False),
    "sine": (True, False),
    "cauchy": (False, True),
    "both": (True, True),
}
SAMPLERS: dict[str, Callable[..., BaseSampler]] = {
    "random": RandomSampler,
    "tpe": TPESampler,
    "cmaes": partial(CmaEsSampler, warn_independent_sampling=False),
    **{
        f"{method}-{name}": partial(sampler, sine_start=sine, cauchy_mutation=cauchy)
        for method, sampler in (("pso", ParticleSwarmSampler), ("fox", PolarFoxSampler))
        for name, (sine, cauchy) in _STRATEGIES.items()
    },
    "pso-textbook": partial(
        ParticleSwarmSampler,
        population_size=10,
        inertia=0.729,
        cognitive=1.494,
        social=1.494,
        cauchy_mutation=False,
    ),
}
DEFAULTS = ("pso-cauchy", "fox-both")
"""What `--sampler pso` and `--sampler dspfoa` are."""
MAIN = ("random", "tpe", "cmaes", *DEFAULTS)

optuna.logging.set_verbosity(optuna.logging.ERROR)


def least_losses(
    sampler: str,
    seed: int,
    space: dict[str, BaseDistribution],
    loss: Callable[[Mapping[str, Any]], float],
    budgets: Sequence[int],
) -> list[float]:
    """The best loss after each budget. No sampler is told the budget, so one run serves all."""
    study = optuna.create_study(sampler=SAMPLERS[sampler](seed=seed))
    study.optimize(
        lambda trial: loss({name: suggest(trial, name, span) for name, span in space.items()}),
        n_trials=max(budgets),
    )
    losses = [trial.value for trial in study.get_trials(deepcopy=False)]
    return [min(losses[:budget]) for budget in budgets]


def remembered(name: str, run: Callable[[int], list[float]]) -> list[list[float]]:
    """One row for each seed. Delete a file in `CACHE` to have its runs made again."""
    path = CACHE / f"{name}.json"
    rows = json.loads(path.read_text()) if path.exists() else []
    CACHE.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[len(rows) :]:
        rows.append(run(seed))
        path.write_text(json.dumps(rows))
    return rows


def mean_ranks(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """From (samplers, runs, budgets) to (samplers, budgets). 1 is best, and ties share a rank."""
    below, equal = (losses < losses[:, None]).sum(1), (losses == losses[:, None]).sum(1)
    return (below + (equal + 1) / 2).mean(axis=1)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("|", " | ".join(cells), "|")
    print()
