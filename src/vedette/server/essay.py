"""The essay detector's routes, as a worker runs them."""

from __future__ import annotations

from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field

from vedette import essay
from vedette.core.inputs import Input
from vedette.core.report import Level
from vedette.essay import marking, wording
from vedette.server.settings import Scanning
from vedette.server.shown import Shown, shown_report

_MOST_COLUMN_CHARACTERS = 2000


class EssayScan(BaseModel):
    """How to read the file."""

    column: str | None = Field(
        None,
        max_length=_MOST_COLUMN_CHARACTERS,
        description="A table's column of essays, by its title or number.",
    )


class EssayCheck(BaseModel):
    """One essay."""

    model_config = ConfigDict(extra="forbid", strict=True)

    text: str = Field(description="Plain text or Markdown.")


def load_scanner(scanning: Scanning) -> essay.Scanner:
    """A scanner within the server's limits."""
    return essay.Scanner(scanning.models.get("essay"), limits=scanning.limits)


def scan(scanner: essay.Scanner, item: Input, asked: EssayScan) -> essay.ScanReport:
    """Judge a file. The essays of a ZIP or a table are in `details.essays`."""
    return scanner.scan(item, column=asked.column)


def check(scanner: essay.Scanner, item: Input, asked: EssayCheck) -> essay.ScanReport:
    """Judge a text."""
    return scanner.check(asked.text, item.name)


def show_scan(scanner: essay.Scanner, item: Input, asked: EssayScan) -> Shown:
    """The same for the web page, which also gets each essay's marked text."""
    from vedette.essay.conclusion import of_class

    found = list(scanner.examine(item, column=asked.column))
    if len(found) == 1:
        return _shown(found[0].report, found[0].text)
    whole = of_class(item.name, [examined.report for examined in found])
    found.sort(key=lambda examined: wording.ORDER.index(wording.verdict(examined.report)))
    essays = [_shown(examined.report, examined.text) for examined in found]
    return _shown(whole, "") | {"essays": essays}


def show_check(scanner: essay.Scanner, item: Input, asked: EssayCheck) -> Shown:
    """Judge a text for the web page."""
    return _shown(check(scanner, item, asked), asked.text)


def _shown(report: essay.ScanReport, text: str) -> Shown:
    return shown_report(replace(report, details=essay.Details())) | {
        "verdict": wording.verdict(report),
        "extent": wording.extent(report) if text else "",
        "advice": wording.ADVICE if report.level is Level.REVIEW else None,
        "runs": list(marking.runs(text, report.details)) if report.details.format else [],
    }
