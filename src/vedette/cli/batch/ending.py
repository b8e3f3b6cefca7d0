"""The ways in which a run ends."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

import typer

from vedette.bulk.tally import Tally

_PIPE_CLOSED = 141
"""What a shell reports for a program that SIGPIPE ended."""


def finish(tally: Tally) -> int:
    """Sum a batch up on standard error, and return the exit code."""
    if tally.total > 1:
        counts = ", ".join(f"{count:,} {word}" for word, count in tally.worst_first())
        typer.echo(f"{tally.total:,} inputs: {counts}", err=True)
    return tally.exit_code


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """End quietly when nobody reads standard output any more, as after `| head`."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would complain once more as it flushes on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(_PIPE_CLOSED) from None


@contextmanager
def stop_on_interrupt() -> Iterator[Event]:
    """Ctrl-C is how a live input ends, so the first one still gets its report."""
    stop = Event()

    def interrupted(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    earlier = {
        number: signal.signal(number, interrupted) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
