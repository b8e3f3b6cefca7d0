"""The samplers that are compared, and how a run is made and remembered."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, CmaEsSampler, RandomSampler, TPESampler

from vedette.training.samplers import ParticleSwarmSampler, PolarFoxSampler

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
    losses = []
    for _ in range(max(budgets)):
        trial = study.ask(space)
        losses.append(loss(trial.params))
        study.tell(trial, losses[-1])
    return [min(losses[:budget]) for budget in budgets]


def remembered(name: str, seeds: int, run: Callable[[int], list[float]]) -> list[list[float]]:
    """One row for each seed. Delete a file in `CACHE` to have its runs made again."""
    path = CACHE / f"{name}.json"
    rows = json.loads(path.read_text()) if path.exists() else []
    CACHE.mkdir(parents=True, exist_ok=True)
    for seed in range(len(rows), seeds):
        rows.append(run(seed))
        path.write_text(json.dumps(rows))
    return rows[:seeds]


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("|", " | ".join(cells), "|")
    print()
