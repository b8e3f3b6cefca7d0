"""Why an incident is one, in sentences."""

from collections.abc import Iterator

import numpy as np

from vedette.ddos.arrays import Array
from vedette.ddos.detection import judge
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import SERVICES, Family
from vedette.ddos.detection.watch import Basis
from vedette.ddos.incidents.signature import commonest, size_range
from vedette.ddos.traffic import LATER_FRAGMENT, TCP, UDP, WHOLE, Traffic

_LEAST_SHARE = 0.05
_MANY_SOURCES = 100
_PACKETS = {
    Family.REFLECTION: "answers from {services} that the victim did not ask for",
    Family.SYN: "SYNs whose senders never complete the handshake",
    Family.SYN_ACK: "SYN-ACKs for connections that the victim did not open",
    Family.ACK: "TCP segments that belong to no connection",
    Family.UDP: "UDP datagrams that the victim neither asked for nor answers",
    Family.ICMP: "ICMP echo requests, or ICMP that answers nothing the victim sent",
    Family.FRAGMENT: "IP fragments from hosts that the victim does not talk to",
    Family.OTHER: "of IP protocols that the victim does not use with their senders",
    Family.REQUEST: "web requests, repeated far faster than a visitor's",
}
_FLOWS = {
    Family.REFLECTION: "UDP flows from {services}",
    Family.SYN: "TCP flows that carry no data",
    Family.UDP: "UDP flows",
    Family.REQUEST: "TCP flows that carry requests",
}


def evidence(sample: Sorted, sources: int, score: float, bases: Array) -> tuple[str, ...]:
    """What a sample of the attack's rows shows; `bases` counts all its rows by `Basis`."""
    basis = Basis(int(bases.argmax()))
    found = {
        Basis.WINDOWS: f"The window model scores it {score:.2f}.",
        Basis.TRICKLE: "It is too slow for a flood, but goes on steadily.",
        Basis.FLOW_MODEL: f"The flow model calls {int(bases[basis]):,} rows an attack.",
    }[basis]
    if basis is Basis.WINDOWS and score == judge.OVERWHELMING_SCORE:
        found = "It far outnumbers the victim's real traffic, which overrules the window model."
    kinds = _kinds(sample, _FLOWS if basis is Basis.FLOW_MODEL else _PACKETS)
    return (*kinds, *_shape(sample.traffic), *_parties(sample.traffic, sources), found)


def _kinds(sample: Sorted, wording: dict[Family, str]) -> Iterator[str]:
    shares = np.bincount(sample.family, sample.traffic.packets) / sample.traffic.packets.sum()
    for family in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares >= _LEAST_SHARE)]:
        rows = sample.traffic[sample.family == family]
        ports = commonest(rows.source_port, rows.packets, len(SERVICES))
        names = " and ".join(f"{SERVICES[p].name} (port {p})" for p in ports if p in SERVICES)
        what = wording.get(Family(family), "other flows").format(services=names)
        yield f"{shares[family]:.0%} of the packets are {what}."


def _shape(traffic: Traffic) -> Iterator[str]:
    low, high = size_range(traffic)
    sizes = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    ported = traffic[np.isin(traffic.protocol, (TCP, UDP)) & (traffic.fragment != LATER_FRAGMENT)]
    ports = commonest(ported.target_port, ported.packets, 3)
    where = f", to port{'s' * (len(ports) > 1)} {', '.join(map(str, ports))}"
    if not any(ports):
        where = ", to many ports" if ported.target_port.any() and not ports else ""
    yield f"They are {sizes} bytes long{where}."
    fragments = np.average(traffic.fragment != WHOLE, weights=traffic.packets)
    if _LEAST_SHARE <= fragments < 1:
        yield f"{fragments:.0%} of them are IP fragments."


def _parties(traffic: Traffic, sources: int) -> Iterator[str]:
    hosts = len(np.unique(traffic.target.keys()))
    if hosts > 1:
        yield f"They are spread over at least {hosts:,} hosts: carpet bombing."
    once = len(np.unique(traffic.source.keys())) > 0.9 * traffic.packets.sum()
    answers = np.isin(traffic.source_port, list(SERVICES)).mean() > 0.5
    if sources >= _MANY_SOURCES and once and not answers:
        yield "Hardly any source repeats, so blocking them one by one would not help."
