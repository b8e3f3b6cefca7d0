"""The samplers on the link recipe, with a small sample and a small model, and no pruning.

OMP_NUM_THREADS=1 python -m benchmarks.tuning.recipe DATA/urls [--long N]

The three members train apart, so each is trained once for each cell of a grid over its settings.
A trial is moved to the nearest cells, and gets exactly the score that `qr tune` gives there.
"""

import argparse
from collections.abc import Mapping
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.tuning.contenders import (
    BUDGETS,
    CACHE,
    SAMPLERS,
    add_long_option,
    least_losses,
    mean_ranks,
    print_table,
    remembered,
)
from vedette.training.metrics import Scores
from vedette.training.recipes.qr.link.fitting import build_members
from vedette.training.recipes.qr.search import SEARCH, Ground, read_ground
from vedette.training.recipes.qr.settings import Settings
from vedette.training.samplers.axes import Axis

ROWS = 2000
SMALL: dict[str, Any] = {"gram_bits": 16, "gram_epochs": 1, "cnn_epochs": 1, "cnn_channels": 16}
GRIDS = {
    "linear": {"linear_rate": 6, "linear_decay": 2, "linear_dropout": 4},
    "bag": {"bag_rate": 6, "bag_decay": 2, "bag_dropout": 4},
    "cnn": {"cnn_rate": 6, "cnn_decay": 2},
}
"""How many cells each setting's range is cut into."""
CELLS = {name: count for grid in GRIDS.values() for name, count in grid.items()}
AXES = {name: Axis.of(SEARCH.space[name]) for name in CELLS}


def settings_at(cells: Mapping[str, int]) -> Settings:
    middles = {
        name: AXES[name].value((cell + 0.5) / CELLS[name], SEARCH.space[name])
        for name, cell in cells.items()
    }
    return Settings(**SMALL, **middles)


def tabulate(ground: Ground, member: str) -> Scores:
    """A member's answers, as (cells of each of its settings..., validation links)."""
    path, grid = CACHE / f"links-{member}.npy", GRIDS[member]
    if not path.exists():
        answers = []
        for cells in product(*map(range, grid.values())):
            settings = settings_at(dict(zip(grid, cells, strict=True)))
            answers.append(ground.answers(build_members(ground.suffixes, settings)[member]))
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, np.reshape(answers, (*grid.values(), -1)))
    return np.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    add_long_option(parser)
    arguments = parser.parse_args()
    ground = read_ground(arguments.data, Settings(**SMALL), ROWS)
    tables = {member: tabulate(ground, member) for member in GRIDS}

    @cache
    def score(**cells: int) -> float:
        return ground.score([tables[m][tuple(cells[n] for n in grid)] for m, grid in GRIDS.items()])

    def loss(params: Mapping[str, Any]) -> float:
        cells = {n: min(int(AXES[n].position(params[n]) * c), c - 1) for n, c in CELLS.items()}
        return -score(**cells)

    probe = {name: count // 2 for name, count in CELLS.items()}
    if score(**probe) != ground.fit(settings_at(probe), lambda _: None):
        raise SystemExit(f"The recipe no longer gives these answers: delete {CACHE}/links-*.")
    space = {name: SEARCH.space[name] for name in CELLS}
    run = partial(least_losses, space=space, loss=loss)
    losses = np.array(
        [remembered(f"links-{name}", partial(run, name), arguments.long) for name in SAMPLERS]
    )
    default = ground.fit(Settings(**SMALL), lambda _: None)
    print(f"Best {SEARCH.measure}, %: median and quartiles, and mean rank")
    print(f"The defaults score {default:.1%}, and the best trial of all {-np.nanmin(losses):.1%}")
    quartiles = np.nanpercentile(-100 * losses, [50, 25, 75], axis=1).transpose(1, 2, 0)
    print_table(
        ["Sampler", *(f"{budget:,} trials" for budget in BUDGETS), "Mean rank"],
        [
            [
                name,
                *("{:.1f} ({:.1f} to {:.1f})".format(*figures) for figures in at_budgets),
                " / ".join(f"{rank:.1f}" for rank in ranks),
            ]
            for name, at_budgets, ranks in zip(SAMPLERS, quartiles, mean_ranks(losses), strict=True)
        ],
    )


if __name__ == "__main__":
    main()
