"""Mixes attacks into honest traffic, and shows the mixture as operators would record it.

In a scene, `row` holds an attack packet's `least_rate`, and 0 for an honest packet.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos.addresses import Addresses, parse
from vedette.ddos.arrays import Array, group, mix
from vedette.ddos.reading.records import Records, as_traffic
from vedette.ddos.traffic import LATER_FRAGMENT, SECOND, TCP, Traffic
from vedette.training.recipes.ddos.material import Capture
from vedette.training.recipes.ddos.synthetic.floods import FLOODS, Flood, carpet
from vedette.training.recipes.ddos.synthetic.honest import HONEST, Exchange
from vedette.training.recipes.ddos.synthetic.stage import EPOCH, Stage, in_order, random_hosts

_FLOOD_WEIGHTS = {
    "syn_flood": 4,
    "udp_flood": 6,
    "udp_amplification": 2,
    "ack_flood": 2,
    "http_flood": 3,
}
_FLOOD_NAMES = [name for name in FLOODS for _ in range(_FLOOD_WEIGHTS.get(name, 1))]
_HONEST_NAMES = [*HONEST, "stream", "proxy", "busy_server"]
_LEAST_REAL_RATE = 100
_LONGEST_PAUSE = 2 * SECOND


@dataclass(frozen=True)
class Scene:
    """Batches as a reader would give them."""

    name: str
    batches: list[Traffic | None]
    sampling_rate: int


@dataclass(frozen=True)
class Recordings:
    """Real traffic: each honest capture, and each attack with its victim."""

    honest: list[Traffic]
    attacks: list[tuple[Traffic, Addresses]]

    @classmethod
    def of(cls, captures: Sequence[Capture]) -> "Recordings":
        """Low-rate attacks are left out, since no one second of them is a flood."""
        attacks = [
            (c.traffic(), parse([c.victim])) for c in captures if c.attack and not c.low_rate
        ]
        honest = [capture.traffic() for capture in captures if not capture.attack]
        return cls([t for t in honest if t], [pair for pair in attacks if pair[0]])


def moved(traffic: Traffic, old: Addresses, new: Addresses) -> Traffic:
    """The same traffic, with one host at another address."""

    def swap(column: Addresses) -> Addresses:
        same = column.keys() == old.keys()[0]
        return Addresses(np.where(same, new.high, column.high), np.where(same, new.low, column.low))

    return replace(traffic, source=swap(traffic.source), target=swap(traffic.target))


def retimed(traffic: Traffic, start: int, speed: float = 1) -> Traffic:
    """From `start` on, faster or slower, and without long pauses."""
    gaps = np.diff(traffic.time, prepend=traffic.time[0]).clip(0, _LONGEST_PAUSE)
    return replace(traffic, time=start + (np.cumsum(gaps) / speed).astype(np.int64))


def busiest(traffic: Traffic) -> Addresses:
    """The host that receives most."""
    targets = group(traffic.target.keys())
    counts = targets.total(traffic.target.are_hosts())
    return traffic.target[targets.first[[counts.argmax()]]]


def _real_flood(stage: Stage, recordings: Recordings) -> Flood:
    traffic, victim = stage.one_of(*recordings.attacks)
    traffic = moved(retimed(traffic, stage.start, stage.between(0.02, 3)), victim, stage.victim)
    talks = mix(traffic.conversations()[0]) >> np.uint64(40)
    traffic = traffic[talks % np.uint64(stage.count(1, 10)) == 0]
    traffic = traffic[traffic.time < stage.start + 2 * stage.seconds * SECOND]
    inbound = traffic.target.keys() == stage.victim.keys()[0]
    return Flood(traffic[inbound], traffic[~inbound], _LEAST_REAL_RATE)


def _real_exchange(stage: Stage, recordings: Recordings) -> Exchange:
    traffic = stage.one_of(*recordings.honest)
    traffic = moved(
        retimed(traffic, stage.start, stage.between(1, 3)), busiest(traffic), stage.victim
    )
    traffic = traffic[traffic.time < stage.start + 60 * SECOND]
    outbound = traffic.source.keys() == stage.victim.keys()[0]
    return traffic[~outbound], traffic[outbound]


def scene(seed: Sequence[int], recordings: Recordings) -> Scene:
    """Honest acts at one host, and in half of the scenes a flood."""
    random = np.random.default_rng(seed)
    victim = random_hosts(random, 1, ipv4=random.random() < 0.85)
    stage = Stage(random, victim, EPOCH + int(random.integers(SECOND)), random.uniform(1.5, 9))
    stage = replace(stage, most=stage.one_of(8000, 15_000, 40_000))
    attacked = stage.chance(0.5)
    names = [
        stage.one_of(*_HONEST_NAMES)
        for _ in range(stage.one_of(0, 1) if attacked else stage.one_of(1, 1, 2))
    ]
    exchanges = [HONEST[name](stage) for name in names]
    if recordings.honest and stage.chance(0.5):
        exchanges.append(_real_exchange(stage, recordings))
    if attacked:
        name = "real" if recordings.attacks and stage.chance(0.12) else stage.one_of(*_FLOOD_NAMES)
        later = replace(
            stage, start=stage.start + int(stage.one_of(0, random.uniform(0, 3)) * SECOND)
        )
        flood = _real_flood(later, recordings) if name == "real" else FLOODS[name](later)
        if flood.attack and name != "http_flood" and stage.chance(0.15):
            flood, name = carpet(stage, flood), f"{name} carpet"
        marked = replace(flood.attack, row=np.full(len(flood.attack), round(flood.least_rate)))
        exchanges.append((marked, flood.replies))
        names.insert(0, name)
    two_way = stage.chance(0.45)
    traffic = in_order([part for pair in exchanges for part in pair[: 1 + two_way]])
    return _recorded(stage, traffic, " ".join([*names, "two-way" if two_way else "inbound"]))


def _recorded(stage: Stage, traffic: Traffic, name: str) -> Scene:
    if stage.chance(0.1) and traffic:
        # A capture begins in the middle of things.
        traffic = traffic[traffic.time > traffic.time[0] + stage.random.uniform(0, SECOND)]
    rate = stage.count(4, 300) if stage.chance(0.2) else 1
    if rate > 1:
        traffic = traffic[stage.random.random(len(traffic)) < 1 / rate]
        traffic = replace(traffic, packets=traffic.packets * rate)
    if traffic and stage.chance(0.7 if rate > 1 else 0.2):
        return Scene(f"{name} records", list(_paused(as_traffic(as_records(traffic), rate))), rate)
    return Scene(name, [traffic], rate)


def _paused(batches: Iterator[Traffic]) -> Iterator[Traffic | None]:
    return (part for batch in batches for part in (batch, None))


def as_records(traffic: Traffic) -> Records:
    """What a NetFlow exporter would make of packets that are in order of time."""
    headed = traffic.fragment != LATER_FRAGMENT
    ports = traffic.source_port * headed, traffic.target_port * headed
    flows = group(mix(traffic.source.keys(), traffic.target.keys(), *ports, traffic.protocol))
    starts, first = np.flatnonzero(flows.opens), traffic[flows.first]
    count: Array = flows.total(traffic.packets)
    flags = np.bitwise_or.reduceat(traffic.flags[flows.order], starts)
    return Records(
        first.time,
        np.maximum.reduceat(traffic.time[flows.order], starts) - first.time,
        first.source,
        first.target,
        ports[0][flows.first],
        ports[1][flows.first],
        first.protocol,
        count,
        flows.total(traffic.size * traffic.packets) / count,
        np.where(first.protocol == TCP, flags, first.flags).astype(int),
        first.row,
    )
