"""Find the essays that are worth a conversation about machine writing."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from vedette.core.lazy import lazy_names

if TYPE_CHECKING:
    from collections.abc import Iterator

    from vedette.core.inputs import StrPath
    from vedette.core.limits import Limits
    from vedette.essay.results import Details, Passage, ScanReport
    from vedette.essay.scanner import Scanner

__all__ = ["Details", "Limits", "Passage", "ScanReport", "Scanner", "check", "scan", "scan_many"]

_HOMES = {
    "Limits": "vedette.core.limits",
    "Scanner": ".scanner",
    **dict.fromkeys(("Details", "Passage", "ScanReport"), ".results"),
}
__getattr__ = lazy_names(__name__, _HOMES)


def check(text: str) -> ScanReport:
    """Judge one essay, given as plain text or Markdown."""
    return _scanner().check(text)


def scan(source: StrPath | bytes, *, column: str | None = None) -> ScanReport:
    """Judge a file, given by its path or its content.

    For a folder, ZIP or table of several essays, `details.essays` holds the report on each.
    `column` names a table's column of essays. For another bundle or limits, make a `Scanner`.
    """
    return _scanner().scan(source, column=column)


def scan_many(*sources: StrPath | bytes, column: str | None = None) -> Iterator[ScanReport]:
    """A report for each essay in these files, folders, ZIPs and tables, in order."""
    return _scanner().scan_many(*sources, column=column)


@cache
def _scanner() -> Scanner:
    from vedette.essay.scanner import Scanner

    return Scanner()
