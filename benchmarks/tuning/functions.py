"""Median regret on the test functions at equal numbers of trials, with the ablation.

python -m benchmarks.tuning.functions    (needs the package cmaes)
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks.tuning.contenders import (
    DEFAULTS,
    MAIN,
    SAMPLERS,
    least_losses,
    print_table,
    remembered,
)
from benchmarks.tuning.problems import NAMES, problem

BUDGETS, SEEDS = (50, 200, 1000), 20
_TARGET = BUDGETS.index(200)
_RESAMPLES = 2000


def run(sampler: str, name: str, seed: int) -> list[float]:
    instance = problem(name, seed)
    return least_losses(sampler, seed, instance.space, instance, BUDGETS)


def median_ratio(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> str:
    """With its 95% bootstrap interval over the instances, which the two samplers share."""
    drawn = np.random.default_rng(0).integers(SEEDS, size=(_RESAMPLES, SEEDS))
    low, high = np.percentile(np.median(ours[drawn], 1) / np.median(theirs[drawn], 1), [2.5, 97.5])
    return f"{np.median(ours) / np.median(theirs):.2g} ({low:.2g} to {high:.2g})"


def main() -> None:
    regrets = {  # (functions, seeds, budgets)
        sampler: np.array(
            [remembered(f"{sampler}-{name}", SEEDS, partial(run, sampler, name)) for name in NAMES]
        )
        for sampler in SAMPLERS
    }
    medians = {sampler: np.median(regret, axis=1) for sampler, regret in regrets.items()}
    print("Median regret")
    print_table(
        ["Function", "Trials", *MAIN],
        [
            [name, f"{budget:,}", *(f"{medians[sampler][f, b]:.3g}" for sampler in MAIN)]
            for f, name in enumerate(NAMES)
            for b, budget in enumerate(BUDGETS)
        ],
    )
    print("Ratios of median regret at 200 trials")
    pairs = [(ours, peer) for peer in ("random", "tpe") for ours in DEFAULTS]
    at_target = {sampler: regret[:, :, _TARGET] for sampler, regret in regrets.items()}
    print_table(
        ["Function", *(f"{ours} / {peer}" for ours, peer in pairs)],
        [
            [name, *(median_ratio(at_target[ours][f], at_target[peer][f]) for ours, peer in pairs)]
            for f, name in enumerate(NAMES)
        ],
    )
    print("Mean rank over all instances, and the worst ratio to random search at 200 trials")
    stacked = np.array(list(regrets.values()))
    below, equal = (stacked < stacked[:, None]).sum(1), (stacked == stacked[:, None]).sum(1)
    ranks = (below + (equal + 1) / 2).mean(axis=(1, 2))
    print_table(
        ["Sampler", *(f"{budget:,} trials" for budget in BUDGETS), "Worst ratio"],
        [
            [
                sampler,
                *(f"{rank:.1f}" for rank in row),
                f"{(medians[sampler] / medians['random'])[:, _TARGET].max():.2f}",
            ]
            for sampler, row in zip(regrets, ranks, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
