"""Find QR codes and judge where they lead. No function here opens a link or a connection.

The functions share one set of the shipped models. For other settings, make a `Scanner` or a
`Checker`. Names load on first use, so that `vedette.qr.judging` imports without native code.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from vedette.core.lazy import lazy_names

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from vedette.core.inputs import StrPath
    from vedette.core.limits import Limits
    from vedette.qr.checker import Checker
    from vedette.qr.judging.secrets import mask_secrets
    from vedette.qr.judging.signals import Signals
    from vedette.qr.judging.verdict import Label
    from vedette.qr.results import Code, Decoded, DecodeReport, Details, ScanReport
    from vedette.qr.scanner import Scanner

__all__ = [
    "Checker",
    "Code",
    "DecodeReport",
    "Decoded",
    "Details",
    "Label",
    "Limits",
    "ScanReport",
    "Scanner",
    "Signals",
    "check",
    "check_many",
    "decode",
    "mask_secrets",
    "scan",
    "scan_many",
]

_HOMES = {
    "Checker": ".checker",
    "Label": ".judging.verdict",
    "Limits": "vedette.core.limits",
    "Scanner": ".scanner",
    "Signals": ".judging.signals",
    "mask_secrets": ".judging.secrets",
    **dict.fromkeys(("Code", "DecodeReport", "Decoded", "Details", "ScanReport"), ".results"),
}
__getattr__ = lazy_names(__name__, _HOMES)


def scan(source: StrPath | bytes) -> ScanReport:
    """Find and judge every code in a file, given by its path or its content."""
    return _scanner().scan(source)


def scan_many(*paths: StrPath) -> Iterator[ScanReport]:
    """A report for each file, each file below a folder and each message of a mailbox."""
    return _scanner().scan_many(*paths)


def decode(source: StrPath | bytes) -> DecodeReport:
    """Find every code in a file, with no OCR and no judgement."""
    return _scanner().decode(source)


def check(
    payload: str, text: str | None = None, *, signals: Signals | Sequence[Signals] = ()
) -> ScanReport:
    """Judge a link or any other payload.

    `text` is what was written around it, and `signals` what the caller has looked up about it.
    """
    return _checker().check(payload, text or "", signals)


def check_many(payloads: Iterable[str]) -> Iterator[ScanReport]:
    """A report for each payload, in order; faster than one `check` after another."""
    return _checker().check_many(payloads)


@cache
def _scanner() -> Scanner:
    from vedette.qr.scanner import Scanner

    return Scanner()


@cache
def _checker() -> Checker:
    from vedette.qr.checker import shipped_checker

    return shipped_checker()
