"""Scores windows: a network decides, between a floor and a ceiling that rules set."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vedette.ddos.arrays import Array, find
from vedette.ddos.detection.families import Family
from vedette.ddos.detection.windows import Windows

STEPS = 6
"""Successive windows that the network sees; the last is the one judged."""
ALARM = 0.5
OVERWHELMING_SCORE = 0.99

_FLOORS = {Family.REFLECTION: 15, Family.SYN_ACK: 20, Family.FRAGMENT: 20, Family.REQUEST: 60}
_OTHER_FLOOR = 50
"""Packets in a second below which nothing is called a flood."""
_LEAST_SEEN = 8
"""Sampled packets in a second, below which their number says too little."""
_FEW_SIZES, _REGULAR = 4, 20
_OVERWHELMING_PACKETS, _OVERWHELMING_SOURCES = 2000, 200
_BOTS, _LARGE_BYTES, _PROBE_BYTES = 10, 500, 100
_CHUNK = 4096

Scorer = Callable[[Array], Array]
"""From [windows, STEPS, FEATURES] to a score for each window."""


@dataclass(frozen=True)
class Candidates:
    """The windows that pass the floor."""

    windows: Windows
    context: Windows
    """Every window that may be in their sequences."""

    def sequences(self, rows: slice = slice(None)) -> Array:
        """[windows, STEPS, FEATURES], oldest step first; a quiet second is all zeros."""
        found = find(self.windows[rows].keys(np.arange(STEPS)[::-1, None]), self.context.keys()).T
        sequences: Array = self.context.values[found] * (found >= 0)[..., None]
        sequences[:, -1] = self.windows.values[rows]
        return sequences

    def scores(self, scorer: Scorer) -> Array:
        """Each window's score, which is high for an overwhelming one whatever the network says."""
        starts = range(0, len(self.windows), _CHUNK)
        parts = [scorer(self.sequences(slice(start, start + _CHUNK))) for start in starts]
        least = OVERWHELMING_SCORE * _overwhelming(self.windows)
        scores: Array = np.maximum(np.concatenate([np.zeros(0), *parts]), least)
        return scores


def candidates(windows: Windows, earlier: Windows) -> Candidates:
    """Those of the windows that are worth scoring."""
    return Candidates(windows[_could_be_floods(windows)], Windows.join([windows, earlier]))


def _could_be_floods(windows: Windows) -> Array:
    value, floor = windows.feature, np.full(len(windows), _OTHER_FLOOR)
    for family, packets in _FLOORS.items():
        floor[value(family.name.lower()) > 0] = packets
    seen, varied = value("packets") / (value("sampling") + 1), value("sizes") > _FEW_SIZES
    # In a sample, the segments of real connections seem to belong to none.
    thinned = (value("sampling") > 0) & (value("ack") > 0)
    thinned &= (value("sizes") > 2) | (value("conversations") < _OTHER_FLOOR)
    # Logs, tunnels and QUIC: varied packets, from senders that keep sending.
    everyday = (value("commonplace") > 0.8) & varied & (seen > _REGULAR * value("sources"))
    # Where a resolver's queries are not seen, its answers are still mostly of ordinary sizes.
    by_chance = 1.5 / np.sqrt(np.maximum(seen, _LEAST_SEEN))
    resolving = (value("reflection") > 0) & (value("commonplace") > 0.6 - by_chance) & varied
    resolving &= (value("honest_out") == 0) | (value("sampling") > 0)
    # One host that tries port after port with small packets, too slowly to harm.
    scan = (value("udp") + value("ack") > 0) & (value("sources") == 1)
    scan &= (value("target_ports") > seen / 3) & (value("size") <= _PROBE_BYTES)
    scan &= value("packets") < _OVERWHELMING_PACKETS
    possible: Array = (value("packets") >= floor) & (seen >= _LEAST_SEEN)
    possible &= ~(thinned | everyday | resolving | scan)
    return possible


def _overwhelming(windows: Windows) -> Array:
    """A crowd of strangers whose unanswered packets far outnumber the target's real traffic."""
    value = windows.feature
    others = value("honest_in") + value("honest_out") + value("related_in") * value("syn")
    # Sampling makes every connection look unanswered, and requests are answered by definition.
    applies = (value("sampling") == 0) & (value("request") == 0) & (value("wide") == 0)
    crowd = (value("sources") >= _OVERWHELMING_SOURCES) & (value("fresh") > 0.5)
    # Bots that keep their ports look like streams, but a target that is heard ignores them all.
    bots = (value("udp") > 0) & (value("sources") >= _BOTS) & (value("honest_out") > 0)
    bots &= (value("sizes") <= _FEW_SIZES) & (value("size") >= _LARGE_BYTES)
    bots &= value("nearby") < 0.5
    overwhelming: Array = (
        (value("packets") >= np.maximum(_OVERWHELMING_PACKETS, 3 * others))
        & (crowd | bots)
        & (value("familiar") + value("commonplace") < 0.2)
        & applies
    )
    return overwhelming
