"""The `vedette` program. Commands import what they need as they run, which keeps `--help` quick."""

import atexit
import gc
import io
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from vedette import __version__
from vedette.cli.serve import serve
from vedette.core.errors import VedetteError

_DETECTORS = ("qr", "ddos", "malware", "video", "essay")
"""Each has its commands in `vedette.cli.NAME.commands`."""
_WRONG_USAGE = 2


def program(detectors: Iterable[str] = _DETECTORS) -> typer.Typer:
    """The command line, with these detectors' commands."""
    app = typer.Typer(
        callback=_vedette,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in detectors:
        app.add_typer(import_module(f"vedette.cli.{name}.commands").app, name=name)
    app.command()(serve)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"vedette {__version__}")
        raise typer.Exit


def _vedette(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Private threat detection that runs on your own device.

    Exit code: 3 if anything needs attention, else 1 if anything was not fully read, else 0.
    Wrong usage is 2.
    """
    if not gc.isenabled():
        # No later search walks what has loaded, so forked workers need not copy it either.
        gc.freeze()
        gc.enable()


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Searches for garbage take much of a short run. They free nothing of use before the command
    # starts, which is when `_vedette` runs, or after it ends.
    gc.disable()
    atexit.register(gc.freeze)
    named = [name for name in sys.argv[1:2] if name in _DETECTORS]
    try:
        program(named or _DETECTORS)(prog_name="vedette")
    except (VedetteError, OSError) as error:
        from vedette.core.text import printable

        typer.echo(f"Error: {printable(str(error), keep_lines=True)}", err=True)
        sys.exit(_WRONG_USAGE)
