"""Runs `ddos scan`: one input in this process, and many on every core."""

import json as jsonlib
import math
import signal
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Event

import typer

from vedette.bulk.pool import Failure, run_isolated, usable_cores
from vedette.cli.progress import Progress
from vedette.core.bundle import open_bundle
from vedette.core.inputs import Input, walk
from vedette.core.report import exit_code
from vedette.ddos.examination import OnIncident
from vedette.ddos.incidents.wording import verdict
from vedette.ddos.results import DETECTOR, Incident, ScanReport, unreadable_report
from vedette.ddos.scanner import Scanner


@dataclass(frozen=True)
class Job:
    """The work on one input."""

    model: Path | None
    flows: bool
    sampling_rate: int

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.model)

    def __call__(
        self, item: Input, alert: OnIncident | None = None, stop: Event | None = None
    ) -> ScanReport:
        """Captures can be larger than memory, so an input without content is read by its name."""
        return self._scanner.scan(
            item if item.content else item.name,
            flows=self.flows,
            sampling_rate=self.sampling_rate,
            on_incident=alert,
            stop=stop,
        )


def run(
    job: Job, paths: Sequence[str], *, json: bool, html: Path | None, workers: int | None
) -> int:
    """Report on every input, and return the exit code."""
    open_bundle(DETECTOR, job.model)
    inputs = [Input(found, b"") if isinstance(found, str) else found for found in walk(paths)]
    show, alert = _writers(json=json)
    words, outcomes = Counter[str](), set()
    with ExitStack() as stack:
        page = None
        if html:
            from vedette.cli.ddos.page import Page

            page = stack.enter_context(Page(html))
        progress = stack.enter_context(Progress(len(inputs)))
        reports = stack.enter_context(closing(_reports(job, inputs, alert, workers)))
        for report in progress.around(progress.counted(reports)):
            show(report)
            words[verdict(report)] += 1
            outcomes.add((report.status, report.level))
            if page:
                page.add(report)
    if len(inputs) > 1:
        counts = ", ".join(f"{count:,} {word}" for word, count in sorted(words.items()))
        typer.echo(f"{len(inputs):,} inputs: {counts}", err=True)
    return exit_code(outcomes)


def _writers(*, json: bool) -> tuple[Callable[[ScanReport], object], OnIncident]:
    if json:
        return lambda report: typer.echo(report.to_json()), _alert_as_json
    from vedette.cli.ddos.terminal import Terminal

    terminal = Terminal()
    return terminal.show, terminal.alert


def _alert_as_json(incident: Incident) -> None:
    """On standard error, since standard output has one line for each input."""
    typer.echo(jsonlib.dumps({"event": "incident", **vars(incident)}, default=vars), err=True)


def _reports(
    job: Job, inputs: list[Input], alert: OnIncident, workers: int | None
) -> Generator[ScanReport, None, None]:
    if len(inputs) == 1 or any(map(_is_live, inputs)):
        for item in inputs:
            if _is_live(item):
                with _stop_on_interrupt() as stop:
                    yield job(item, alert, stop)
            else:
                yield job(item)
        return
    with closing(
        run_isolated(job, inputs, workers=workers or usable_cores(), seconds=math.inf)
    ) as results:
        for result in results:
            yield (
                unreadable_report(result.name, result.cause)
                if isinstance(result, Failure)
                else result
            )


def _is_live(item: Input) -> bool:
    return item.name == "-" or (not item.content and Path(item.name).is_fifo())


@contextmanager
def _stop_on_interrupt() -> Iterator[Event]:
    """Ctrl-C is how a live capture ends, so the first one still gets its report."""
    stop = Event()

    def interrupted(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    earlier = {
        number: signal.signal(number, interrupted) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
