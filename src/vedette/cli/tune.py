"""The `tune` command, which is the same for every detector.

A detector's `training/recipes/DETECTOR/search.py` must define `SEARCH`, a `Search`. The contract,
with an example, is in `vedette.training.tuning.search`.
"""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option


def add_tune(app: typer.Typer, detector: str, data_help: str) -> None:
    """Register `tune` among a detector's commands."""

    @app.command()
    def tune(
        data: Annotated[Path, Argument(metavar="DATA", help=data_help, exists=True)],
        out: Annotated[
            Path, Option(metavar="DIR", help="Where the study, best settings and plots go.")
        ] = Path(f"{detector}-tuning"),
        sampler: Annotated[
            Literal["pso", "dspfoa", "tpe", "random"],
            Option(case_sensitive=False, help="How settings are chosen."),
        ] = "pso",
        trials: Annotated[
            int, Option(min=1, metavar="N", help="Trials in all, with those of earlier runs.")
        ] = 50,
    ) -> None:
        """Search for the settings that train the best model. An interrupted search resumes."""
        from vedette.cli.extras import needs_extra

        with needs_extra("train"):
            search = import_module(f"vedette.training.recipes.{detector}.search").SEARCH
            runner = import_module("vedette.training.tuning.study")
        runner.tune(search, data, out, sampler, trials)
