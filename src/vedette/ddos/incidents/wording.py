"""An incident in words, the same in the terminal and on pages."""

from datetime import UTC, datetime

from vedette.core.report import Status
from vedette.core.text import counted
from vedette.ddos.incidents.vectors import spoken
from vedette.ddos.results import Incident, ScanReport

_PREFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (0, ""))
_SOURCES_SHOWN = 5
_LEAST_SHARE = 0.02


def rate(value: float, unit: str) -> str:
    """`1.25 Mbit/s` or `38 kpps`."""
    value = float(f"{value:.3g}")
    size, prefix = next(pair for pair in _PREFIXES if value >= pair[0])
    return f"{value / (size or 1):g} {prefix}{unit}"


def moment(seconds: float) -> str:
    """A time, in UTC."""
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def span(seconds: float) -> str:
    """A length of time, roughly."""
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def headline(incident: Incident) -> str:
    """`DNS amplification on 192.0.2.7`."""
    what = ("Low-rate " if incident.low_rate else "") + spoken(incident.vector)
    what = what[0].upper() + what[1:]
    return f"{what} on {incident.victim}" if incident.victim else f"{what}, victim not in the table"


def facts(incident: Incident) -> dict[str, str]:
    """Its figures by title, without those that the input cannot tell."""
    found = {}
    if incident.start is not None and incident.end is not None:
        lasts = incident.end - incident.start
        found["When"] = moment(incident.start) + (f", for {span(lasts)}" if lasts else "")
    for title, packets, bits in (
        ("Peak", incident.peak_packets_per_second, incident.peak_bits_per_second),
        ("Mean", incident.mean_packets_per_second, incident.mean_bits_per_second),
    ):
        if packets is not None and bits is not None:
            found[title] = f"{rate(packets, 'pps')}, {rate(bits, 'bit/s')}"
    found["Total"] = f"{incident.packets:,} packets, {rate(incident.bytes, 'B')}"
    parts = [f"{spoken(v)} {s:.0%}" for v, s in incident.vectors.items() if s >= _LEAST_SHARE]
    if len(parts) > 1:
        found["Vectors"] = ", ".join(parts)
    if incident.sources:
        top = (f"{s.address} ({s.packets:,})" for s in incident.top_sources[:_SOURCES_SHOWN])
        count = (
            f"about {incident.sources:,}" if incident.sources > 1024 else f"{incident.sources:,}"
        )
        found["Sources"] = f"{count}; most packets from {', '.join(top)}"
    return found


def verdict(report: ScanReport) -> str:
    """The word that stands for a report."""
    if report.status is not Status.OK and not report.details.incidents:
        return report.status.upper()
    return report.label.replace("_", " ")


def extent(report: ScanReport) -> str:
    """`pcap, 1,200 packets`; nothing for what could not be read."""
    kind, count = report.details.format, report.details.records
    return f"{kind}, {counted(count, 'packet' if 'pcap' in kind else 'row')}" if kind else ""


def remarks(report: ScanReport) -> list[str]:
    """The reasons that are not just an incident's headline."""
    vectors = {f"ddos.{incident.vector}" for incident in report.details.incidents}
    return [reason.message for reason in report.reasons if reason.code not in vectors]
