"""What `essay scan` does with each input."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from vedette.bulk.job import Illustrated, Job, Source
from vedette.cli.batch import Batch
from vedette.cli.batch.command import Show
from vedette.cli.essay.class_table import open_table
from vedette.core.archives import is_litter
from vedette.core.inputs import Input, walk
from vedette.core.limits import Limits
from vedette.core.report import Level, Reason
from vedette.essay import wording
from vedette.essay.reading.files import may_hold_several, split
from vedette.essay.results import DETECTOR, Details, ScanReport, unreadable_report

if TYPE_CHECKING:
    from vedette.cli.essay.page import Page
    from vedette.essay.scanner import Scanner


@dataclass(frozen=True)
class EssayJob(Job[Details]):
    """The essays of a ZIP or a table are shared among the workers."""

    detector = DETECTOR
    headlines = tuple(map(str.upper, wording.ORDER))
    # A damaged PDF can hang or crash its parser.
    always_isolated = True

    limits: Limits
    column: str | None
    with_text: bool = field(default=False, compare=False)
    lone_litter: frozenset[str] = field(default=frozenset(), compare=False)
    """Litter that is all that a path holds. It is reported on, so that no run ends in silence."""

    @cached_property
    def _scanner(self) -> "Scanner":
        # Workers are forked, and onnxruntime must load after that.
        from vedette.essay.scanner import Scanner

        return Scanner(self.model, limits=self.limits)

    @property
    def seconds(self) -> float:
        return self.limits.max_seconds

    def split(self, source: Source) -> Iterable[Source | Input]:
        if is_litter(source.name) and source.name not in self.lone_litter:
            return ()
        if source.path == "-" or may_hold_several(source.name):
            return split(source.read(self.limits.max_bytes), self.limits, self.column)
        return (source,)

    def scan(self, source: Source) -> Iterator[ScanReport | Illustrated[Details]]:
        item = source.read(self.limits.max_bytes)
        for examined in self._scanner.examine(item, column=self.column):
            shown = self.with_text and examined.report.level is not Level.CLEAR
            yield Illustrated(examined.report, (examined.text,)) if shown else examined.report

    def unreadable(self, name: str, cause: Reason) -> ScanReport:
        return unreadable_report(name, cause)

    def headline(self, report: ScanReport) -> str:
        return wording.verdict(report).upper()


def run(batch: Batch, job: EssayJob, *, csv: bool, html: Path | None) -> None:
    """Report on every essay, and exit."""
    pages = [partial(_page, html)] if html else []
    job = replace(job, lone_litter=frozenset(_lone_litter(batch.paths)))
    batch.run(job, _terminal, form=open_table if csv else None, collectors=pages)


def _lone_litter(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if all(isinstance(found, str) and is_litter(found) for found in walk([path])):
            yield from map(str, walk([path]))


def _terminal() -> AbstractContextManager[Show]:
    from vedette.cli.essay.terminal import terminal

    return terminal(in_full=False)


def _page(path: Path) -> "Page":
    from vedette.cli.essay.page import Page

    return Page(path)
