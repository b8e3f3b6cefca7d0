"""Tells packets that belong to a conversation from those that nobody asked for or answers."""

from dataclasses import dataclass

import numpy as np

from vedette.ddos.arrays import Array, Columns, group, mix
from vedette.ddos.detection.families import REFLECTOR_PORTS, Family
from vedette.ddos.traffic import (
    ACK,
    ICMP,
    ICMPV6,
    LATER_FRAGMENT,
    RST,
    SECOND,
    SYN,
    TCP,
    UDP,
    WHOLE,
    Traffic,
)

GRACE = 400_000
"""Microseconds after the end of a window in which an answer still counts."""

_SLOT_BITS = 21
_LARGEST_STEP = 1 << 22
_NEVER = np.iinfo(np.int64).max
_ECHO_REQUESTS, _UNREACHABLE = (8, 128), (3, 1)
"""ICMP types, in versions 4 and 6."""
_FIRST_NEIGHBOUR_TYPE = 130


@dataclass(frozen=True)
class Sorted(Columns):
    """Traffic, with what its conversations say of each row."""

    traffic: Traffic
    family: Array
    conversation: Array
    fresh: Array
    """Its conversation began in this second."""
    familiar: Array
    """The target has talked to the source, on any port."""
    refused: Array
    """The target answers the source with resets or ICMP errors."""
    talk: Array
    """A host sends this by its own wish, and not as a reflex."""


class _History:
    """When each side of a key first did certain things. A key is forgotten as its slot is reused.

    The table's size is fixed, so spoofed sources cannot make it grow.
    """

    def __init__(self) -> None:
        self._keys = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._facts = np.zeros((1 << _SLOT_BITS) * 2, np.uint8)

    def update(
        self, keys: Array, sides: Array, time: Array, events: list[Array], lasting: Array
    ) -> tuple[Array, list[Array]]:
        """Each row's party, and for each event the time at which each party first caused it.

        A party is one side of a key, and `party ^ 1` the other side. The time is -1 for what
        earlier calls saw. Only `lasting` rows are remembered.
        """
        groups = group(keys)
        party, keys = groups.of_row * 2 + sides, keys[groups.first]
        slots = (keys >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        both_sides = self._facts.view(np.uint16)
        facts = (both_sides[slots] * (self._keys[slots] == keys)).view(np.uint8)
        firsts = []
        for bit, event in enumerate(events):
            first = np.where(facts >> bit & 1, -1, _NEVER)
            np.minimum.at(first, party[event], time[event])
            facts[party[event & lasting]] |= 1 << bit
            firsts.append(first)
        self._keys[slots], both_sides[slots] = keys, facts.view(np.uint16)
        return party, firsts


class Conversations:
    """Remembers who talked to whom, in fixed memory."""

    def __init__(self) -> None:
        self._by_ports, self._by_hosts = _History(), _History()

    def sort(self, traffic: Traffic, due: Array) -> Sorted:
        """Sort the rows that are `due` into families. The others only serve as their answers."""
        time, flags, protocol = traffic.time, traffic.flags, traffic.protocol
        second = time // SECOND * SECOND
        deadline = second + (SECOND + GRACE)
        tcp = (protocol == TCP) & (traffic.fragment != LATER_FRAGMENT)
        udp, icmp = protocol == UDP, traffic.are_icmp()
        unsettled = tcp & ~traffic.settled
        opening, reset = unsettled & (flags & SYN != 0), unsettled & (flags & RST != 0)
        talk, anything = ~(opening | reset | icmp), np.ones(len(time), bool)

        keys, sides = traffic.conversations()
        advancing = traffic.settled | _advancing(traffic, keys + sides, tcp & talk)
        own, (sent, talked, opened, advanced) = self._by_ports.update(
            keys, sides, time, [anything, talk, opening, advancing], due
        )
        source, target = traffic.source.keys(), traffic.target.keys()
        refusal = reset | _of_type(traffic, _UNREACHABLE)
        host, (host_sent, host_talked, host_refused) = self._by_hosts.update(
            mix(source + target), source > target, time, [anything, talk, refusal], due
        )
        other, other_host = own ^ 1, host ^ 1
        answered, met = sent[other] < deadline, host_sent[other_host] < deadline
        familiar = host_talked[other_host] < deadline
        followed_up = talked[own] < deadline
        invited = np.minimum(talked, opened)[other] < deadline
        connected = invited | (np.minimum(opened, advanced)[own] < deadline) | (reset & answered)

        local = (protocol == ICMPV6) & (flags >= _FIRST_NEIGHBOUR_TYPE)
        broadcast = udp & (traffic.target.low & 0xFF == 0xFF)
        broadcast &= traffic.target.are_ipv4() & traffic.source.are_near(traffic.target)
        cases = {
            Family.HONEST: ~traffic.target.are_hosts() | broadcast,
            Family.SYN: opening & (flags & ACK == 0) & ~followed_up,
            Family.SYN_ACK: opening & (flags & ACK != 0) & ~followed_up & ~invited,
            Family.ACK: unsettled & ~opening & ~connected & ~(reset & familiar),
            Family.REQUEST: traffic.request,
            Family.REFLECTION: udp & ~answered & REFLECTOR_PORTS[traffic.source_port],
            Family.FRAGMENT: (traffic.fragment != WHOLE) & ~tcp & ~answered & ~familiar,
            Family.UDP: udp & ~answered & (traffic.fragment != LATER_FRAGMENT),
            Family.ICMP: icmp & ~local & (_of_type(traffic, _ECHO_REQUESTS) | ~met),
            Family.OTHER: (protocol != TCP) & ~udp & ~icmp & ~familiar,
        }
        family = np.select(list(cases.values()), [np.uint8(f) for f in cases], np.uint8(0))
        refused = host_refused[other_host] < deadline
        return Sorted(traffic, family, keys, sent[own] >= second, familiar, refused, talk)[due]


def _of_type(traffic: Traffic, types: tuple[int, int]) -> Array:
    four = (traffic.protocol == ICMP) & (traffic.flags == types[0])
    matches: Array = four | (traffic.protocol == ICMPV6) & (traffic.flags == types[1])
    return matches


def _advancing(traffic: Traffic, directions: Array, candidates: Array) -> Array:
    """Which packets make a small step forward in TCP's numbers, as a flood's do not.

    This is how a connection is known where a capture holds one direction and no handshake.
    """
    rows = np.flatnonzero(candidates)
    groups = group(mix(directions[rows]))
    rows = rows[groups.order]
    step = np.diff(traffic.sequence[rows])
    forward = (step > 0) & (step < _LARGEST_STEP) & ~groups.opens[1:]
    steps, owners = rows[1:][forward], np.cumsum(groups.opens)[1:][forward]
    # Among thousands of random numbers a few are close by chance.
    sizes = np.bincount(groups.of_row)
    steady = np.bincount(owners, minlength=len(sizes) + 1)[owners] * 20 >= sizes[owners - 1]
    advancing = np.zeros(len(traffic), bool)
    advancing[steps[steady]] = True
    return advancing
