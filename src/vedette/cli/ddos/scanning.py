"""What `ddos scan` does with each input."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import typer

from vedette.bulk.job import Job, Source
from vedette.cli.batch import Batch
from vedette.core.inputs import is_pipe
from vedette.core.report import Reason
from vedette.ddos.examination import OnIncident
from vedette.ddos.incidents.wording import verdict
from vedette.ddos.results import DETECTOR, Details, Incident, ScanReport, unreadable_report
from vedette.ddos.scanner import Scanner

if TYPE_CHECKING:
    from vedette.cli.ddos.page import Page
    from vedette.cli.ddos.terminal import Terminal


@dataclass(frozen=True)
class DdosJob(Job[Details]):
    """Captures can be larger than memory, so each is streamed from its path."""

    detector = DETECTOR
    headlines = ("ATTACK", "LOW RATE", "UNREADABLE", "INCOMPLETE", "UNKNOWN", "NO ATTACK")

    flows: bool
    sampling_rate: int

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.model)

    def scan(self, source: Source) -> Iterator[ScanReport]:
        yield self.follow(source)

    def follow(
        self, source: Source, stop: Event | None = None, alert: OnIncident | None = None
    ) -> ScanReport:
        """Read until the input ends or `stop` is set, telling `alert` as each attack begins."""
        report = self._scanner.scan(
            source.path,
            flows=self.flows,
            sampling_rate=self.sampling_rate,
            on_incident=alert,
            stop=stop,
        )
        return replace(report, input=source.name)

    def unreadable(self, name: str, cause: Reason) -> ScanReport:
        return unreadable_report(name, cause)

    def is_live(self, path: str) -> bool:
        return is_pipe(path)

    def headline(self, report: ScanReport) -> str:
        return verdict(report)


def run(batch: Batch, job: DdosJob, html: Path | None) -> None:
    """Report on every input, and exit."""

    def watch(source: Source, stop: Event) -> ScanReport:
        return job.follow(source, stop, _alert_as_json if batch.json else _terminal().alert)

    pages = [partial(_page, html)] if html else []
    batch.run(job, lambda: _terminal().show, collectors=pages, watch=watch)


def _terminal() -> "Terminal":
    from vedette.cli.ddos.terminal import Terminal

    return Terminal()


def _page(path: Path) -> "Page":
    from vedette.cli.ddos.page import Page

    return Page(path)


def _alert_as_json(incident: Incident) -> None:
    """On standard error, since standard output has one line for each input."""
    typer.echo(json.dumps({"event": "incident", **vars(incident)}, default=vars), err=True)
