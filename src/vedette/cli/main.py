"""The `vedette` program. Commands import what they need as they run, which keeps `--help` quick."""

import io
import sys
from typing import Annotated

import typer

from vedette import __version__
from vedette.cli.ddos import commands as ddos
from vedette.cli.essay import commands as essay
from vedette.cli.malware import commands as malware
from vedette.cli.qr import commands as qr
from vedette.cli.serve import serve
from vedette.cli.video import commands as video
from vedette.core.errors import VedetteError

_WRONG_USAGE = 2

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(qr.app, name="qr")
app.add_typer(ddos.app, name="ddos")
app.add_typer(malware.app, name="malware")
app.add_typer(video.app, name="video")
app.add_typer(essay.app, name="essay")
app.command()(serve)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"vedette {__version__}")
        raise typer.Exit


@app.callback()
def _vedette(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Private threat detection that runs on your own device.

    Exit code: 3 if anything needs attention, else 1 if anything was not fully read, else 0.
    Wrong usage is 2.
    """


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="vedette")
    except (VedetteError, OSError) as error:
        from vedette.cli.text import printable

        typer.echo(f"Error: {printable(str(error), keep_lines=True)}", err=True)
        sys.exit(_WRONG_USAGE)
