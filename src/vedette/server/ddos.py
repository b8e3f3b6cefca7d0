"""The DDoS detector's route, as a worker runs it."""

from __future__ import annotations

from dataclasses import asdict

from pydantic import BaseModel, Field

from vedette import ddos
from vedette.core.inputs import Input
from vedette.ddos.results import MAX_SAMPLING_RATE
from vedette.server.settings import Scanning
from vedette.server.shown import Shown, shown_report, shown_text


class DdosScan(BaseModel):
    """How to read the file."""

    flows: bool = Field(False, description="Add a score for each row of a table.")
    sampling_rate: int = Field(
        1, ge=1, le=MAX_SAMPLING_RATE, description="The input counts one packet in so many."
    )


def load_scanner(scanning: Scanning) -> ddos.Scanner:
    """A scanner that unpacks no more than the server's limit."""
    limit = scanning.limits.max_expanded_bytes
    return ddos.Scanner(scanning.models.get("ddos"), max_expanded_bytes=limit)


def scan(scanner: ddos.Scanner, item: Input, asked: DdosScan) -> ddos.ScanReport:
    """Find the incidents in one file."""
    return scanner.scan(item, flows=asked.flows, sampling_rate=asked.sampling_rate)


def show_scan(scanner: ddos.Scanner, item: Input, asked: DdosScan) -> Shown:
    """The same for the web page, which also gets each incident's words and chart."""
    from vedette.ddos.incidents import wording
    from vedette.ddos.incidents.chart import chart

    report = scan(scanner, item, asked)
    shown = shown_report(report)
    for incident, fields in zip(
        report.details.incidents, shown["details"]["incidents"], strict=True
    ):
        fields |= {"headline": wording.headline(incident), "facts": wording.facts(incident)}
        fields["chart"] = (drawn := chart(incident.timeline)) and asdict(drawn)
    remarks = list(map(shown_text, wording.remarks(report)))
    return shown | {"extent": wording.extent(report), "remarks": remarks}
