"""Runs `evaluate`: asks a detector's recipe for outcomes, measures them and shows the figures."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import import_module
from json import dumps
from pathlib import Path

import numpy as np
import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from vedette.cli import evaluation_tables as wording
from vedette.cli.progress import tell
from vedette.cli.report_file import check_target, open_private
from vedette.core.bundle import open_bundle, shipped_folder
from vedette.core.errors import DataError
from vedette.core.extras import needs_extra
from vedette.core.text import printable
from vedette.training.evaluation.measuring import Evaluation, measure
from vedette.training.evaluation.outcomes import Answers, Outcomes

SCHEMA = 1

_SHIPPED = "shipped"
_SLICES_SHOWN = 15


@dataclass(frozen=True)
class Job:
    """What to measure."""

    detector: str
    data: list[Path]
    split: str
    model: Path | None
    against: str | None
    resamples: int

    @property
    def other(self) -> Path | None:
        """The folder of the bundle to compare with, unless that is the shipped one."""
        return None if self.against in (None, _SHIPPED) else Path(str(self.against))

    @property
    def model_name(self) -> str:
        """A detector that ships no bundle learns what it needs from the data."""
        default = _SHIPPED if shipped_folder(self.detector).is_dir() else "learned from the data"
        return str(self.model or default)

    def describe(self) -> str:
        """The bundles and the method."""
        other = f" Other: {self.against}." if self.against is not None else ""
        return printable(
            f"Model: {self.model_name}.{other} Split: {self.split}, if the data has splits. "
            f"Intervals are from {self.resamples:,} resamples by group."
        )


def run(job: Job, *, json: bool, html: Path | None) -> None:
    """Print the figures, with progress on standard error. Mistakes show before the long work."""
    for folder in filter(None, (job.model, job.other)):
        open_bundle(job.detector, folder)
    if html:
        with needs_extra("train"):
            from vedette.cli import evaluation_page
        check_target(html)
    sets = list(_gather(job))
    results = [measure(outcomes, other, resamples=job.resamples) for outcomes, other in sets]
    if json:
        typer.echo(_as_json(job, results))
    else:
        _show(job, results)
    if html:
        page = evaluation_page.render(job.detector, job.model, job.describe(), sets, results)
        with open_private(html) as file:
            file.write(page)


def _gather(job: Job) -> Iterator[tuple[Outcomes, Answers | None]]:
    for data in job.data:
        ours = _outcomes(job, data, job.model)
        if job.against is None:
            yield from ((outcomes, None) for outcomes in ours)
            continue
        theirs = _outcomes(job, data, job.other)
        if len(ours) != len(theirs) or not all(
            np.array_equal(a.truth, b.truth) for a, b in zip(ours, theirs, strict=True)
        ):
            raise DataError(
                f"The bundles answer for different rows of {data}; evaluate each alone."
            )
        yield from ((a, b.answers) for a, b in zip(ours, theirs, strict=True))


def _outcomes(job: Job, data: Path, model: Path | None) -> list[Outcomes]:
    with needs_extra("train"):
        recipe = import_module(f"vedette.training.recipes.{job.detector}.evaluation")
        found: list[Outcomes] = recipe.outcomes(data, job.split.lower(), model, tell)
    if not found:
        raise DataError(f"{data} has no rows to measure in the split {job.split!r}.")
    return found


def _as_json(job: Job, results: list[Evaluation]) -> str:
    whole = {
        "schema": SCHEMA,
        "detector": job.detector,
        "model": job.model_name,
        "against": job.against,
        "split": job.split,
        "resamples": job.resamples,
        "sets": [asdict(result) for result in results],
    }
    return dumps(whole, allow_nan=False)


def _show(job: Job, results: list[Evaluation]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(job.describe())
    for result in results:
        console.print()
        console.rule(Text(printable(result.title), "bold"), align="left")
        console.print(printable(wording.summary(result)))
        for part in wording.tables(result, _SLICES_SHOWN):
            first, *others = (Text(printable(head)) for head in part.head)
            numbers = (Column(head, justify="right", no_wrap=True) for head in others)
            table = Table(Column(first, overflow="fold"), *numbers, box=None, pad_edge=False)
            for row in part.rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print()
            console.print(table)
            if part.note:
                console.print(printable(part.note), style="dim")
