"""Adds up the rows of one attack on one target, and describes it."""

import numpy as np

from vedette.ddos.addresses import Addresses, Scope, covering_prefix, spell
from vedette.ddos.arrays import Array
from vedette.ddos.detection.watch import Basis, Hits
from vedette.ddos.incidents.evidence import evidence
from vedette.ddos.incidents.rules import suggest
from vedette.ddos.incidents.signature import commonest
from vedette.ddos.incidents.sketches import Rates, Sample, Senders
from vedette.ddos.incidents.vectors import VECTORS, shares, vector_numbers
from vedette.ddos.results import Incident, Source
from vedette.ddos.traffic import SECOND

_TOP_SOURCES = 10
_STRAY_SHARE = 0.02
_MANY_REFLECTORS, _RETURNING, _FIRST_CLIENT_PORT = 20, 0.9, 49152
_LOW_RATE_PACKETS = 10


class Tally:
    """One incident in the making. `resolution` is the input's, in microseconds; None if untimed."""

    def __init__(self, scope: Scope, target: Addresses, resolution: int | None) -> None:
        self.scope, self.target, self._resolution = scope, target, resolution
        self.start = self._known_at = np.iinfo(np.int64).max
        self.end, self._score, self._bytes = -1, 0.0, 0.0
        self._packets, self._bases = np.zeros(len(VECTORS)), np.zeros(len(Basis))
        self._rates, self._senders = Rates(max(resolution or 0, 1000)), Senders()
        self._attack, self.honest = Sample(), Sample()

    def add(self, hits: Hits) -> None:
        """Count these rows."""
        traffic = hits.rows.traffic
        size = traffic.packets * traffic.size
        self._note(traffic.time.min(), traffic.time.max(), hits.known_at.min(), hits.score.max())
        self._packets += np.bincount(vector_numbers(hits.rows), traffic.packets, len(VECTORS))
        self._bases += np.bincount(hits.basis, minlength=len(Basis))
        self._bytes += float(size.sum())
        self._rates.add(traffic.time, np.stack([traffic.packets, size]))
        self._senders.add(traffic.source, traffic.packets)
        self._attack.add(hits.rows)

    def merge(self, other: "Tally") -> None:
        """Take in another tally of the same attack."""
        self._note(other.start, other.end, other._known_at, other._score)
        self._packets += other._packets
        self._bases += other._bases
        self._bytes += other._bytes
        self._rates.merge(other._rates)
        self._senders.merge(other._senders)
        self._attack.add(other._attack.rows)
        self.honest.add(other.honest.rows)

    def _note(self, start: int, end: int, known_at: int, score: float) -> None:
        self.start, self.end = min(self.start, int(start)), max(self.end, int(end))
        self._known_at = min(self._known_at, int(known_at))
        self._score = max(self._score, float(score))

    def incident(self) -> Incident:
        """The attack as far as it has been counted."""
        attack = self._attack.rows
        assert attack is not None
        victim = self._victim(attack.traffic.target)
        sources = min(self._senders.count(), int(self._bases.sum()))
        packets, basis = float(self._packets.sum()), Basis(int(self._bases.argmax()))
        counts = self._with_unlisted_reflectors(sources)
        vectors, timed = shares(counts), self._resolution is not None
        seconds = max(self.end - self.start + (self._resolution or 0), 1000) / SECOND
        means = packets / seconds, self._bytes * 8 / seconds
        peak_packets, peak_bytes = self._rates.peaks()
        top = tuple(Source(spell(a), count) for a, count in self._senders.top(_TOP_SOURCES))
        return Incident(
            victim=victim,
            vector=next(iter(vectors)),
            vectors=vectors,
            score=self._score,
            low_rate=basis is Basis.TRICKLE and means[0] < _LOW_RATE_PACKETS,
            start=self.start / SECOND if timed else None,
            end=self.end / SECOND if timed else None,
            detected_at=self._known_at / SECOND if timed else None,
            packets=round(packets),
            bytes=round(self._bytes),
            peak_packets_per_second=max(peak_packets, means[0]) if timed else None,
            mean_packets_per_second=means[0] if timed else None,
            peak_bits_per_second=max(peak_bytes * 8, means[1]) if timed else None,
            mean_bits_per_second=means[1] if timed else None,
            sources=sources if top else None,
            top_sources=top,
            evidence=evidence(attack, sources, self._score, self._bases),
            rule=suggest(victim, attack, self.honest) if victim else None,
            timeline=self._rates.timeline() if timed else None,
        )

    def _victim(self, targets: Addresses) -> str | None:
        if self.scope is Scope.HOST:
            return spell(self.target.numbers()[0]) if self.target.are_known()[0] else None
        hit = sorted(targets.numbers())
        stray = int(len(hit) * _STRAY_SHARE)
        return covering_prefix(hit[stray], hit[-1 - stray])

    def _with_unlisted_reflectors(self, sources: int) -> Array:
        """Many hosts that all send from one port to others are a service that answers."""
        assert self._attack.rows is not None
        counts, flood = self._packets.copy(), VECTORS.index("udp_flood")
        sample = self._attack.rows[vector_numbers(self._attack.rows) == flood].traffic
        port = commonest(sample.source_port, sample.packets, 1)
        answers = port and port != commonest(sample.target_port, sample.packets, 1)
        # A reflector answers again and again, and a forged source never returns.
        returning = sources < _RETURNING * int(self._bases.sum())
        if (
            answers
            and 0 < port[0] < _FIRST_CLIENT_PORT
            and sources >= _MANY_REFLECTORS
            and returning
        ):
            counts[VECTORS.index("udp_amplification")] += counts[flood]
            counts[flood] = 0
        return counts
