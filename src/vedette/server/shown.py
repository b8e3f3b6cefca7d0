"""Reports as the web page gets them: no secret in them, and no character that acts."""

from typing import Any

from vedette.core.report import Report
from vedette.qr.judging.secrets import mask_secrets

Shown = dict[str, Any]


def shown_report(report: Report[Any]) -> Shown:
    """The report's JSON values, with every string made fit to show."""
    shown: Shown = _shown(report.to_dict())
    return shown


def shown_text(text: str) -> str:
    """Without secrets, and with direction marks and invisible characters spelt out."""
    masked = mask_secrets(text)
    if masked.isprintable():
        return masked
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in masked)


def _shown(value: Any) -> Any:
    match value:
        case str():
            return shown_text(value)
        case list():
            return [_shown(item) for item in value]
        case dict():
            return {key: _shown(item) for key, item in value.items()}
    return value
