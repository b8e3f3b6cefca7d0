"""What a DDoS report holds. Times are seconds since 1970; sizes and rates count IP bytes."""

from dataclasses import dataclass

from vedette.core.report import Level, Reason, Report, Status

DETECTOR = "ddos"
MAX_SAMPLING_RATE = 1 << 24


@dataclass(frozen=True)
class Source:
    """An address that attack packets claim to come from."""

    address: str
    packets: int


@dataclass(frozen=True)
class Rule:
    """A suggested filter. Vedette never applies one."""

    action: str
    """`drop`, or `limit` where honest traffic could match."""
    nftables: str
    """A file for `nft -f`."""
    flowspec: str
    """BGP FlowSpec routes, in ExaBGP's spelling."""
    note: str
    """What it matches of the traffic that was seen."""


@dataclass(frozen=True)
class Timeline:
    """The attack's rates in successive steps."""

    start: float
    step_seconds: float
    packets_per_second: tuple[float, ...]
    bits_per_second: tuple[float, ...]


@dataclass(frozen=True)
class Incident:
    """One attack on one victim. What the input cannot tell is None."""

    victim: str | None
    vector: str
    vectors: dict[str, float]
    """Each vector's share of the packets, largest first."""
    score: float
    low_rate: bool
    """Too slow to harm most hosts, so it is for review and raises no alert."""
    start: float | None
    end: float | None
    detected_at: float | None
    packets: int
    bytes: int
    peak_packets_per_second: float | None
    mean_packets_per_second: float | None
    peak_bits_per_second: float | None
    mean_bits_per_second: float | None
    sources: int | None
    """How many; above 1,024 an estimate, within about 6%."""
    top_sources: tuple[Source, ...]
    evidence: tuple[str, ...]
    rule: Rule | None
    timeline: Timeline | None


@dataclass(frozen=True)
class Details:
    """The incidents of one input, in order of their start."""

    incidents: tuple[Incident, ...] = ()
    format: str | None = None
    records: int = 0
    """IP packets of a capture, or rows of a table."""
    flow_scores: tuple[float | None, ...] | None = None
    """On request, one for each row of a table: attack from 0.5, and None if it cannot be read."""


ScanReport = Report[Details]


def unreadable_report(name: str, cause: Reason) -> ScanReport:
    """The report on an input of which nothing could be examined."""
    status, level = Status.UNREADABLE, Level.INCONCLUSIVE
    return Report(DETECTOR, name, status, level, "UNKNOWN", None, (cause,), Details())
