"""Median regret on the test functions at equal numbers of trials, with the ablation.

OMP_NUM_THREADS=1 python -m benchmarks.tuning.functions [--long N]
"""

import argparse
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks.tuning.contenders import (
    BUDGETS,
    DEFAULTS,
    MAIN,
    SAMPLERS,
    SEEDS,
    add_long_option,
    least_losses,
    mean_ranks,
    print_table,
    remembered,
)
from benchmarks.tuning.problems import FURTHER, NAMES, problem

_TARGET = BUDGETS.index(200)
_RESAMPLES = 2000

Regrets = dict[str, NDArray[np.float64]]
"""For each sampler, (functions, seeds, budgets)."""


def measure(samplers: Sequence[str], names: Sequence[str], long: int) -> Regrets:
    def run(sampler: str, name: str, seed: int, budgets: Sequence[int]) -> list[float]:
        instance = problem(name, seed)
        return least_losses(sampler, seed, instance.space, instance, budgets)

    return {
        sampler: np.array(
            [remembered(f"{sampler}-{n}", partial(run, sampler, n), long) for n in names]
        )
        for sampler in samplers
    }


def median_ratio(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> str:
    """With its 95% bootstrap interval over the instances, which the two samplers share."""
    drawn = np.random.default_rng(0).integers(len(SEEDS), size=(_RESAMPLES, len(SEEDS)))
    low, high = np.percentile(np.median(ours[drawn], 1) / np.median(theirs[drawn], 1), [2.5, 97.5])
    return f"{np.median(ours) / np.median(theirs):.2g} ({low:.2g} to {high:.2g})"


def print_regrets(regrets: Regrets, names: Sequence[str], budgets: Sequence[int]) -> None:
    print("Median regret")
    print_table(
        ["Function", "Trials", *MAIN],
        [
            [name, f"{budget:,}", *(f"{np.nanmedian(regrets[s][f, :, b]):.3g}" for s in MAIN)]
            for f, name in enumerate(names)
            for b, budget in enumerate(budgets)
        ],
    )
    print("Ratios of median regret at 200 trials")
    pairs = [(ours, peer) for peer in ("random", "tpe") for ours in DEFAULTS]
    at_target = {sampler: regret[:, :, _TARGET] for sampler, regret in regrets.items()}
    print_table(
        ["Function", *(f"{ours} / {peer}" for ours, peer in pairs)],
        [
            [name, *(median_ratio(at_target[ours][f], at_target[peer][f]) for ours, peer in pairs)]
            for f, name in enumerate(names)
        ],
    )


def print_ablation(regrets: Regrets) -> None:
    print("Mean rank over all instances, and the worst ratio to random search at 200 trials")
    ranks = mean_ranks(np.array([regret.reshape(-1, len(BUDGETS)) for regret in regrets.values()]))
    medians = {name: np.median(regret[:, :, _TARGET], axis=1) for name, regret in regrets.items()}
    print_table(
        ["Sampler", *(f"{budget:,} trials" for budget in BUDGETS), "Worst ratio"],
        [
            [name, *(f"{r:.1f}" for r in row), f"{(medians[name] / medians['random']).max():.2f}"]
            for name, row in zip(regrets, ranks, strict=True)
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_long_option(parser)
    regrets = measure(list(SAMPLERS), NAMES, parser.parse_args().long)
    print_regrets(regrets, NAMES, BUDGETS)
    print_ablation(regrets)
    print_regrets(measure(MAIN, FURTHER, long=0), FURTHER, BUDGETS[:-1])


if __name__ == "__main__":
    main()
