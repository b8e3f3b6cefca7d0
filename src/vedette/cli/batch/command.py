"""The arguments that every `scan` has."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn, Protocol

import typer
from typer import Option

from vedette.cli import options

if TYPE_CHECKING:
    from threading import Event

    from vedette.bulk.job import Job, Source
    from vedette.core.report import Report

Show = Callable[[Any], object]
OpenShow = Callable[[], Show | AbstractContextManager[Show]]
Watch = Callable[["Source", "Event"], "Report[Any]"]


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


def batch_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the fields of `Batch` as arguments, in place of its parameter `batch`."""
    shared = inspect.signature(Batch).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "batch"]
    paths, json, *rest = shared.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (paths, json, *own, *rest)]

    @wraps(command)
    def with_batch(**given: Any) -> None:
        batch = Batch(**{name: given.pop(name) for name in shared})
        command(batch=batch, **given)

    vars(with_batch)["__signature__"] = inspect.Signature(parameters)
    with_batch.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_batch
