"""The arguments that every `scan` has."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn, Protocol

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.options import Command

if TYPE_CHECKING:
    from threading import Event

    from vedette.bulk.job import Illustrated, Job, Source
    from vedette.core.report import Report

Show = Callable[[Any], object]
OpenShow = Callable[[], Show | AbstractContextManager[Show]]
Watch = Callable[["Source", "Event"], "Report[Any] | Illustrated[Any]"]


class Collector(Protocol):
    """Gathers reports into a file of its own."""

    @property
    def add(self) -> Callable[..., object]:
        """Takes a report, and after it any extras that the job gave with it."""


OpenCollector = Callable[[], AbstractContextManager[Collector]]


@dataclass(frozen=True)
class Batch:
    """What the user asked of a run. Each field is an argument of the command."""

    paths: options.Paths
    json: options.Json = False
    workers: options.Workers = None
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the reports here as they come. A stopped run resumes."),
    ] = None
    out_format: Annotated[
        Literal["jsonl", "parquet"] | None,
        Option(case_sensitive=False, help="The files in --out.  [default: jsonl]"),
    ] = None
    ray: options.Ray = None

    def run(
        self,
        job: "Job[Any]",
        terminal: OpenShow,
        *,
        form: OpenShow | None = None,
        collectors: Sequence[OpenCollector] = (),
        watch: Watch | None = None,
    ) -> NoReturn:
        """Report on every input, and exit with the code for all of them.

        `terminal` opens what shows a report to a person, and `form` what takes standard output in
        its place, such as CSV. `watch` follows, in this process, a path that the job calls live,
        until that ends or Ctrl-C sets the event.
        """
        from vedette.cli.batch.running import run

        raise typer.Exit(run(self, job, terminal, form, collectors, watch))


def batch_command(command: Command, path_help: str | None = None) -> Command:
    """Give a command the fields of `Batch` as arguments, in place of its parameter `batch`."""
    paths, json, *rest = inspect.signature(Batch).parameters.values()
    if path_help:
        argument = Argument(metavar="PATH", help=path_help, show_default=False)
        paths = paths.replace(annotation=Annotated[list[str], argument])
    return options.expanded(command, "batch", Batch, before=(paths, json), after=rest)


def batch_command_over(path_help: str) -> Callable[[Command], Command]:
    """`batch_command`, for a command that takes other paths than most."""
    return partial(batch_command, path_help=path_help)
