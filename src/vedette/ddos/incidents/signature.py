"""What the packets of one vector have in common."""

from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import SERVICES, Family, are_bare
from vedette.ddos.traffic import ACK, LATER_FRAGMENT, RST, SYN, TCP, UDP, WHOLE, Traffic

HANDSHAKE_FLAGS = SYN | ACK | RST

_COVER = 0.9
_MAX_SOURCES, _MAX_PORTS = 8, 6
_NARROW_BYTES = 64
_SERVICE_SHARE, _STRAY_SHARE = 0.05, 0.01


@dataclass(frozen=True)
class Signature:
    """Conditions that a packet must all meet. An empty one is always met."""

    protocols: tuple[int, ...] = ()
    """Empty here means any but TCP, UDP and ICMP."""
    sources: tuple[int, ...] = ()
    source_ports: tuple[int, ...] = ()
    target_ports: tuple[int, ...] = ()
    spared_ports: tuple[int, ...] = ()
    """Target ports that it does not have, in rising order."""
    flags: int | None = None
    """Those of `HANDSHAKE_FLAGS` that are set."""
    icmp_types: tuple[int, ...] = ()
    sizes: tuple[int, int] | None = None
    fragments: bool = False
    unasked: bool = False
    """It belongs to no connection, which only a filter that tracks connections can tell."""
    unanswered: bool = False
    """The same, but the first packet of an honest conversation is like that too."""
    distinctive: bool = False
    """Honest traffic is unlikely to meet these, even traffic that was not seen."""

    def matches(self, traffic: Traffic) -> Array:
        """Which rows meet every condition but `unasked` and `unanswered`."""
        usual = np.isin(traffic.protocol, (TCP, UDP)) | traffic.are_icmp()
        met: Array = ~usual | bool(self.protocols)
        for values, column in (
            (self.protocols, traffic.protocol),
            (self.source_ports, traffic.source_port),
            (self.target_ports, traffic.target_port),
            (self.icmp_types, traffic.flags),
        ):
            if values:
                met &= np.isin(column, values)
        met &= ~np.isin(traffic.target_port, self.spared_ports)
        if self.sources:
            met &= np.array([n in self.sources for n in traffic.source.numbers()], bool)
        if self.flags is not None:
            met &= traffic.flags & HANDSHAKE_FLAGS == self.flags
        if self.sizes:
            met &= (traffic.size >= self.sizes[0]) & (traffic.size <= self.sizes[1])
        return met & (traffic.fragment != WHOLE) if self.fragments else met


def commonest(values: Array, packets: Array, limit: int) -> tuple[int, ...]:
    """The fewest values that nearly all packets have, or nothing if that takes over `limit`."""
    distinct, inverse = np.unique(values, return_inverse=True)
    counts = np.bincount(inverse, packets)
    order = np.argsort(-counts, kind="stable")[:limit]
    enough = np.flatnonzero(np.cumsum(counts[order]) >= _COVER * packets.sum())
    if not len(enough):
        return ()
    worthwhile = max(int(enough[0]) + 1, np.count_nonzero(counts[order] >= 0.02 * packets.sum()))
    return tuple(sorted(distinct[order[:worthwhile]].tolist()))


def size_range(traffic: Traffic) -> tuple[int, int]:
    """The sizes of all but the oddest packets."""
    low, high = np.quantile(
        traffic.size, [0.02, 0.98], weights=traffic.packets, method="inverted_cdf"
    )
    return int(low), int(np.ceil(high))


def signature_of(rows: Sorted) -> Signature:
    """The tightest simple description of rows that are all of one vector."""
    family = Family(int(rows.family[0]))
    headed = rows.traffic.fragment != LATER_FRAGMENT
    traffic = rows.traffic[headed] if headed.any() and family != Family.FRAGMENT else rows.traffic
    packets, sources = traffic.packets, _few_sources(traffic.source, traffic.packets)
    found = Signature(
        commonest(traffic.protocol, packets, 2 if family is Family.OTHER else 256),
        sources,
        distinctive=bool(sources),
    )
    if family is Family.FRAGMENT:
        return replace(found, fragments=True)
    if family is Family.REFLECTION:
        return _of_reflection(traffic)
    low, high = size_range(traffic)
    # A table's sizes are means, which may count padding or guess at headers.
    if high - low <= _NARROW_BYTES and family is not Family.REQUEST and not traffic.row.any():
        found = replace(found, sizes=(low, high))
    if family is Family.ICMP:
        return replace(found, icmp_types=commonest(traffic.flags, packets, 3))
    if found.protocols not in ((TCP,), (UDP,)):
        return found
    found = replace(found, target_ports=commonest(traffic.target_port, packets, _MAX_PORTS))
    if family is Family.REQUEST:
        return found if sources else replace(found, flags=SYN)
    found = replace(found, source_ports=commonest(traffic.source_port, packets, 3))
    if family is Family.UDP:
        return replace(found, unanswered=True)
    flags = commonest(traffic.flags & HANDSHAKE_FLAGS, packets, 1)
    found = replace(found, flags=flags[0] if flags else None)
    if family is not Family.SYN:
        return replace(found, unasked=True)
    bare = found.sizes is not None and bool(are_bare(traffic[traffic.size <= high]).all())
    return replace(found, distinctive=found.distinctive or bare)


def sparing(signature: Signature, attack: Traffic, honest: Traffic) -> Signature:
    """For a UDP flood on all ports: the same, without the ports of the victim's busy services."""
    if not signature.unanswered or signature.target_ports or signature.sources:
        return signature
    hurt = honest[signature.matches(honest)]
    honest_share, attack_share = (
        np.bincount(rows.target_port, rows.packets, 1 << 16) / max(rows.packets.sum(), 1)
        for rows in (hurt, attack)
    )
    ports = np.flatnonzero((honest_share >= _SERVICE_SHARE) & (attack_share < _STRAY_SHARE))
    return replace(signature, spared_ports=tuple(ports.tolist()))


def _few_sources(sources: Addresses, packets: Array) -> tuple[int, ...]:
    keys = sources.keys()
    chosen = np.isin(keys, np.array(commonest(keys, packets, _MAX_SOURCES), np.uint64))
    return tuple(sorted(set(sources[chosen].numbers()) - {0}))


def _of_reflection(traffic: Traffic) -> Signature:
    ports = commonest(traffic.source_port, traffic.packets, len(SERVICES))
    usual = max((SERVICES[port].usual_bytes for port in ports if port in SERVICES), default=0)
    low, _ = size_range(traffic)
    large = low > usual
    sizes = (usual + 1, 65535) if usual and large else None
    return Signature((UDP,), source_ports=ports, sizes=sizes, unasked=True, distinctive=large)
