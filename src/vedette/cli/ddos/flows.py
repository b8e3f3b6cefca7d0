"""Runs `ddos flows`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import typer

from vedette.cli.progress import tell
from vedette.core.errors import InputError
from vedette.core.inputs import cannot_read, open_source
from vedette.core.outputs import cannot_write
from vedette.ddos.flows.export import FlowExport, write_tables

_ENDINGS = (".csv", ".parquet")


def export(capture: str, out: Path | None) -> int:
    """Write the flows, and return the exit code."""
    # This also keeps `-o capture.pcap` from costing the capture.
    if out and out.suffix.lower() not in _ENDINGS:
        raise typer.BadParameter("The name after --out must end in .csv or .parquet.")
    with ExitStack() as stack:
        try:
            flows = FlowExport(stack.enter_context(open_source(capture)))
        except (InputError, OSError) as error:
            tell(f"{capture}: {error if isinstance(error, InputError) else cannot_read(error)}")
            return 1
        if out and out.exists() and capture != "-" and out.samefile(capture):
            raise typer.BadParameter("--out names the capture itself.")
        sink = stack.enter_context(_create(out)) if out else sys.stdout.buffer
        rows = write_tables(flows, sink, parquet=bool(out and out.suffix.lower() == ".parquet"))
    tell(f"Flows: {rows:,}")
    if early := flows.ended_early():
        tell(f"Too many flows were open at once, so the {early:,} most idle were ended early.")
    for gap in flows.gaps():
        tell(f"Incomplete: {gap.message}")
    return int(bool(flows.gaps()))


def _create(out: Path) -> BinaryIO:
    try:
        return out.open("wb")
    except OSError as error:
        raise cannot_write(out, error) from error
