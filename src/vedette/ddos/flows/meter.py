"""Cuts a stream of packets into two-way flows, in bounded memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array, Columns, changes, find, group
from vedette.ddos.flows import measures
from vedette.ddos.flows.measures import Packets, Totals
from vedette.ddos.traffic import ACK, SECOND, SYN, TCP, Traffic

TIMEOUT = 120 * SECOND
"""A flow ends this long after its first packet."""
MAX_HELD_PACKETS = 800_000
_BATCH_PACKETS = 400_000
_CHUNK_PACKETS = 1 << 16
_SMALL_FLOW = 16
"""An open flow with more packets is reduced to its totals and a few landmarks."""


@dataclass(frozen=True)
class Ends(Columns):
    """Who sent a packet to whom."""

    source: Addresses
    target: Addresses
    source_port: Array
    target_port: Array
    protocol: Array
    row: Array


@dataclass(frozen=True)
class Measured:
    """Finished flows."""

    first: Ends
    start: Array
    columns: dict[str, Array]
    """Each of `MEASURES`."""


@dataclass(frozen=True)
class _Held(Columns):
    key: Array
    ends: Ends
    packets: Packets


class Meter:
    """`ended_early` counts the flows that were closed because too many were open."""

    def __init__(self) -> None:
        self.ended_early = 0
        self._keys, self._totals = np.zeros(0, np.uint64), measures.no_totals()

    def measure(self, stream: Iterable[Traffic | None]) -> Iterator[Measured]:
        """The flows, roughly in order of their end."""
        held: list[_Held] = []
        fresh = 0
        for traffic in filter(None, stream):
            held.append(_hold(traffic))
            fresh += len(traffic)
            if fresh >= _BATCH_PACKETS:
                yield from self._settle(held, int(traffic.time[-1]))
                fresh = 0
        if held:
            yield from self._settle(held, None)

    def _settle(self, held: list[_Held], now: int | None) -> Iterator[Measured]:
        """Yield what has finished by `now`, and leave the rest in `held`."""
        rows = _Held.join(held)
        held.clear()
        if not rows:
            return
        by_time = np.argsort(rows.packets.time, kind="stable")
        order = by_time[group(rows.key[by_time]).order]
        opens = _flow_starts(rows.key[order], rows.packets[order])
        first, sizes = np.flatnonzero(opens), np.diff(np.flatnonzero(opens), append=len(order))
        time, key = rows.packets.time, rows.key[order[first]]
        start, end = time[order[first]], time[order[first + sizes - 1]]
        done = self._finished(key, start, end, sizes, now)
        reduced = ~done & ((sizes > _SMALL_FLOW) | (find(key, self._keys) >= 0))
        kept, carried = [rows[order[np.repeat(~done & ~reduced, sizes)]]], []
        for flows in _chunks(np.flatnonzero(done)[np.argsort(start[done], kind="stable")], sizes):
            part, begins = _gather(rows, order, first[flows], sizes[flows])
            totals, _ = self._add_up(part, begins)
            yield Measured(part.ends[begins], start[flows], measures.columns(totals))
        for flows in _chunks(np.flatnonzero(reduced), sizes):
            part, begins = _gather(rows, order, first[flows], sizes[flows])
            totals, packets = self._add_up(part, begins)
            kept.append(replace(part, packets=packets)[measures.landmarks(packets, begins)])
            carried.append(totals)
        self._keys, self._totals = key[reduced], Totals.join([measures.no_totals(), *carried])
        held.extend(kept)

    def _finished(
        self, key: Array, start: Array, end: Array, sizes: Array, now: int | None
    ) -> Array:
        if now is None:
            return np.ones(len(key), bool)
        done: Array = np.append(key[1:] == key[:-1], False) | (np.abs(now - start) > TIMEOUT)
        newest = np.flatnonzero(~done)[np.argsort(-end[~done], kind="stable")]
        surplus = newest[np.cumsum(np.minimum(sizes[newest], _SMALL_FLOW)) > MAX_HELD_PACKETS]
        done[surplus] = True
        self.ended_early += len(surplus)
        return done

    def _add_up(self, part: _Held, begins: Array) -> tuple[Totals, Packets]:
        totals, packets = measures.add_up(part.packets, begins)
        resumed = np.flatnonzero(part.packets.counted[begins])
        totals.absorb(resumed, self._totals[find(part.key[begins][resumed], self._keys)])
        return totals, packets


def _hold(traffic: Traffic) -> _Held:
    key, side = traffic.conversations()
    tcp, no = traffic.protocol == TCP, np.zeros(len(traffic), bool)
    window = np.where(tcp, traffic.window.astype(np.int32), -1)
    ports = traffic.source_port, traffic.target_port
    return _Held(
        key,
        Ends(traffic.source, traffic.target, *ports, traffic.protocol, traffic.row),
        Packets(
            traffic.time, side, traffic.flags * tcp, traffic.payload, traffic.header, window, no, no
        ),
    )


def _flow_starts(key: Array, packets: Packets) -> Array:
    """Along packets in order of key and time: a new key, a new handshake, or the timeout."""
    opens = changes(key)
    opening = (packets.flags & (SYN | ACK) == SYN) & ~packets.counted
    opens[1:] |= opening[1:] & (packets.flags[:-1] & SYN == 0)
    # On this clock every start is more than a timeout after the packet before it.
    gaps = np.diff(packets.time, prepend=0)
    clock = np.cumsum(np.where(opens, TIMEOUT + 1, np.minimum(gaps, TIMEOUT + 1)))
    opens |= gaps > TIMEOUT
    frontier = np.flatnonzero(opens)
    while len(frontier):
        frontier = np.searchsorted(clock, clock[frontier] + TIMEOUT, "right")
        frontier = frontier[frontier < len(key)]
        frontier = frontier[~opens[frontier]]
        opens[frontier] = True
    return opens


def _chunks(flows: Array, sizes: Array) -> list[Array]:
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes[flows]) // _CHUNK_PACKETS)) + 1
    return np.split(flows, cuts) if len(flows) else []


def _gather(rows: _Held, order: Array, first: Array, sizes: Array) -> tuple[_Held, Array]:
    """The packets of some flows, and where each flow begins among them."""
    begins = np.cumsum(sizes) - sizes
    return rows[order[np.repeat(first - begins, sizes) + np.arange(sizes.sum())]], begins
