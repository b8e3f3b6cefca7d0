"""The arguments of each `vedette qr` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.qr.training import add_training
from vedette.core.limits import DEFAULT_LIMITS

app = typer.Typer(no_args_is_help=True, help="Find QR codes and say whether they are phishing.")


@app.command()
def scan(
    context: typer.Context,
    paths: options.Paths,
    json: options.Json = False,
    csv: options.Csv = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a self-contained report.")
    ] = None,
    annotate: Annotated[
        Path | None, Option(metavar="DIR", help="Save the pictures with their codes outlined.")
    ] = None,
    model: options.Model = None,
    passwords: options.Passwords = None,
    workers: options.Workers = None,
    max_bytes: options.MaxBytes = DEFAULT_LIMITS.max_bytes,
    max_pixels: options.MaxPixels = DEFAULT_LIMITS.max_pixels,
    max_pages: options.MaxPages = DEFAULT_LIMITS.max_pages,
    max_frames: options.MaxFrames = DEFAULT_LIMITS.max_frames,
    max_depth: options.MaxDepth = DEFAULT_LIMITS.max_depth,
    max_expanded_bytes: options.MaxExpandedBytes = DEFAULT_LIMITS.max_expanded_bytes,
    max_seconds: options.MaxSeconds = DEFAULT_LIMITS.max_seconds,
) -> None:
    """Judge every code in pictures, documents and mail."""
    from vedette.cli.qr import batch, output

    limits = options.limits(context)
    form = output.choose_form(json=json, csv=csv)
    job = batch.Job(limits, passwords or [], judge=True, model=model, annotate=annotate, html=html)
    raise typer.Exit(batch.run(job, paths, form, workers))


@app.command()
def decode(
    context: typer.Context,
    paths: options.Paths,
    json: options.Json = False,
    csv: options.Csv = False,
    passwords: options.Passwords = None,
    workers: options.Workers = None,
    max_bytes: options.MaxBytes = DEFAULT_LIMITS.max_bytes,
    max_pixels: options.MaxPixels = DEFAULT_LIMITS.max_pixels,
    max_pages: options.MaxPages = DEFAULT_LIMITS.max_pages,
    max_frames: options.MaxFrames = DEFAULT_LIMITS.max_frames,
    max_depth: options.MaxDepth = DEFAULT_LIMITS.max_depth,
    max_expanded_bytes: options.MaxExpandedBytes = DEFAULT_LIMITS.max_expanded_bytes,
    max_seconds: options.MaxSeconds = DEFAULT_LIMITS.max_seconds,
) -> None:
    """Find and decode codes, without judging them."""
    from vedette.cli.qr import batch, output

    limits = options.limits(context)
    form = output.choose_form(json=json, csv=csv)
    raise typer.Exit(
        batch.run(batch.Job(limits, passwords or [], judge=False), paths, form, workers)
    )


@app.command()
def check(
    payloads: Annotated[
        list[str] | None,
        Argument(metavar="PAYLOAD", help="What a code holds; - reads standard input."),
    ] = None,
    text: Annotated[str, Option(help="The words around the code.", show_default=False)] = "",
    source: Annotated[
        str | None, Option("--from", metavar="FILE", help="Read one payload from each line.")
    ] = None,
    json: options.Json = False,
    csv: options.Csv = False,
    model: options.Model = None,
) -> None:
    """Judge a link or other payload, without opening it."""
    if not payloads and source is None:
        raise typer.BadParameter("Give a payload, or --from FILE.")
    from itertools import chain

    from vedette.cli.lines import read_lines
    from vedette.cli.qr import output
    from vedette.qr.checker import Checker
    from vedette.qr.judging.judge import MAX_PAYLOAD_CHARACTERS

    form = output.choose_form(json=json, csv=csv)
    lists = [
        read_lines("-", MAX_PAYLOAD_CHARACTERS) if payload == "-" else [payload]
        for payload in payloads or []
    ]
    if source is not None:
        lists.append(read_lines(source, MAX_PAYLOAD_CHARACTERS))
    tally = output.write(Checker(model).check_many(chain(*lists), text), form, typed=True)
    if not tally.total:
        raise typer.BadParameter("The list holds no payloads.")
    raise typer.Exit(output.finish(tally))


add_training(app)
