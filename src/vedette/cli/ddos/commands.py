"""The arguments of each `vedette ddos` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.batch import Batch, batch_command
from vedette.cli.ddos.training import add_training
from vedette.ddos.results import MAX_SAMPLING_RATE

app = typer.Typer(no_args_is_help=True, help="Find DDoS attacks in captures and flow records.")


@app.command()
@batch_command
def scan(
    batch: Batch,
    html: options.Html = None,
    flows: Annotated[
        bool, Option("--flows", help="Add a score for each row of a table to the JSON.")
    ] = False,
    sampling_rate: Annotated[
        int,
        Option(min=1, max=MAX_SAMPLING_RATE, metavar="N", help="The input counts one packet in N."),
    ] = 1,
    model: options.Model = None,
) -> None:
    """List the attacks in pcap, pcapng, CICFlowMeter, Zeek and nfdump files.

    From a pipe, such as `tcpdump -U -s 128 -w - | vedette ddos scan -`, each attack is also
    announced as it begins. Rules are printed, never applied.
    """
    from vedette.cli.ddos import scanning

    scanning.run(batch, scanning.DdosJob(flows, sampling_rate, model=model), html)


@app.command()
def flows(
    capture: Annotated[str, Argument(metavar="CAPTURE", help="A capture; - is standard input.")],
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="A .csv or .parquet file, not standard output."),
    ] = None,
) -> None:
    """Export a capture's flows with CICFlowMeter's features."""
    from vedette.cli.ddos.flows import export

    raise typer.Exit(export(capture, out))


add_training(app)
