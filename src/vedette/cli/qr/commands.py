"""The arguments of each `vedette qr` command."""

import gc
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.batch import Batch, batch_command
from vedette.cli.qr import lists
from vedette.cli.qr.training import add_training
from vedette.core.limits import Limits

app = typer.Typer(no_args_is_help=True, help="Find QR codes and say whether they are phishing.")

_OBJECTS_BETWEEN_COLLECTIONS = 100_000

Ecs = Annotated[bool, Option("--ecs", help="Write events in the Elastic Common Schema.")]
Stix = Annotated[bool, Option("--stix", help="Write the flagged codes as a STIX 2.1 bundle.")]
Online = Annotated[
    bool,
    Option(
        "--online",
        help="Open each link, to follow its redirects and check its certificate, and ask for its "
        "domain's age. This discloses the whole link and your IP address to the link's owner, who "
        "may be the phisher, and the domain to your DNS resolver and its registry. It can use up "
        "a one-time link.",
    ),
]


@app.command()
@batch_command
@options.with_limits()
def scan(
    batch: Batch,
    limits: Limits,
    csv: options.Csv = False,
    ecs: Ecs = False,
    stix: Stix = False,
    html: options.Html = None,
    annotate: Annotated[
        Path | None, Option(metavar="DIR", help="Save the pictures with their codes outlined.")
    ] = None,
    online: Online = False,
    no_cache: options.NoCache = False,
    model: options.Model = None,
    passwords: options.Passwords = None,
) -> None:
    """Judge every code in pictures, documents and mail."""
    from vedette.cli.qr import output, scanning

    form = output.choose_form(json=batch.json, csv=csv, ecs=ecs, stix=stix)
    job = scanning.QrJob(
        limits,
        passwords or [],
        judge=True,
        model=model,
        annotate=annotate,
        html=html,
        cache=not no_cache,
        online=online,
    )
    scanning.run(batch, job, form)


@app.command()
@batch_command
@options.with_limits()
def decode(
    batch: Batch,
    limits: Limits,
    csv: options.Csv = False,
    passwords: options.Passwords = None,
) -> None:
    """Find and decode codes, without judging them."""
    from vedette.cli.qr import output, scanning

    form = output.choose_form(json=batch.json, csv=csv)
    scanning.run(batch, scanning.QrJob(limits, passwords or [], judge=False), form)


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
    ecs: Ecs = False,
    stix: Stix = False,
    online: Online = False,
    # Judging a payload is as quick as recalling it, so scripts may pass this but need not.
    _no_cache: Annotated[bool, Option("--no-cache", hidden=True)] = False,
    model: options.Model = None,
) -> None:
    """Judge a link or other payload, by default without opening it."""
    if not payloads and source is None:
        raise typer.BadParameter("Give a payload, or --from FILE.")
    # Judging makes many small objects and no cycles, so frequent searches for garbage are wasted.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from itertools import chain

    from vedette.cli.batch.ending import finish
    from vedette.cli.lines import read_lines
    from vedette.cli.qr import output
    from vedette.qr.checker import Checker
    from vedette.qr.judging.judge import MAX_PAYLOAD_CHARACTERS

    form = output.choose_form(json=json, csv=csv, ecs=ecs, stix=stix)
    given = [
        read_lines("-", MAX_PAYLOAD_CHARACTERS) if payload == "-" else [payload]
        for payload in payloads or []
    ]
    if source is not None:
        given.append(read_lines(source, MAX_PAYLOAD_CHARACTERS))
    reports = Checker(model, online=online).check_many(chain(*given), text)
    tally = output.write_typed(reports, form)
    if not tally.total:
        raise typer.BadParameter("The list holds no payloads.")
    raise typer.Exit(finish(tally))


@app.command("filter")
@options.with_limits()
def filter_mail(
    limits: Limits,
    server: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="Hand the scan to a running `vedette serve`, with any token in VEDETTE_TOKEN.",
        ),
    ] = None,
    online: Online = False,
    no_cache: options.NoCache = False,
    model: options.Model = None,
    passwords: options.Passwords = None,
) -> None:
    """Add the verdict to a mail, as X-Vedette headers.

    Copies the mail from standard input to standard output. If the scan fails, the mail passes
    marked NOT_SCANNED. Exits 0 whenever it wrote the mail.
    """
    from vedette.cli.qr import mail_filter

    if server is None:
        scan = mail_filter.here(limits, passwords or [], model, cache=not no_cache, online=online)
    elif online or no_cache or model or passwords:
        raise typer.BadParameter("With --server, the server's own settings decide how it scans.")
    else:
        from vedette.cli.qr.remote import Server

        scan = Server(server, limits.max_seconds).scan
    raise typer.Exit(mail_filter.run(scan, limits.max_bytes))


app.add_typer(lists.feeds, name="feeds")
app.add_typer(lists.allow, name="allow")
app.add_typer(lists.brands, name="brands")
app.add_typer(lists.cache, name="cache")
add_training(app)
