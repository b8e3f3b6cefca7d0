"""The `vedette serve` command."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from vedette.cli import options
from vedette.core.extras import needs_extra
from vedette.core.limits import Limits


@options.with_limits()
def serve(
    limits: Limits,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs VEDETTE_TOKEN.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name that clients reach the server by. Repeatable."),
    ] = None,
    workers: options.Workers = None,
    queue: Annotated[
        int, Option(min=0, metavar="N", help="Files that may wait; more are refused with 503.")
    ] = 16,
    models: Annotated[
        list[Path] | None,
        Option("--model", metavar="DIR", help="Use this bundle for its detector. Repeatable."),
    ] = None,
    no_cache: options.NoCache = False,
    passwords: options.Passwords = None,
) -> None:
    """Serve the HTTP API and its web page.

    With VEDETTE_TOKEN in the environment, requests need it as a bearer token.
    """
    import logging

    from vedette.bulk.pool import usable_cores

    with needs_extra("server"):
        from vedette.server.running import open_server
        from vedette.server.settings import Scanning, Settings, by_detector

    scanning = Scanning(limits, by_detector(models or []), tuple(passwords or ()), not no_cache)
    token = os.environ.get("VEDETTE_TOKEN", "").strip() or None
    names = tuple(allow_host or ())
    settings = Settings(host, port, token, names, workers or usable_cores(), queue, scanning)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    # Being told to stop is how a server ends well.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    with open_server(settings) as server:
        typer.echo(f"Vedette is ready at {server.address} (Ctrl-C stops it).", err=True)
        if server.exposed:
            typer.echo("It speaks plain HTTP: give other devices a TLS proxy to reach.", err=True)
        server.run()
