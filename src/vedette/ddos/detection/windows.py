"""Describes one second of one family of suspect traffic to one target."""

from dataclasses import dataclass

import numpy as np

from vedette.ddos.addresses import Scope
from vedette.ddos.arrays import Array, Columns, Groups, changes, find, group, mix
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import Family, are_amplified, are_commonplace, are_crafted
from vedette.ddos.traffic import SECOND, WHOLE, Traffic

COUNTS = (
    *("packets", "sampling", "size", "sizes", "sources", "conversations", "source_ports"),
    *("target_ports", "hosts", "honest_in", "honest_out", "related_in"),
)
SHARES = (
    *("fresh", "familiar", "refused", "nearby"),
    *("amplified", "commonplace", "crafted", "fragmented"),
)
FEATURES = (*COUNTS, *SHARES, "wide", *(family.name.lower() for family in list(Family)[1:]))
"""No address, port number or direction label is among them."""

MIN_PACKETS = 8
"""A window with fewer counts as quiet."""
_MIN_ROWS = 3
_MIN_SPREAD = {Scope.SUBNET: 8, Scope.SITE: 24}
_MAX_SHARE_OF_ONE = 0.6


@dataclass(frozen=True)
class Windows(Columns):
    """Windows that are not quiet."""

    series: Array
    """A hash of the scope, the target and the family."""
    second: Array
    values: Array
    """[windows, FEATURES]"""

    def keys(self, lag: Array | int = 0) -> Array:
        """A hash of each window, or of the one `lag` seconds before it; lags add a first axis."""
        return mix(self.series, self.second - lag)

    def feature(self, name: str) -> Array:
        """One of `FEATURES`."""
        return self.values[:, FEATURES.index(name)]


def series_of(suspects: Sorted, scope: Scope) -> Array:
    """The series of windows that each row belongs to."""
    target = suspects.traffic.target.within(scope)
    return mix(target.high, target.low, suspects.family + scope * len(Family))


def describe(suspects: Sorted, everything: Sorted, scope: Scope, sampling_rate: int) -> Windows:
    """The windows of these suspects, with the rest of each target's traffic as their context."""
    if scope is not Scope.HOST:
        suspects = suspects[_among_many(suspects.traffic, scope)]
    series, second = series_of(suspects, scope), suspects.traffic.time // SECOND
    groups = group(mix(series, second))
    busy = groups.total(suspects.traffic.packets) >= MIN_PACKETS
    busy &= (np.bincount(groups.of_row) >= _MIN_ROWS) | (sampling_rate == 1)
    if scope is not Scope.HOST:
        busy &= _spread(suspects.traffic, groups, scope)
    if not busy.any():
        return Windows(series[:0], second[:0], np.zeros((0, len(FEATURES)), np.float32))
    if not busy.all():
        kept = busy[groups.of_row]
        suspects, series, second = suspects[kept], series[kept], second[kept]
        groups = group(mix(series, second))
    values = _own(suspects, groups) | _context(suspects[groups.first], everything, scope)
    values["related_in"] = values["related_in"] - values["packets"]
    values["sampling"] = np.full(len(groups), sampling_rate - 1)
    values["wide"] = np.full(len(groups), scope is not Scope.HOST)
    values |= {family.name.lower(): suspects.family[groups.first] == family for family in Family}
    table = np.stack([values[name] for name in FEATURES], axis=1, dtype=np.float32)
    return Windows(series[groups.first], second[groups.first], table)


def _among_many(traffic: Traffic, scope: Scope) -> Array:
    """Which rows go to a prefix with enough targets for carpet bombing. Usually none do."""
    keys = traffic.target.keys()
    turns = changes(keys)
    hosts = group(keys[turns])
    prefixes = group(traffic.target[turns][hosts.first].within(scope).keys())
    many = np.bincount(prefixes.of_row)[prefixes.of_row] >= _MIN_SPREAD[scope]
    rows: Array = many[hosts.of_row][np.cumsum(turns) - 1]
    return rows


def _spread(traffic: Traffic, groups: Groups, scope: Scope) -> Array:
    """Which windows are shared among many hosts, with no smaller target taking most."""
    spread = groups.distinct(traffic.target.keys()) >= _MIN_SPREAD[scope]
    if spread.any():
        parts = group(mix(traffic.target.within(Scope(scope - 1)).keys(), groups.of_row))
        largest = np.zeros(len(groups))
        np.maximum.at(largest, groups.of_row[parts.first], parts.total(traffic.packets))
        spread &= largest <= _MAX_SHARE_OF_ONE * groups.total(traffic.packets)
    return spread


def _own(suspects: Sorted, groups: Groups) -> dict[str, Array]:
    traffic = suspects.traffic
    packets = groups.total(traffic.packets)
    shares = {
        "size": traffic.size,
        "fresh": suspects.fresh,
        "familiar": suspects.familiar,
        "refused": suspects.refused,
        "nearby": traffic.source.are_near(traffic.target),
        "crafted": are_crafted(traffic),
        "amplified": are_amplified(traffic),
        "commonplace": are_commonplace(traffic),
        "fragmented": traffic.fragment != WHOLE,
    }
    varieties = {
        "sizes": traffic.size,
        "sources": traffic.source.keys(),
        "conversations": suspects.conversation,
        "source_ports": traffic.source_port,
        "target_ports": traffic.target_port,
        "hosts": traffic.target.keys(),
    }
    return {
        "packets": packets,
        **{name: groups.total(value * traffic.packets) / packets for name, value in shares.items()},
        **{name: groups.distinct(value) for name, value in varieties.items()},
    }


def _context(leaders: Sorted, everything: Sorted, scope: Scope) -> dict[str, Array]:
    """What else each window's target received and sent in the same second."""
    wanted = mix(leaders.traffic.target.within(scope).keys(), leaders.traffic.time // SECOND)
    keys, inverse = np.unique(wanted, return_inverse=True)
    traffic = everything.traffic
    second, honest = traffic.time // SECOND, everything.family == Family.HONEST
    received = find(mix(traffic.target.within(scope).keys(), second), keys) + 1
    sent = find(mix(traffic.source.within(scope).keys(), second), keys) + 1
    sums = {
        "honest_in": (received, honest),
        "honest_out": (sent, everything.talk),
        "related_in": (received, ~honest),
    }
    return {
        name: np.bincount(owner, traffic.packets * counted, len(keys) + 1)[1:][inverse]
        for name, (owner, counted) in sums.items()
    }
