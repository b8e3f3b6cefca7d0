"""The arguments of each `vedette essay` command."""

from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.batch import Batch, batch_command
from vedette.cli.essay.training import add_training
from vedette.core.limits import Limits

app = typer.Typer(
    no_args_is_help=True, help="Find essays that are worth a conversation about machine writing."
)


@app.command()
@batch_command
@options.with_limits(max_bytes="Largest file.", max_pixels=None, max_frames=None)
def scan(
    batch: Batch,
    limits: Limits,
    csv: Annotated[bool, Option("--csv", help="Write the class table.")] = False,
    html: options.Html = None,
    column: Annotated[
        str | None,
        Option(metavar="NAME", help="A table's column of essays, by its title or number."),
    ] = None,
    model: options.Model = None,
) -> None:
    """Judge essays in text, Markdown, DOCX, ODT, PDF and HTML files, in ZIPs, and in a CSV column.

    A flag is a reason to talk with the student, never proof.
    """
    from vedette.cli.essay.scanning import EssayJob, run

    run(batch, EssayJob(limits, column, with_text=bool(html), model=model), csv=csv, html=html)


@app.command()
def check(
    text: Annotated[str, Argument(metavar="TEXT", help="An essay; - reads standard input.")] = "-",
    json: options.Json = False,
    model: options.Model = None,
) -> None:
    """Judge one essay that is typed, pasted or piped in."""
    from vedette.cli.essay.checking import run

    raise typer.Exit(run(text, json=json, model=model))


add_training(app)
