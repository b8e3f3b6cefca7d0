"""The samplers that are compared, and how a run is made and remembered."""

import argparse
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
from vedette.training.samplers.swarm import textbook_swarm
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
    "pso-textbook": textbook_swarm,
}
DEFAULTS = ("pso-cauchy", "fox-cauchy")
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


def add_long_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--long",
        type=int,
        default=len(SEEDS),
        choices=range(1, len(SEEDS) + 1),
        metavar="N",
        help="how many seeds go on to the last budget, which takes most of the time",
    )


def remembered(name: str, run: Callable[..., list[float]], long: int) -> NDArray[np.float64]:
    """(seeds, budgets), with NaN for the last budget after the first `long` seeds.

    Delete a file in `CACHE` to have its runs made again.
    """
    path = CACHE / f"{name}.json"
    rows = json.loads(path.read_text()) if path.exists() else []
    rows += [[]] * (len(SEEDS) - len(rows))
    losses = np.full((len(SEEDS), len(BUDGETS)), np.nan)
    CACHE.mkdir(parents=True, exist_ok=True)
    for row, seed in enumerate(SEEDS):
        budgets = BUDGETS if row < long else BUDGETS[:-1]
        if len(rows[row]) < len(budgets):
            rows[row] = run(seed, budgets=budgets)
            path.write_text(json.dumps(rows))
        losses[row, : len(budgets)] = rows[row][: len(budgets)]
    return losses


def mean_ranks(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """From (samplers, runs, budgets) to (samplers, budgets). 1 is best, and ties share a rank."""
    below, equal = (losses < losses[:, None]).sum(1), (losses == losses[:, None]).sum(1)
    return np.nanmean(np.where(np.isnan(losses), np.nan, below + (equal + 1) / 2), axis=1)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("|", " | ".join(cells), "|")
    print()
