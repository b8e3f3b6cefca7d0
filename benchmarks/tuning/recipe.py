"""The samplers on the link recipe, with a small sample and a small model, and no pruning.

OMP_NUM_THREADS=1 python -m benchmarks.tuning.recipe DATA/urls [--seeds N]
"""

import argparse
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.tuning.contenders import MAIN, least_losses, print_table, remembered
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.search import SEARCH

ROWS, TRIALS = 1500, 50
SMALL: dict[str, Any] = {"gram_bits": 14, "gram_epochs": 1, "cnn_epochs": 1, "cnn_channels": 16}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()
    fit = SEARCH.prepare(arguments.data, Settings(**SMALL), ROWS)
    space = {name: span for name, span in SEARCH.space.items() if name not in SMALL}

    def loss(params: Mapping[str, Any]) -> float:
        return -fit(Settings(**SMALL, **params), lambda _: None)

    print(f"Best {SEARCH.measure} after {TRIALS} trials; the defaults score {-loss({}):.1%}")
    rows = []
    for sampler in MAIN:
        run = partial(least_losses, sampler, space=space, loss=loss, budgets=[TRIALS])
        scores = [-row[0] for row in remembered(f"{sampler}-links", arguments.seeds, run)]
        rows.append([sampler, *(f"{figure(scores):.1%}" for figure in (median, min, max))])
    print_table(["Sampler", "Median", "Worst seed", "Best seed"], rows)


if __name__ == "__main__":
    main()
