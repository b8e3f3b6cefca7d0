"""The arguments of `vedette DETECTOR evaluate`, which are the same for every detector."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli import options

_MAX_RESAMPLES = 100_000


def add_evaluate(app: typer.Typer, detector: str, data_help: str) -> None:
    """Register `evaluate`, which calls `outcomes` in `training/recipes/DETECTOR/evaluation.py`."""

    @app.command()
    def evaluate(
        data: Annotated[list[Path], Argument(metavar="DATA", help=data_help)],
        split: Annotated[
            str, Option(metavar="NAME", help="The rows to use, if the data has splits.")
        ] = "test",
        model: options.Model = None,
        against: Annotated[
            str | None,
            Option(metavar="DIR|shipped", help="Compare with this bundle on the same rows."),
        ] = None,
        json: Annotated[bool, Option("--json", help="Write the figures as JSON.")] = False,
        html: Annotated[
            Path | None, Option(metavar="FILE", help="Also write a report with plots.")
        ] = None,
        resamples: Annotated[
            int, Option(min=100, max=_MAX_RESAMPLES, metavar="N", help="Draws behind an interval.")
        ] = 1000,
    ) -> None:
        """Measure recall and false alarms on labelled data."""
        from vedette.cli.evaluation_run import Job, run

        run(Job(detector, data, split, model, against, resamples), json=json, html=html)
