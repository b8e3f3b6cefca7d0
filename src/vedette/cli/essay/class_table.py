"""The class table: one row for each essay, for a spreadsheet."""

import csv
import io
import sys
from collections.abc import Callable

from vedette.cli.text import cell
from vedette.essay.results import ScanReport

_COLUMNS = (
    *("input", "status", "label", "score", "words", "passage_words"),
    *("false_alarm_rate", "false_alarm_upper", "reasons"),
)


def open_table() -> Callable[[ScanReport], object]:
    """Write the header to standard output, and give what writes a row."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="", errors="backslashreplace")
    table = csv.writer(sys.stdout)
    table.writerow(_COLUMNS)
    return lambda report: table.writerow(map(cell, _row(report)))


def _row(report: ScanReport) -> tuple[str, ...]:
    details, judged = report.details, report.score is not None
    return (
        report.input,
        report.status,
        report.label,
        f"{report.score:.4f}" if judged else "",
        str(details.words) if details.format else "",
        str(details.passage_words) if judged else "",
        f"{details.false_alarms.rate:.4f}" if details.false_alarms else "",
        f"{details.false_alarms.upper:.4f}" if details.false_alarms else "",
        " ".join(reason.message for reason in report.reasons),
    )
