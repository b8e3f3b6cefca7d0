"""The search behind `vedette ddos tune`: how both networks are trained."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from optuna.distributions import FloatDistribution, IntDistribution

from vedette.training.loop import Epoch
from vedette.training.recipes.ddos.fitting import OnEpoch, fit_flows, fit_windows
from vedette.training.recipes.ddos.flow_examples import split_examples
from vedette.training.recipes.ddos.material import read_material
from vedette.training.recipes.ddos.scenes import Recordings, scene
from vedette.training.recipes.ddos.settings import Settings
from vedette.training.recipes.ddos.window_examples import window_examples
from vedette.training.tuning.search import Fit, Report, Search

_WINDOWS_IN_A_SCENE = 5


def _prepare(data: Path, base: Settings, rows: int | None) -> Fit[Settings]:
    """As in training, a network is left out if DATA has nothing for it."""
    material = read_material([data], lambda _: None)
    recordings = Recordings.of([c for c in material.captures if c.split != "test"])
    jobs: list[Callable[[Settings, Path, OnEpoch], tuple[object, list[Epoch]]]] = []
    if material.tables:
        learned, held = split_examples(
            material.tables, recordings, synthetic=base.synthetic_flows, seed=base.seed
        )
        learned = learned[np.random.default_rng(0).permutation(len(learned))[:rows]]
        jobs.append(partial(fit_flows, learned, held))
    if material.captures:
        count = min(base.scenes, (rows or np.iinfo(int).max) // _WINDOWS_IN_A_SCENE)
        seen, unseen = (
            window_examples(
                scene([base.seed, part, number], recordings) for number in range(max(50, size))
            )
            for part, size in enumerate((count, count // 4))
        )
        jobs.append(partial(fit_windows, seen, unseen))

    def fit(settings: Settings, report: Report) -> float:
        scores: list[float] = []
        with TemporaryDirectory(prefix="vedette-trial-") as folder:
            for job in jobs:
                if scores:
                    report(scores[-1])
                _, history = job(settings, Path(folder, f"{len(scores)}.pt"), lambda _: None)
                scores.append(max(epoch.validation for epoch in history))
        return float(np.mean(scores))

    return fit


SEARCH = Search(
    settings=Settings,
    space={
        "window_units": IntDistribution(16, 96, step=16),
        "window_rate": FloatDistribution(5e-4, 2e-2, log=True),
        "flow_units": IntDistribution(32, 160, step=32),
        "flow_rate": FloatDistribution(5e-4, 2e-2, log=True),
        "flow_decay": FloatDistribution(1e-3, 0.5, log=True),
        "flow_dropout": FloatDistribution(0.0, 0.5),
    },
    measure="mean validation score of the right answer",
    prepare=_prepare,
)
