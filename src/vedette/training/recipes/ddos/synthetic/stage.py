"""The addresses, times and packets that synthetic traffic is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from vedette.ddos.addresses import IPV4, Addresses, Scope
from vedette.ddos.arrays import Array
from vedette.ddos.traffic import (
    FIRST_FRAGMENT,
    ICMP,
    ICMPV6,
    LATER_FRAGMENT,
    SECOND,
    TCP,
    WHOLE,
    Traffic,
    make_traffic,
)

T = TypeVar("T")

EPOCH = 1_700_000_000 * SECOND
_MTU = 1500
_ICMPV6_TYPES = {8: 128, 0: 129, 3: 1, 11: 3}


@dataclass(frozen=True)
class Stage:
    """Where and when one act takes place. At high rates an act ends after `most` packets."""

    random: np.random.Generator
    victim: Addresses
    start: int
    seconds: float
    most: int = 30_000

    @property
    def ipv4(self) -> bool:
        """Whether the victim's address is."""
        return bool(self.victim.are_ipv4()[0])

    def between(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return float(np.exp(self.random.uniform(np.log(low), np.log(max(low, high)))))

    def count(self, low: float, high: float) -> int:
        """The same, as a whole number."""
        return round(self.between(low, high))

    def chance(self, share: float) -> bool:
        """True so often."""
        return bool(self.random.random() < share)

    def one_of(self, *choices: T) -> T:
        """Any of them."""
        return choices[self.random.integers(len(choices))]

    def times(self, rate: float, cost: float = 1) -> Array:
        """Events at this rate: steady, rising or in pulses. Each will make `cost` packets."""
        count = max(1, round(min(rate * self.seconds, self.most / cost)))
        time = np.sort(self.random.random(count))
        shape = self.one_of("steady", "steady", "steady", "rising", "pulsed")
        time = (np.sqrt(time) if shape == "rising" else time) * count / rate
        if shape == "pulsed":
            time += time // self.random.uniform(0.3, 2) * self.random.uniform(0.3, 2)
        return self.start + (time * SECOND).astype(np.int64)

    def strangers(self, count: int) -> Addresses:
        """Addresses from all over, of the victim's IP version."""
        return random_hosts(self.random, count, ipv4=self.ipv4)

    def neighbours(self, count: int, scope: Scope = Scope.SUBNET) -> Addresses:
        """Addresses from the victim's subnet or site."""
        first = self.victim.within(scope)
        host = self.random.integers(1, 255, count, np.uint64)
        subnet = self.random.integers(0, 256 if scope is Scope.SITE else 1, count, np.uint64)
        if self.ipv4:
            return Addresses(np.zeros(count, np.uint64), first.low + (subnet << 8) + host)
        return Addresses(first.high + subnet, host)

    def peers(self, count: int, near: float = 0.25) -> Addresses:
        """Strangers or, with the chance `near`, hosts of the victim's site."""
        return self.neighbours(count, Scope.SITE) if self.chance(near) else self.strangers(count)

    def draw(self, among: int, count: int) -> Array:
        """Row numbers, evenly or with favourites."""
        return (self.random.random(count) ** self.one_of(1, 1, 2) * among).astype(np.intp)

    def ports(self, count: int) -> Array:
        """Ports as clients choose them."""
        return self.random.integers(1024, 1 << 16, count)

    def sizes(self, count: int, low: int, high: int, kinds: int) -> Array:
        """Sizes in this range, of at most so many kinds."""
        return self.random.integers(low, high + 1, kinds)[self.draw(kinds, count)]

    def numbers(self, count: int) -> Array:
        """Random sequence numbers."""
        return self.random.integers(0, 1 << 32, count)


def random_hosts(random: np.random.Generator, count: int, *, ipv4: bool) -> Addresses:
    """Unicast addresses."""
    if ipv4:
        subnet = random.integers(1 << 16, 224 << 16, count, np.uint64)
        low = IPV4 + (subnet << 8) + random.integers(1, 255, count, np.uint64)
        return Addresses(np.zeros(count, np.uint64), low)
    high = random.integers(0x2000 << 48, 0x2C00 << 48, count, np.uint64)
    return Addresses(high, random.integers(1, 1 << 62, count, np.uint64))


def packets(
    time: Array,
    ends: Sequence[Addresses],
    protocol: Any,
    ports: Sequence[Any] = (0, 0),
    payload: Any = 0,
    **columns: Any,
) -> Traffic:
    """Packets from the first end to the second. A single address or value serves for all."""
    source, target = (a if len(a) == len(time) else a[np.zeros(len(time), int)] for a in ends)
    ipv4 = bool(ends[1].are_ipv4()[0])
    if np.isscalar(protocol) and protocol == ICMP and not ipv4:
        protocol, columns["flags"] = ICMPV6, _ICMPV6_TYPES[columns["flags"]]
    header = columns.pop("header", np.where(protocol == TCP, 20, 8))
    size = (20 if ipv4 else 40) + header + payload
    given = {"source_port": ports[0], "target_port": ports[1], "payload": payload, "size": size}
    return make_traffic(
        source, target, time=time, protocol=protocol, header=header, **given, **columns
    )


def answers(asked: Traffic, delay: Any, payload: Any = 0, **columns: Any) -> Traffic:
    """A packet back for each; of the same protocol, unless `protocol` says otherwise."""
    if not asked:
        return asked
    protocol = columns.pop("protocol", int(asked.protocol[0]))
    ports = (0, 0) if protocol == ICMP else (asked.target_port, asked.source_port)
    return packets(
        asked.time + delay, (asked.target, asked.source), protocol, ports, payload, **columns
    )


def fragmented(traffic: Traffic) -> Traffic:
    """Packets over the usual limit, in pieces. `sequence` identifies a datagram."""
    ip = traffic.size - traffic.header - traffic.payload
    room = (_MTU - ip - 8 * (ip == 40)) // 8 * 8
    body = traffic.size - ip
    pieces = np.where(traffic.size > _MTU, np.ceil(body / room), 1).astype(np.intp)
    owner = np.repeat(np.arange(len(traffic)), pieces)
    place = np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]
    split, whole = pieces[owner] > 1, traffic[owner]
    own = np.where(split, np.minimum(room[owner], body[owner] - place * room[owner]), body[owner])
    header = whole.header * (place == 0)
    return replace(
        whole,
        time=whole.time + place,
        fragment=np.where(place, LATER_FRAGMENT, np.where(split, FIRST_FRAGMENT, WHOLE)).astype(
            "u1"
        ),
        size=(ip[owner] + 8 * (split & (ip[owner] == 40)) + own).astype(np.float32),
        header=header,
        payload=(own - header).astype(np.int32),
        sequence=np.where(split, owner, whole.sequence).astype(np.uint32),
    )


def in_order(parts: Sequence[Traffic]) -> Traffic:
    """All their packets, by time."""
    joined = Traffic.join(parts)
    return joined[np.argsort(joined.time, kind="stable")]
