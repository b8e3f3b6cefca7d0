"""A flood of each vector, with its sources, rate, sizes and ports drawn afresh."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vedette.ddos.addresses import Addresses, Scope
from vedette.ddos.arrays import Array
from vedette.ddos.detection.families import SERVICES
from vedette.ddos.traffic import (
    ACK,
    CWR,
    ECE,
    FIN,
    ICMP,
    LATER_FRAGMENT,
    PSH,
    RST,
    SYN,
    TCP,
    UDP,
    URG,
    Traffic,
)
from vedette.training.recipes.ddos.synthetic.stage import Stage, answers, fragmented, packets
from vedette.training.recipes.ddos.synthetic.web import Visits, connections

_TOP_RATE = 300_000
_ANSWER_BYTES = {
    53: (900, 4096),
    111: (300, 1400),
    123: (440, 440),
    161: (500, 3000),
    389: (1200, 3600),
    1900: (230, 400),
    11211: (1000, 1400),
}
_OTHER_PORTS = [port for port in SERVICES if port not in _ANSWER_BYTES]


@dataclass(frozen=True)
class Flood:
    """An attack's packets, and the victim's answers."""

    attack: Traffic
    replies: Traffic
    least_rate: float
    """Below so many packets a second, such traffic could as well be honest."""


def _rate(stage: Stage, least: float) -> float:
    return stage.between(1.3 * least, stage.one_of(10 * least, _TOP_RATE))


def _senders(stage: Stage, count: int) -> tuple[Addresses, Array]:
    """Each packet's source, and its number: forged anew each time, a botnet, or very few."""
    among = stage.one_of(count, count, stage.count(10, 5000), stage.count(1, 4))
    who = np.arange(count) if among == count else stage.draw(among, count)
    return stage.peers(among, near=0.4 if among < 5 else 0.1)[who], who


def _ports(stage: Stage, who: Array, *usual: int) -> tuple[Any, Any]:
    own, fresh = stage.ports(int(who.max()) + 1)[who], stage.ports(len(who))
    source = stage.one_of(fresh, fresh, fresh, own, fresh % 500 + 524, fresh[0])
    return source, stage.one_of(stage.ports(len(who)), fresh[-1], *usual)


def _refusals(stage: Stage, attack: Traffic) -> Traffic:
    """A victim that is still up, and in the capture, says that the port is closed."""
    some = attack[:: stage.count(1, 300)] if stage.chance(0.4) else attack[:0]
    if some and some.protocol[0] == TCP:
        return answers(some[some.flags & RST == 0], 30, flags=RST | ACK)
    return answers(some, 30, 60, protocol=ICMP, flags=3)


def _flood(stage: Stage, attack: Traffic, least: float) -> Flood:
    return Flood(attack, _refusals(stage, attack), least)


def reflection(stage: Stage, port: int | None = None) -> Flood:
    """Answers from a UDP service; from a less known one without `port`."""
    port = port or stage.one_of(*_OTHER_PORTS)
    low, high = _ANSWER_BYTES.get(port, (40, 1400))
    usual, near = SERVICES[port].usual_bytes, stage.chance(0.1)
    if usual and stage.chance(0.15):
        low, high = 40, usual + 200
    # Small answers of an everyday service, and a local network's chatter, need more to stand out.
    least = 3000 if low < usual else 1000 if near else 15 if port in _ANSWER_BYTES else 40
    time = stage.times(_rate(stage, least), cost=1 + high // 1500)
    among = stage.count(200 if low < usual else 1, 2 * len(time))
    who = stage.draw(among, len(time))
    sources = stage.peers(among, near=near)[who]
    size = stage.sizes(among, low, high, stage.count(1, 200))[who]
    ports = stage.one_of(
        stage.ports(len(time)), stage.ports(among)[who], 80, 443, stage.ports(1)[0]
    )
    attack = fragmented(packets(time, (sources, stage.victim), UDP, (port, ports), size))
    return _flood(stage, attack, least)


def syn(stage: Stage) -> Flood:
    """Openings that are never completed."""
    header = stage.one_of(20, 20, 20, 24, 32, 40)
    least = 50 if header == 20 else 400
    time = stage.times(_rate(stage, least))
    sources, who = _senders(stage, len(time))
    ports = _ports(stage, who, 80, 443, 22, 25565)
    if who.max() < 5:
        # From one port to many is a port scan.
        ports = stage.ports(len(time)), ports[1]
        least = least if header == 20 or np.isscalar(ports[1]) else 5000
    attack = packets(
        time,
        (sources, stage.victim),
        TCP,
        ports,
        stage.one_of(0, 0, 0, 0, 0, stage.count(20, 1000)),
        header=header,
        flags=stage.one_of(SYN, SYN, SYN, SYN | ECE | CWR),
        sequence=stage.numbers(len(time)),
        window=stage.one_of(512, 0, 8192, 65535, stage.ports(len(time)), stage.ports(1)[0]),
    )
    if stage.chance(0.3):
        return Flood(
            attack, answers(attack[:: stage.count(1, 10)], 30, flags=SYN | ACK, header=24), least
        )
    return _flood(stage, attack, least)


def synack(stage: Stage) -> Flood:
    """Servers that answer openings forged in the victim's name."""
    time = stage.times(_rate(stage, 60))
    among = stage.count(10, 2 * len(time))
    who = stage.draw(among, len(time))
    served = stage.random.choice(stage.one_of([80], [443], [80, 443], [22, 80, 443, 179]), among)
    ports = served[who], stage.one_of(stage.ports(len(time)), stage.ports(among)[who], 80)
    header = stage.random.choice([20, 24, 24, 32, 40], among)[who]
    ends, numbers = (stage.strangers(among)[who], stage.victim), stage.numbers(len(time))
    return _flood(
        stage, packets(time, ends, TCP, ports, header=header, flags=SYN | ACK, sequence=numbers), 60
    )


def segments(stage: Stage, flags: int | None = None) -> Flood:
    """TCP segments of no connection."""
    flags = flags or stage.one_of(ACK, ACK, ACK, ACK | PSH, ACK | FIN, FIN, FIN | PSH | URG)
    time = stage.times(_rate(stage, 400))
    sources, who = _senders(stage, len(time))
    payload = 0 if flags & RST else stage.one_of(0, 0, stage.count(20, 1400))
    ports, numbers = _ports(stage, who, 80, 443, 22), stage.numbers(len(time))
    attack = packets(
        time, (sources, stage.victim), TCP, ports, payload, flags=flags, sequence=numbers
    )
    return _flood(stage, attack, 400)


def udp(stage: Stage) -> Flood:
    """Datagrams that nobody asked for."""
    count = stage.most
    sources, who = _senders(stage, count)
    ports = _ports(stage, who, 80, 80, 53, 443, 27015)
    size = stage.one_of(0, stage.count(1, 1400), stage.count(200, 1400), 512, 1024, 1400, None)
    streams = len(np.unique(who * 65536 + ports[0])) if np.isscalar(ports[1]) else count
    crafted = size == 0 or (np.isscalar(ports[1]) and ports[1] == 80)
    # A few steady streams are how video, games and tunnels look, up to a point.
    least = 100 if crafted else 200 if streams > count / 4 else min(8000, 4000 + streams * 100)
    if streams <= 8 and not crafted and (size or 0) >= 1000:
        # At any rate, this could not be told from a transfer.
        ports, least = (stage.ports(count), ports[1]), 200
    if np.isscalar(ports[1]) and ports[1] in (53, 443):
        size, least = size or 512, max(least, 1000)
    time = stage.times(_rate(stage, least))
    payload = (
        stage.sizes(count, stage.count(1, 400), 1400, stage.count(3, 1000))
        if size is None
        else size
    )
    attack = packets(np.resize(time, count), (sources, stage.victim), UDP, ports, payload)
    return _flood(stage, attack[: len(time)], least)


def icmp(stage: Stage) -> Flood:
    """Echo requests, or replies and errors that answer nothing."""
    size = stage.one_of(0, 32, 56, stage.count(100, 1400), 1400)
    least = 100 if size == 0 or size > 500 else 300
    time = stage.times(_rate(stage, least))
    kind, ends = stage.one_of(8, 8, 8, 0, 3), (_senders(stage, len(time))[0], stage.victim)
    attack = packets(time, ends, ICMP, payload=size, flags=kind)
    replied = attack if kind == 8 and stage.chance(0.4) else attack[:0]
    return Flood(attack, answers(replied, 30, size, protocol=ICMP, flags=0), least)


def fragments(stage: Stage) -> Flood:
    """Datagrams in pieces, whose first may be missing."""
    size = stage.count(2000, 30_000)
    pieces = size // 1480 + 1
    count = stage.most // pieces
    sources, who = _senders(stage, count)
    least = 4000 if who.max() < 5 else 100
    time = stage.times(_rate(stage, least) / pieces, cost=pieces)[:count]
    ends = sources[: len(time)], stage.victim
    attack = fragmented(packets(time, ends, UDP, _ports(stage, who[: len(time)], 80), size))
    if stage.chance(0.4):
        attack = attack[attack.fragment == LATER_FRAGMENT]
        attack = replace(
            attack, source_port=attack.source_port * 0, target_port=attack.target_port * 0
        )
    return Flood(attack, attack[:0], least)


def other_protocols(stage: Stage) -> Flood:
    """GRE, ESP or protocol numbers at random, from many sources."""
    time = stage.times(_rate(stage, 150))
    among = stage.count(40, 2 * len(time))
    protocol = stage.one_of(47, 50, stage.random.integers(60, 255, len(time)))
    ends = stage.strangers(among)[stage.draw(among, len(time))], stage.victim
    attack = packets(time, ends, protocol, payload=stage.count(1, 1400), header=0)
    return Flood(attack, attack[:0], 150)


def http(stage: Stage) -> Flood:
    """Few clients that ask far faster than a visitor."""
    bots, varied = stage.one_of(1, stage.count(2, 10), stage.count(10, 200)), stage.chance(0.3)
    requests = 1 if varied else stage.one_of(1, 1, stage.count(2, 50))
    least = max(250 if varied else 80, bots * (40 if varied else 10))
    time = stage.times(stage.between(1.3 * least, 20 * least) / requests, cost=3 * requests + 5)
    clients = stage.peers(bots)[stage.draw(bots, len(time))]
    kinds = 200 if varied else stage.count(1, 3)
    return Flood(
        *connections(stage, Visits(time, clients, stage.victim, requests, kinds, 1000)), least
    )


def carpet(stage: Stage, flood: Flood) -> Flood:
    """The same flood, spread over the victim's subnet or site."""
    hosts = stage.neighbours(
        stage.count(30, 5000), stage.one_of(Scope.SUBNET, Scope.SUBNET, Scope.SITE)
    )
    attack = replace(flood.attack, target=hosts[stage.draw(len(hosts), len(flood.attack))])
    opening = attack.protocol[0] == TCP and attack.flags[0] & (SYN | ACK) == SYN
    return Flood(attack, attack[:0], max(3 * flood.least_rate, 2000 if opening else 150))


FLOODS: dict[str, Callable[[Stage], Flood]] = {
    **{SERVICES[port].vector: partial(reflection, port=port) for port in _ANSWER_BYTES},
    "udp_amplification": reflection,
    "syn_flood": syn,
    "synack_reflection": synack,
    "ack_flood": segments,
    "rst_flood": partial(segments, flags=RST),
    "udp_flood": udp,
    "icmp_flood": icmp,
    "fragment_flood": fragments,
    "ip_flood": other_protocols,
    "http_flood": http,
}
