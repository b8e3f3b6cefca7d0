"""Reports as the web page gets them, without a character that acts instead of showing."""

from typing import Any

from vedette.core.report import Report
from vedette.core.text import printable

Shown = dict[str, Any]


def shown_report(report: Report[Any]) -> Shown:
    """The report's JSON values, with every string made fit to show."""
    shown: Shown = _shown(report.to_dict())
    return shown


def shown_text(text: str) -> str:
    """With direction marks and invisible characters spelt out. Line breaks stay."""
    return printable(text, keep_lines=True)


def _shown(value: Any) -> Any:
    match value:
        case str():
            return shown_text(value)
        case list():
            return [_shown(item) for item in value]
        case dict():
            return {key: _shown(item) for key, item in value.items()}
    return value
