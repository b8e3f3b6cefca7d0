"""Progress on standard error: lines, and a bar where that is a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

import typer

from vedette.core.text import printable

if TYPE_CHECKING:
    import rich.progress

_REDRAW_SECONDS = 0.2


def tell(message: str) -> None:
    """Write one line, which may hold other people's text."""
    typer.echo(printable(message), err=True)


class Progress:
    """Counts files. It starts no thread, since workers are forked while it shows."""

    def __init__(self, total: int) -> None:
        self._bar: rich.progress.Progress | None = None
        self._drawn = 0.0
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

    def advance(self, files: int) -> None:
        """Show that this many more files are done."""
        if self._bar:
            self._bar.advance(self._task, files)
            if time.monotonic() - self._drawn > _REDRAW_SECONDS:
                self._bar.refresh()
                self._drawn = time.monotonic()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Take the bar off the screen while results are printed there."""
        bar = self._bar if sys.stdout.isatty() else None
        if bar:
            bar.stop()
        yield
        if bar:
            bar.start()
