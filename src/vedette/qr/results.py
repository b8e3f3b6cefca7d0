"""What the QR detector's reports hold, and how a file's report follows from its codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from vedette.core.report import Level, Reason, Report, Status
from vedette.qr.judging.verdict import LEVELS, SEVERITY, Label, Verdict
from vedette.qr.reading.found import Corners

DETECTOR = "qr"


@dataclass(frozen=True)
class Decoded:
    """A code as it was found."""

    payload: str
    place: str
    """The way to it, such as "mail.eml > invoice.pdf > page 2"."""
    corners: Corners
    """Four points, from the code's own top left: pixels in a picture, points on a PDF page."""


@dataclass(frozen=True)
class Code(Verdict):
    """A judged code. One that was typed rather than found has no place or corners."""

    text: str = ""
    """The words around it."""
    place: str | None = None
    corners: Corners | None = None


C_co = TypeVar("C_co", Code, Decoded, covariant=True)


@dataclass(frozen=True)
class Details(Generic[C_co]):
    """The codes of one input, in reading order."""

    codes: tuple[C_co, ...]
    sha256: str | None = None
    """Of the file, where there is one and it could be read."""


ScanReport = Report[Details[Code]]
DecodeReport = Report[Details[Decoded]]

_NO_CODE = Reason("qr.no_code", "No QR code was found.")
_NOT_JUDGED = Reason("qr.not_judged", "The codes were decoded, not judged.")


def scan_report(
    name: str, codes: Sequence[Code], gaps: Sequence[Reason] = (), sha256: str | None = None
) -> ScanReport:
    """An input takes its worst code's label and reasons, and is never clear if it has gaps."""
    worst = max(codes, key=lambda code: (SEVERITY[code.label], code.score), default=None)
    label = worst.label if worst else Label.NO_CODE
    reasons = worst.reasons if worst else (_NO_CODE,)
    if gaps and LEVELS[label] is Level.CLEAR:
        label, reasons = Label.UNVERIFIED, ()
    status = Status.INCOMPLETE if gaps else Status.OK
    score, details = worst.score if worst else None, Details(tuple(codes), sha256)
    return Report(DETECTOR, name, status, LEVELS[label], label, score, (*reasons, *gaps), details)


def decode_report(
    name: str, codes: Sequence[Decoded], gaps: Sequence[Reason], sha256: str | None
) -> DecodeReport:
    """Codes that nobody judged are not clear either."""
    label = Label.UNVERIFIED if codes or gaps else Label.NO_CODE
    status = Status.INCOMPLETE if gaps else Status.OK
    reasons = tuple(gaps) or ((_NOT_JUDGED,) if codes else (_NO_CODE,))
    details = Details(tuple(codes), sha256)
    return Report(DETECTOR, name, status, LEVELS[label], label, None, reasons, details)


def unreadable_report(name: str, cause: Reason, sha256: str | None = None) -> Report[Details[C_co]]:
    """Nothing of the input could be examined."""
    label = Label.UNVERIFIED
    details: Details[C_co] = Details((), sha256)
    return Report(DETECTOR, name, Status.UNREADABLE, LEVELS[label], label, None, (cause,), details)
