"""Progress on standard error: lines, and a bar where that is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

import typer

from vedette.cli.text import printable

if TYPE_CHECKING:
    import rich.progress

T = TypeVar("T")


def tell(message: str) -> None:
    """Write one line, which may hold other people's text."""
    typer.echo(printable(message), err=True)


class Progress:
    """Counts files. It starts no thread, since workers are forked while it shows."""

    def __init__(self, total: int) -> None:
        self._bar: rich.progress.Progress | None = None
        if total > 1 and sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                "files",
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def counted(self, files: Iterable[T]) -> Iterator[T]:
        """Advance the bar as each file is used up."""
        for file in files:
            yield file
            if self._bar:
                self._bar.advance(self._task)

    def around(self, results: Iterable[T]) -> Iterator[T]:
        """Take the bar off the screen while each result is printed."""
        for result in results:
            if self._bar:
                self._bar.stop()
            yield result
            if self._bar:
                self._bar.start()
