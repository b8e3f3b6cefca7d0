"""Keeps one tally for each attack, and joins those that turn out to be the same."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from vedette.ddos.addresses import Addresses, Scope
from vedette.ddos.arrays import Array, find, group, mix
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import Family
from vedette.ddos.detection.watch import Hits
from vedette.ddos.incidents.tally import Tally
from vedette.ddos.reading.gaps import Gaps
from vedette.ddos.results import Incident
from vedette.ddos.traffic import SECOND

QUIET = 120 * SECOND
"""A longer pause ends an incident."""
MAX_INCIDENTS = 2000


class Ledger:
    """The incidents of one input. `resolution` is as for `Tally`."""

    def __init__(self, resolution: int | None, gaps: Gaps) -> None:
        self._resolution, self._gaps, self._count = resolution, gaps, 0
        self._by_site: dict[int, list[Tally]] = defaultdict(list)

    def add(self, hits: Hits) -> list[Tally]:
        """Count these rows, and return the incidents that they begin."""
        begun = []
        for scope in reversed(Scope):
            for part in _attacks(hits[hits.scope == scope], scope):
                if tally := self._enter(part, scope):
                    begun.append(tally)
        return sorted(begun, key=lambda tally: tally.start)

    def _enter(self, hits: Hits, scope: Scope) -> Tally | None:
        target, time = hits.rows.traffic.target[np.array([0])].within(scope), hits.rows.traffic.time
        site = self._by_site[_key(target, Scope.SITE)]
        start, end = int(time.min()), int(time.max())
        same = [t for t in site if _close(t, start, end) and _overlap(t, target, scope)]
        home = max(same, key=lambda tally: tally.scope, default=None)
        if home is None and self._count == MAX_INCIDENTS:
            message = f"Only the first {MAX_INCIDENTS:,} incidents are listed; split the input."
            self._gaps.add("ddos.too_many_incidents", message)
            return None
        begun = home is None or home.scope < scope
        if home is None or begun:
            home = Tally(scope, target, self._resolution)
            site.append(home)
            self._count += 1
        home.add(hits)
        for other in same:
            if other is not home:
                home.merge(other)
                site.remove(other)
                self._count -= 1
        return home if begun else None

    def note_honest(self, rows: Sorted) -> None:
        """Sample what else the victims receive, so that rules can spare it."""
        if not self._count or not rows:
            return
        time = rows.traffic.time
        start, end = int(time.min()), int(time.max())
        current = [tally for tally in self._tallies() if _close(tally, start, end)]
        honest = (rows.family == Family.HONEST) | (rows.family == Family.REQUEST)
        for scope in {tally.scope for tally in current}:
            tallies = [tally for tally in current if tally.scope is scope]
            keys = rows.traffic.target.within(scope).keys()
            victims = np.array([_key(tally.target, scope) for tally in tallies], np.uint64)
            chosen = np.flatnonzero(honest & (find(keys, victims) >= 0))
            received = {int(keys[chosen[m[0]]]): chosen[m] for m in group(keys[chosen]).members()}
            for tally, victim in zip(tallies, victims.tolist(), strict=True):
                if victim in received:
                    tally.honest.add(rows[received[victim]])

    def covers(self, targets: Addresses) -> Array:
        """Which of these addresses are within an incident's victim."""
        covered = np.zeros(len(targets), bool)
        for scope in Scope:
            victims = [_key(t.target, scope) for t in self._tallies() if t.scope is scope]
            covered |= find(targets.within(scope).keys(), np.array(victims, np.uint64)) >= 0
        return covered

    def __len__(self) -> int:
        return self._count

    def incidents(self) -> list[Incident]:
        """All of them, in order of their start."""
        return [tally.incident() for tally in sorted(self._tallies(), key=lambda t: t.start)]

    def _tallies(self) -> Iterator[Tally]:
        return (tally for site in self._by_site.values() for tally in site)


def _attacks(hits: Hits, scope: Scope) -> Iterator[Hits]:
    """The rows of each target, split at long pauses."""
    traffic = hits.rows.traffic
    for rows in group(mix(traffic.target.within(scope).keys())).members():
        time = traffic.time[rows]
        if time.max() - time.min() <= QUIET:
            yield hits if len(rows) == len(hits) else hits[rows]
            continue
        rows = rows[np.argsort(time, kind="stable")]
        for part in np.split(rows, np.flatnonzero(np.diff(traffic.time[rows]) > QUIET) + 1):
            yield hits[part]


def _key(target: Addresses, scope: Scope) -> int:
    return int(target.within(scope).keys()[0])


def _close(tally: Tally, start: int, end: int) -> bool:
    return start <= tally.end + QUIET and end >= tally.start - QUIET


def _overlap(tally: Tally, target: Addresses, scope: Scope) -> bool:
    wider = max(scope, tally.scope)
    return tally.target.within(wider).numbers() == target.within(wider).numbers()
