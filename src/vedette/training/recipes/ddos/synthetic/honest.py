"""Honest traffic that is easily taken for a flood, above all where only one direction is seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vedette.ddos.addresses import Addresses, Scope
from vedette.ddos.traffic import ACK, ICMP, PSH, RST, SECOND, SYN, TCP, UDP, Traffic
from vedette.training.recipes.ddos.synthetic.stage import Stage, answers, fragmented, packets
from vedette.training.recipes.ddos.synthetic.web import Visits, connections

Exchange = tuple[Traffic, Traffic]
"""What the host receives, and what it sends."""


def _hosts(stage: Stage, count: int, spread: float = 0.25) -> Addresses:
    """The one host or, with the chance `spread`, many of its network."""
    if not stage.chance(spread):
        return stage.victim[np.zeros(count, int)]
    hosts = stage.neighbours(stage.count(10, 2000), stage.one_of(Scope.SUBNET, Scope.SITE))
    return hosts[stage.draw(len(hosts), count)]


def busy_server(stage: Stage) -> Exchange:
    """Many visitors with a few connections each, some of whom give up."""
    requests = stage.count(1, 12)
    time = stage.times(stage.between(20, 8000), cost=3 * requests + 5)
    among = max(20, round(len(time) / stage.between(0.3, 5)))
    clients = stage.peers(among)[stage.random.integers(among, size=len(time))]
    kinds = stage.one_of(300, 300, 300, stage.count(1, 20))
    visits = Visits(
        time,
        clients,
        _hosts(stage, len(time)),
        requests if kinds > 20 else 1,
        kinds,
        stage.between(3e4, 1e6),
    )
    received, sent = connections(stage, visits)
    lost = received.source_port % 1000 < stage.between(1, 80)
    return received[~lost | (received.flags == SYN)], sent


def flash_crowd(stage: Stage) -> Exchange:
    """A quiet server that thousands of new visitors reach at once."""
    late = replace(stage, start=stage.start + SECOND)
    time = np.concatenate([stage.times(5), late.times(stage.between(500, 8000), cost=8)])
    return connections(stage, Visits(time, stage.strangers(len(time)), stage.victim))


def proxy(stage: Stage) -> Exchange:
    """A few load balancers or crawlers that pass on varied requests."""
    requests, among = stage.one_of(1, stage.count(5, 200), stage.count(5, 200)), stage.count(1, 30)
    rate = stage.between(40, min(130 * among**0.5, 1000) if requests == 1 else 5000)
    time = stage.times(rate / requests, cost=3 * requests + 5)
    clients = stage.peers(among, near=0.6)[stage.draw(among, len(time))]
    return connections(stage, Visits(time, clients, stage.victim, requests, stage.count(30, 500)))


def browsing(stage: Stage) -> Exchange:
    """A network's own connections to the world."""
    time = stage.times(stage.between(20, 3000), cost=14)
    servers = stage.strangers(stage.count(10, 3000))
    sent, received = connections(stage, Visits(time, _hosts(stage, len(time), 0.6), servers, 3))
    return received, sent


def bulk_transfer(stage: Stage) -> Exchange:
    """Downloads, uploads and speed tests that began before the capture."""
    streams = stage.one_of(stage.count(1, 16), stage.count(16, 600))
    time = stage.times(stage.between(max(300, 5 * streams), 90_000), cost=1.5)
    who = stage.draw(streams, len(time))
    ends = stage.peers(streams)[who % stage.one_of(1, streams)], _hosts(stage, streams)[who]
    ports: Sequence[Any] = stage.ports(streams)[who], stage.one_of(443, 443, 80, 445, 5201, 22)
    numbers, header = stage.numbers(streams)[who] + (time - time[0]), stage.one_of(20, 32)
    flags = np.where(stage.random.random(len(time)) < stage.between(0.01, 1), ACK | PSH, ACK)
    ports = ports[:: stage.one_of(1, -1)]
    data = packets(
        time, ends, TCP, ports, 1480 - header - 20, flags=flags, sequence=numbers, header=header
    )
    acks = answers(data[::2], 50, flags=ACK, sequence=data.sequence[::2], header=header)
    if stage.chance(0.5):
        return data, acks
    return replace(acks, source=acks.target, target=acks.source), replace(
        data, source=data.target, target=data.source
    )


def idle_connections(stage: Stage) -> Exchange:
    """Thousands of old connections, each with a packet now and then."""
    time = stage.times(stage.between(30, 250))
    among = stage.count(100, 20_000)
    who = stage.draw(among, len(time))
    payload = stage.sizes(len(time), 20, 300, stage.count(2, 100)) * (who % 3 > 0)
    ends, ports = (
        (stage.peers(among)[who], _hosts(stage, among)[who]),
        (stage.ports(among)[who], 5223),
    )
    flags = np.where(who % 20, np.where(payload, ACK | PSH, ACK), RST)
    heard = packets(
        time, ends, TCP, ports, payload, flags=flags, header=32, sequence=stage.numbers(among)[who]
    )
    return heard, answers(heard, 50, flags=ACK, header=32)


def stream(stage: Stage) -> Exchange:
    """Video, a tunnel or a UDP speed test: few senders, fast, and perhaps never answered."""
    streams, port = stage.count(1, 8), stage.one_of(0, 0, 0, 443, 1194, 3389, 3478, 4500)
    controlled, full = stage.chance(0.3), stage.chance(0.4)
    time = stage.times(stage.between(50, 90_000 if port or controlled or full else 3000))
    who = stage.draw(streams, len(time))
    sources = stage.peers(streams, near=0.5)[who % stage.one_of(1, streams)]
    ports: Sequence[Any] = (
        port or stage.ports(streams)[who],
        stage.ports(streams)[who % stage.one_of(1, streams)],
    )
    varied = stage.sizes(len(time), 60, 1400, stage.count(3, 500))
    size: Any = stage.one_of(172, stage.count(60, 1400), varied, varied, 8192)
    size = stage.one_of(1316, 1448, stage.count(1000, 1450)) if full else size
    protocol = UDP if stage.chance(0.85) else stage.one_of(47, 50)
    ports = ports[:: stage.one_of(1, -1)] if protocol == UDP else (0, 0)
    data = packets(time, (sources, stage.victim), protocol, ports, size)
    data = fragmented(data[::6]) if np.max(size) > 1450 else data
    if controlled:
        senders = sources[np.unique(who, return_index=True)[1]]
        control = connections(stage, Visits(np.full(len(senders), time[0]), senders, stage.victim))
        return Traffic.join([data, control[0]]), control[1]
    return data, answers(data[:: stage.count(2, 50)] if port else data[:0], 200, 40)


def media_server(stage: Stage) -> Exchange:
    """Calls, games or QUIC: many long conversations."""
    among, calls = stage.count(5, 1500), stage.chance(0.3)
    time = stage.times(among * (50 if calls else stage.between(5, 150)), cost=2)
    who = stage.random.integers(among, size=len(time))
    served = stage.ports(among)[who] if calls else stage.one_of(443, 443, 3478, 27015, 7777, 51820)
    ends, ports = (
        (stage.peers(among)[who], _hosts(stage, among)[who]),
        (stage.ports(among)[who], served),
    )
    size = (
        172 if calls else stage.sizes(len(time), 25, stage.count(120, 1350), stage.count(20, 800))
    )
    heard = packets(time, ends, UDP, ports[:: stage.one_of(1, 1, -1)], size)
    return heard, answers(heard, 300, size)


def name_server(stage: Stage) -> Exchange:
    """DNS or NTP queries from everywhere."""
    time, port = stage.times(stage.between(50, 20_000), cost=2), stage.one_of(53, 53, 123)
    among = stage.count(1, len(time))
    who, own = stage.draw(among, len(time)), stage.ports(len(time))
    ports = np.where(who % stage.one_of(2, 5, 50), own, port), port
    size = 48 if port == 123 else stage.sizes(len(time), 25, 90, stage.count(8, 60))
    asked = packets(time, (stage.peers(among)[who], stage.victim), UDP, ports, size)
    return asked, answers(asked, 200, size if port == 123 else size * 3)


def resolver(stage: Stage) -> Exchange:
    """Answers to a resolver's, a time client's or a monitor's own questions; a few are large."""
    port, top = stage.one_of((53, 10_000), (53, 500), (53, 500), (123, 100), (161, 2000))
    time = stage.times(stage.between(15, top), cost=2)
    among, count = stage.count(1, 2000), len(time)
    servers = stage.peers(among, near=0.8 if port == 161 else 0.2)[stage.draw(among, count)]
    asked = packets(time, (_hosts(stage, count), servers), UDP, (stage.ports(count), port), 48)
    large = stage.random.random(count) < stage.between(0.005, 0.25)
    size = np.where(large, stage.sizes(count, 600, 1700, 200), stage.sizes(count, 40, 350, 200))
    return fragmented(answers(asked, 20_000, 48 if port == 123 else size)), asked


def collector(stage: Stage) -> Exchange:
    """Logs, flow exports and metrics, which are never answered."""
    port = stage.one_of(514, 514, 2055, 6343, 8125, 162, int(stage.ports(1)[0]))
    among, unlisted = stage.count(1, 500), port not in (514, 2055, 6343, 8125, 162)
    time = stage.times(stage.between(50, 2500 if unlisted else 30_000))
    among = min(among, 30) if unlisted else among
    who = stage.draw(among, len(time))
    own = stage.ports(among)[who] if unlisted or stage.chance(0.8) else stage.ports(len(time))
    size = stage.sizes(len(time), 40, stage.one_of(300, 1400, 1700), stage.count(3, 500))
    heard = packets(time, (stage.peers(among, near=0.6)[who], stage.victim), UDP, (own, port), size)
    return fragmented(heard), heard[:0]


def peer_to_peer(stage: Stage) -> Exchange:
    """Strangers who look for a peer that may have left."""
    time = stage.times(stage.between(20, 120))
    ends = stage.strangers(len(time)), stage.victim
    ports, size = (stage.ports(len(time)), stage.ports(1)[0]), stage.sizes(len(time), 20, 320, 30)
    asked = packets(time, ends, UDP, ports, size)
    return asked, answers(asked[::3], 200, 100)


def discovery(stage: Stage) -> Exchange:
    """A local network's devices answer one search at once, or chatter."""
    port = stage.one_of(1900, 1900, 5353, 137, 3702, 47808, 10001, 5683, 161, 69, 427, 111)
    time = replace(stage, seconds=stage.one_of(1, 2, stage.seconds)).times(stage.between(15, 500))
    among = stage.count(1, 250)
    ends = stage.neighbours(among)[stage.draw(among, len(time))], stage.victim
    size = stage.sizes(len(time), 20, stage.one_of(100, 500, 1400), stage.count(1, 60))
    heard = packets(time, ends, UDP, (port, stage.one_of(port, stage.ports(1)[0])), size)
    return heard, heard[:0]


def pings(stage: Stage) -> Exchange:
    """Monitoring: probes that ping the host, or the answers to its own pings and traceroutes."""
    kind = stage.one_of(8, 8, 0, 11, 3)
    time = stage.times(stage.between(20, 170))
    among, size = stage.count(1, 500), stage.one_of(32, 56, 56, 64)
    ends = stage.peers(among)[stage.draw(among, len(time))], _hosts(stage, len(time))
    heard = packets(time, ends, ICMP, payload=size, flags=kind)
    return heard, answers(
        heard if kind in (0, 8) else heard[:0],
        -50 if kind == 0 else 50,
        size,
        protocol=ICMP,
        flags=8 - kind,
    )


def outage(stage: Stage) -> Exchange:
    """Clients that try again and again to reach a service that is down."""
    first = stage.times(stage.between(10, 80))
    who = np.tile(np.arange(len(first)), 3)
    time = first[who] + np.repeat([0, SECOND, 3 * SECOND], len(first))
    among = stage.count(1, len(first))
    ends = stage.peers(among)[who % among], stage.victim
    header = stage.random.choice([32, 40, 44], among)[who % among]
    asked = packets(time, ends, TCP, (stage.ports(len(first))[who], 443), flags=SYN, header=header)
    return asked, answers(asked if stage.chance(0.4) else asked[:0], 40, flags=RST | ACK)


def scan(stage: Stage) -> Exchange:
    """One host tries another's ports, or a network's hosts. That is no denial of service."""
    time, sweep = stage.times(stage.between(50, 2500)), stage.chance(0.4)
    count, raw = len(time), stage.chance(0.6)
    ends = stage.peers(1, near=0.5), _hosts(stage, count, spread=sweep)
    own = stage.ports(stage.count(1, 3)) if raw else stage.ports(count)
    ports = np.resize(own, count), 445 if sweep else stage.ports(count)
    if sweep and stage.chance(0.3):
        asked = packets(time, ends, ICMP, payload=8, flags=8)
        return asked, asked[:0]
    header = stage.one_of(20, 24, 24) if raw else 40
    asked = packets(time, ends, TCP, ports, flags=SYN, header=header, sequence=stage.numbers(count))
    return asked, answers(asked if stage.chance(0.6) else asked[:0], 40, flags=RST | ACK)


def background_noise(stage: Stage) -> Exchange:
    """What the world's scanners send to any network all day."""
    time = stage.times(stage.between(50, 1200))
    count, among = len(time), stage.count(50, 3000)
    hosts = stage.neighbours(
        count, Scope.SITE if count > 300 * stage.seconds else stage.one_of(Scope.SITE, Scope.SUBNET)
    )
    ends = stage.strangers(among)[stage.draw(among, count)], hosts
    ports = stage.ports(count), stage.ports(500)[stage.draw(500, count)]
    header, kind = stage.random.choice([20, 20, 24, 40], count), stage.random.random(count)
    tcp = packets(
        time, ends, TCP, ports, flags=np.where(kind < 0.03, SYN | ACK, SYN), header=header
    )
    udp = packets(time, ends, UDP, ports, stage.sizes(count, 4, 400, 60))
    return Traffic.join([tcp[kind < 0.88], udp[kind >= 0.88]]), tcp[:0]


HONEST: dict[str, Callable[[Stage], Exchange]] = {
    act.__name__: act
    for act in (
        *(busy_server, flash_crowd, proxy, browsing, bulk_transfer, idle_connections, stream),
        *(media_server, name_server, resolver, collector, peer_to_peer, discovery, pings),
        *(outage, scan, background_noise),
    )
}
