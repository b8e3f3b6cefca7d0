"""From a file or a text to the report on each essay in it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vedette.core.archives import is_litter
from vedette.core.errors import InputError
from vedette.core.inputs import Input, StrPath, read_file, walk
from vedette.core.limits import DEFAULT_LIMITS, Limits
from vedette.core.report import Reason
from vedette.essay.conclusion import conclude, of_class
from vedette.essay.model import EssayModel
from vedette.essay.reading import files
from vedette.essay.reading.document import Document, check_length
from vedette.essay.results import ScanReport, unreadable_report

Source = StrPath | bytes | Input


@dataclass(frozen=True)
class Examined:
    """A report, with the text that its offsets point into."""

    report: ScanReport
    text: str = ""


class Scanner:
    """Holds a bundle's model. A bad input gives a report, not an error."""

    def __init__(
        self, model: StrPath | None = None, *, limits: Limits = DEFAULT_LIMITS, threads: int = 1
    ) -> None:
        self._model = EssayModel.load(None if model is None else Path(model), threads)
        self._limits = limits

    def check(self, text: str, name: str = "text") -> ScanReport:
        """Judge one essay, given as plain text or Markdown."""
        return self._judge(name, Document(text))

    def scan(self, source: Source, *, column: str | None = None) -> ScanReport:
        """One report for a path or bytes. Those of several essays are in `details.essays`."""
        return combined(source, list(self.scan_many(source, column=column)))

    def scan_many(self, *sources: Source, column: str | None = None) -> Iterator[ScanReport]:
        """A report for each essay in these files, folders, ZIPs and tables, in order."""
        return (examined.report for examined in self.examine(*sources, column=column))

    def examine(self, *sources: Source, column: str | None = None) -> Iterator[Examined]:
        """As `scan_many`, with the text of each essay."""
        for source in sources:
            for item in self._files(source):
                yield from map(self._examine, files.split(item, self._limits, column))

    def _examine(self, essay: Input) -> Examined:
        try:
            document = files.read(essay, self._limits)
        except InputError as error:
            return Examined(unreadable_report(essay.name, Reason(error.code, error.message)))
        report = self._judge(essay.name, document)
        return Examined(report, document.text if report.details.format else "")

    def _judge(self, name: str, document: Document) -> ScanReport:
        try:
            check_length(len(document.text))
        except InputError as error:
            return unreadable_report(name, Reason(error.code, error.message))
        if not document.text.strip():
            return unreadable_report(name, next(iter(document.gaps), _empty(document)))
        return conclude(name, document, self._model)

    def _files(self, source: Source) -> Iterator[Input]:
        if isinstance(source, Input):
            yield source
        elif isinstance(source, str | os.PathLike):
            for found in class_files(source):
                yield read_file(found, self._limits.max_bytes) if isinstance(found, str) else found
        else:
            yield Input("-", bytes(source))


def _empty(document: Document) -> Reason:
    if document.format == "text":
        return Reason("input.empty", "It is empty.")
    return Reason("input.empty", "The document is empty, or holds only pictures.")


def class_files(path: StrPath) -> Iterator[str | Input]:
    """As `walk`, without the files that systems and office programs leave in a folder."""
    name, empty = os.fspath(path), True
    for found in walk([name]):
        if isinstance(found, Input) or not is_litter(found.removeprefix(name)):
            empty = False
            yield found
    if empty:
        yield Input(name, InputError("input.empty", "The folder holds no files."))


def combined(source: Source, reports: list[ScanReport]) -> ScanReport:
    """The one report that stands for all the essays of a source."""
    if len(reports) == 1:
        return reports[0]
    if isinstance(source, Input):
        return of_class(source.name, reports)
    return of_class(os.fspath(source) if isinstance(source, str | os.PathLike) else "-", reports)
