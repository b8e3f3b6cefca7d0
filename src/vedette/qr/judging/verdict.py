"""The answer for one payload."""

from dataclasses import dataclass
from enum import StrEnum

from vedette.core.report import Level, Reason

WARNING_FROM = 0.5
BLOCK_FROM = 0.8


class Label(StrEnum):
    """The QR detector's words, from the mildest."""

    NO_CODE = "NO_CODE"
    SAFE = "SAFE"
    UNVERIFIED = "UNVERIFIED"
    WARNING = "WARNING"
    BLOCK = "BLOCK"


SEVERITY = {label: rank for rank, label in enumerate(Label)}
LEVELS = {
    Label.NO_CODE: Level.CLEAR,
    Label.SAFE: Level.CLEAR,
    Label.UNVERIFIED: Level.INCONCLUSIVE,
    Label.WARNING: Level.REVIEW,
    Label.BLOCK: Level.ALERT,
}


@dataclass(frozen=True)
class Verdict:
    """What a payload does, and whether to trust it. Only `payload` can hold a secret."""

    payload: str
    kind: str
    """link, text, wifi, contact, event, place, phone, sms, mail, payment, otp, device_link, app,
    script or data."""
    summary: str
    host: str | None
    """The ASCII host that a browser would open; for other payloads, that of their worst link."""
    domain: str | None
    """The registrable domain to show: that of the link that decided, past any redirector."""
    label: Label
    score: float
    reasons: tuple[Reason, ...]
    shares: dict[str, float] | None
    """For WARNING and BLOCK, the parts of the score, summing to 1, that come from the `link`, the
    `words`, the `picture` and `reputation`."""
