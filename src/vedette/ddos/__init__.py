"""Find DDoS attacks in packet captures and flow records. Nothing here sends a packet."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from vedette.core.lazy import lazy_names

if TYPE_CHECKING:
    from collections.abc import Iterator

    from vedette.core.inputs import StrPath
    from vedette.ddos.results import Details, Incident, ScanReport
    from vedette.ddos.scanner import Scanner

__all__ = ["Details", "Incident", "ScanReport", "Scanner", "scan", "scan_many"]

_HOMES = {"Scanner": ".scanner", **dict.fromkeys(("Details", "Incident", "ScanReport"), ".results")}
__getattr__ = lazy_names(__name__, _HOMES)


def scan(source: StrPath | bytes, *, flows: bool = False, sampling_rate: int = 1) -> ScanReport:
    """Find the incidents in a capture or a flow table, given by its path or its content.

    `flows` adds a score for each row of a table. `sampling_rate` is N where the input counts one
    packet in N. For another bundle, or alerts as they happen, make a `Scanner`.
    """
    return _scanner().scan(source, flows=flows, sampling_rate=sampling_rate)


def scan_many(*paths: StrPath, flows: bool = False, sampling_rate: int = 1) -> Iterator[ScanReport]:
    """A report for each file, and each file below a folder."""
    return _scanner().scan_many(*paths, flows=flows, sampling_rate=sampling_rate)


@cache
def _scanner() -> Scanner:
    from vedette.ddos.scanner import Scanner

    return Scanner()
