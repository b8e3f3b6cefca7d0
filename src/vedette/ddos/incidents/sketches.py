"""Summaries of a stream whose size does not grow with it."""

from collections import Counter

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array, changes, group, mix
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.results import Timeline
from vedette.ddos.traffic import SECOND

_SAMPLE_ROWS = 1024
_KEPT_HASHES = 1024
_KEPT_SOURCES = 128
_MAX_POINTS = 240
_KEPT_SECONDS = 4096
_WHOLE_STEPS = (1, 2, 10, 30, 60, 300, 1800, 3600, 21_600, 86_400, 864_000, 86_400_000)
_STEPS = (1000, 10_000, 100_000, *(seconds * SECOND for seconds in _WHOLE_STEPS))
"""Each divides the next, so that bins can be merged exactly."""


class Sample:
    """Rows drawn evenly from a stream, whatever the batches that it comes in."""

    def __init__(self) -> None:
        self.rows: Sorted | None = None
        self._lots = np.zeros(0, np.uint64)

    def add(self, rows: Sorted | None) -> None:
        """Let these rows take part in the draw."""
        if rows:
            lots = mix(rows.conversation, rows.traffic.time, rows.traffic.sequence)
            best = _smallest(lots, _SAMPLE_ROWS)
            drawn = Sorted.join([self.rows, rows[best]]) if self.rows else rows[best]
            lots = np.concatenate([self._lots, lots[best]])
            best = _smallest(lots, _SAMPLE_ROWS)
            self.rows, self._lots = drawn[best], lots[best]

    def scale(self) -> float:
        """About how many rows of the stream each drawn row stands for."""
        return 2**64 / int(self._lots.max()) if len(self._lots) == _SAMPLE_ROWS else 1.0


def _smallest(values: Array, count: int) -> Array:
    return np.argpartition(values, count)[:count] if len(values) > count else np.arange(len(values))


class Senders:
    """How many addresses sent packets, and which sent most."""

    def __init__(self) -> None:
        self._hashes = np.zeros(0, np.uint64)
        self._packets: Counter[int] = Counter()

    def add(self, sources: Addresses, packets: Array) -> None:
        """Count these rows."""
        keys = sources.keys()
        groups = group(keys)
        totals = groups.total(packets)
        top = _smallest(-totals, _KEPT_SOURCES)
        counts = dict(zip(sources[groups.first[top]].numbers(), totals[top].tolist(), strict=True))
        self._absorb(keys[groups.first[:_KEPT_HASHES]], Counter(counts))

    def merge(self, other: "Senders") -> None:
        """Count what another has counted."""
        self._absorb(other._hashes, other._packets)

    def _absorb(self, hashes: Array, packets: Counter[int]) -> None:
        hashes = np.sort(np.concatenate([self._hashes, hashes]))
        self._hashes = hashes[changes(hashes)][:_KEPT_HASHES]
        self._packets.update(packets)
        self._packets = Counter(dict(self._packets.most_common(_KEPT_SOURCES)))

    def count(self) -> int:
        """The number of addresses; beyond those kept, estimated from how close their hashes lie."""
        if len(self._hashes) < _KEPT_HASHES:
            return len(self._hashes)
        return max(_KEPT_HASHES, round((_KEPT_HASHES - 1) * 2**64 / int(self._hashes[-1])))

    def top(self, count: int) -> list[tuple[int, int]]:
        """The busiest addresses, with their packets."""
        ranked = sorted(self._packets.items(), key=lambda item: (-item[1], item[0]))
        return [(address, round(packets)) for address, packets in ranked[:count] if address]


class Rates:
    """Packets and bytes over time: in ever wider bins, and by the second for their peaks."""

    def __init__(self, finest_step: int) -> None:
        self._step = finest_step
        self._bins = self._seconds = (np.zeros(0, np.int64), np.zeros((2, 0)))

    def add(self, time: Array, amounts: Array) -> None:
        """Count rows; `amounts` is [2, rows], packets and bytes."""
        self._absorb(time, amounts, time, amounts)

    def merge(self, other: "Rates") -> None:
        """Count what another has counted."""
        self._step = max(self._step, other._step)
        self._absorb(*other._bins, *other._seconds)

    def _absorb(self, time: Array, amounts: Array, seconds: Array, by_second: Array) -> None:
        time = np.concatenate([self._bins[0], time])
        span = int(time.max() - time.min())
        self._step = next(s for s in _STEPS if s >= self._step and span < s * _MAX_POINTS)
        self._bins = _summed(time, np.hstack([self._bins[1], amounts]), self._step)
        seconds = np.concatenate([self._seconds[0], seconds])
        seconds, sums = _summed(seconds, np.hstack([self._seconds[1], by_second]), SECOND)
        if len(seconds) > _KEPT_SECONDS:
            kept = np.union1d(sums.argmax(axis=1), np.arange(len(seconds))[-_KEPT_SECONDS:])
            seconds, sums = seconds[kept], sums[:, kept]
        self._seconds = seconds, sums

    def peaks(self) -> tuple[float, float]:
        """The most packets, and the most bytes, in any one second."""
        packets, size = self._seconds[1].max(axis=1).tolist()
        return packets, size

    def timeline(self) -> Timeline:
        """The bins as rates, with empty ones filled in."""
        time, sums = self._bins
        places, step = (time - time[0]) // self._step, self._step / SECOND
        packets, size = (np.bincount(places, row) / step for row in sums)
        series = (tuple(values.round(2).tolist()) for values in (packets, size * 8))
        return Timeline(int(time[0]) / SECOND, step, *series)


def _summed(time: Array, amounts: Array, step: int) -> tuple[Array, Array]:
    bins = time // step
    order = np.argsort(bins, kind="stable")
    starts = np.flatnonzero(changes(bins[order]))
    return bins[order[starts]] * step, np.add.reduceat(amounts[:, order], starts, axis=1)
