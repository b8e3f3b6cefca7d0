"""What `essay check` does."""

import os
import sys
from pathlib import Path

import typer

from vedette.bulk.pool import usable_cores
from vedette.cli.batch.ending import reader_may_leave
from vedette.core.inputs import Input, read_limited
from vedette.core.limits import DEFAULT_LIMITS
from vedette.core.report import exit_code
from vedette.essay.scanner import Scanner


def run(text: str, *, json: bool, model: Path | None) -> int:
    """Report on one essay, and return the exit code."""
    if text != "-" and os.path.exists(text):  # noqa: PTH110 - Path.exists raises on a long name
        raise typer.BadParameter("That is the name of a file; use `vedette essay scan`.")
    scanner = Scanner(model, threads=usable_cores())
    if text != "-":
        report = scanner.check(text)
    else:
        if sys.stdin.isatty():
            typer.echo(
                "Paste the essay, then press Ctrl-D (on Windows, Ctrl-Z and Enter).", err=True
            )
        report = scanner.scan(
            Input("text", read_limited(sys.stdin.buffer, DEFAULT_LIMITS.max_bytes))
        )
    with reader_may_leave():
        if json:
            typer.echo(report.to_json())
        else:
            from vedette.cli.essay.terminal import terminal

            with terminal(in_full=True) as show:
                show(report)
    return exit_code([(report.status, report.level)])
