"""How a recipe declares its search.

`vedette DETECTOR tune` imports `vedette.training.recipes.DETECTOR.search` and uses its `SEARCH`:

    def _prepare(data: Path, base: Settings, rows: int | None) -> Fit[Settings]:
        training, validation = ...  # read once; test rows are dropped here

        def fit(settings: Settings, report: Report) -> float:
            for epoch in ...:
                report(validation_score_so_far)
            return validation_score

        return fit

    SEARCH = Search(
        settings=Settings,
        space={"rate": FloatDistribution(1e-4, 1e-1, log=True), "depth": IntDistribution(2, 8)},
        measure="validation recall at low false-alarm rates",
        prepare=_prepare,
    )
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler

from vedette.training.settings import S

Report = Callable[[float], None]
"""Takes a score so far. The nth report of a trial is compared with the nth of the others, so it
must mean the same in each. It raises to stop a hopeless trial: let that pass."""

Fit = Callable[[S, Report], float]
"""Trains with the settings, and scores the result on validation rows. Higher is better."""


@dataclass(frozen=True)
class Search(Generic[S]):
    """What may vary in a recipe, and how one choice is scored."""

    settings: type[S]
    """The frozen dataclass that `train --settings` reads."""
    space: Mapping[str, BaseDistribution]
    """The range of each field that is searched. It should hold the field's default."""
    measure: str
    """What the score is, in a few words, for the terminal and the plots."""
    prepare: Callable[[Path, S, int | None], Fit[S]]
    """Called once in each process, with DATA, the settings that the search starts from, and the
    most training rows to use (None for all). It must choose the same rows each time, keep the test
    rows from the trials, and raise `DataError` for data that will not do."""
    samplers: Mapping[str, Callable[..., BaseSampler]] = field(default_factory=dict)
    """What `pso` or `dspfoa` means here, where a paper gives its own constants."""
