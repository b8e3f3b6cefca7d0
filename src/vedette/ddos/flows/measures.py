"""CICFlowMeter's measures, from totals that can be added up in parts."""

from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos.arrays import Array, Columns
from vedette.ddos.flows.columns import FLAGS, MEASURES
from vedette.ddos.traffic import PSH, SECOND, URG

IDLE = 5 * SECOND
"""A longer pause ends an active period."""
_SUBFLOW_GAP = _BULK_GAP = SECOND
_BULK_PACKETS = 4
_SIDES = ("Fwd", "Bwd")
_SPREADS = (
    *(f"{s} {what}" for what in ("Packet Length", "IAT") for s in _SIDES),
    "Flow IAT",
    "Active",
    "Idle",
)
_SUMS = (
    *(f"{name} {power}" for name in _SPREADS for power in range(3)),
    *(f"{flag} Flag Count" for flag in FLAGS),
    *(f"{s} {what}" for s in _SIDES for what in ("PSH Flags", "URG Flags", "Header Length")),
    *(f"{s} bulk {what}" for s in _SIDES for what in ("count", "packets", "bytes", "time")),
    *("act_data_pkt_fwd", "pauses"),
)
_HIGHS = (
    *(f"{name} {end}" for name in _SPREADS for end in ("Max", "-Min")),
    *("-header", "Fwd window", "Bwd window", "awake since", "last"),
)
"""A name with a minus holds a minimum, negated."""


@dataclass(frozen=True)
class Packets(Columns):
    """What the measures need of each packet."""

    time: Array
    side: Array
    flags: Array
    payload: Array
    header: Array
    window: Array
    counted: Array
    """It is in its flow's totals already, and is kept as a landmark for later packets."""
    wakes: Array
    """A landmark that began an active period."""


@dataclass(frozen=True)
class Totals(Columns):
    """[flows, sums] and [flows, maxima]."""

    sums: Array
    highs: Array

    def absorb(self, flows: Array, earlier: "Totals") -> None:
        """Add to these flows what was counted of them before."""
        self.sums[flows] += earlier.sums
        self.highs[flows] = np.maximum(self.highs[flows], earlier.highs)


def no_totals() -> Totals:
    """Totals of no flow."""
    return Totals(np.zeros((0, len(_SUMS))), np.zeros((0, len(_HIGHS))))


class _Adder:
    """Adds up values of chosen packets, which are in order of flow."""

    def __init__(self, flow: Array, count: int) -> None:
        self._flow = flow
        self.sums, self.highs = (
            np.zeros((len(_SUMS), count)),
            np.full((len(_HIGHS), count), -np.inf),
        )

    def sum(self, name: str, rows: Array, values: Array | None = None) -> None:
        self.sums[_SUMS.index(name)] = np.bincount(self._flow[rows], values, self.sums.shape[1])

    def high(self, name: str, rows: Array, values: Array) -> None:
        np.maximum.at(self.highs[_HIGHS.index(name)], self._flow[rows], values.astype(np.float64))

    def spread(self, name: str, rows: Array, values: Array) -> None:
        values = values.astype(np.float64)
        for power, weights in enumerate((None, values, values * values)):
            self.sum(f"{name} {power}", rows, weights)
        self.high(f"{name} Max", rows, values)
        self.high(f"{name} -Min", rows, -values)


def _flow_numbers(begins: Array, count: int) -> Array:
    return np.repeat(np.arange(len(begins)), np.diff(begins, append=count))


def add_up(packets: Packets, begins: Array) -> tuple[Totals, Packets]:
    """The totals of what is not counted yet, and the packets marked as counted."""
    flow, new, time = _flow_numbers(begins, len(packets)), ~packets.counted, packets.time
    adder, gap = _Adder(flow, len(begins)), np.diff(time, prepend=0)
    later = new.copy()
    later[begins] = False
    rows = np.flatnonzero(later)
    adder.spread("Flow IAT", rows, gap[rows])
    adder.sum("pauses", rows[gap[rows] > _SUBFLOW_GAP])
    rows, wakes = rows[gap[rows] > IDLE], packets.wakes.copy()
    wakes[begins] = wakes[rows] = True
    awake_since = time[np.maximum.accumulate(np.arange(len(flow)) * wakes)]
    adder.spread("Idle", rows, gap[rows])
    active = time[rows - 1] - awake_since[rows - 1]
    adder.spread("Active", rows[active > 0], active[active > 0])
    last = np.append(begins[1:], len(flow)) - 1
    adder.high("awake since", last, awake_since[last])
    adder.high("last", last, time[last])
    flags = packets.flags * new
    for bit, flag in enumerate(FLAGS):
        adder.sum(f"{flag} Flag Count", np.flatnonzero(flags & (1 << bit)))
    forward = packets.side == packets.side[begins][flow]
    for side, own in zip(_SIDES, (forward, ~forward), strict=True):
        _add_side(adder, side, packets, flow, np.flatnonzero(own))
    _add_bulks(adder, packets, flow, forward)
    rows = np.flatnonzero(forward & new)
    adder.high("-header", rows, -packets.header[rows].astype(np.int64))
    adder.sum("act_data_pkt_fwd", rows[packets.payload[rows] > 0])
    return Totals(adder.sums.T, adder.highs.T), replace(
        packets, counted=np.ones_like(new), wakes=wakes
    )


def _add_side(adder: _Adder, side: str, packets: Packets, flow: Array, own: Array) -> None:
    new, follows = ~packets.counted[own], np.diff(flow[own], prepend=-1) == 0
    adder.spread(
        f"{side} IAT", own[new & follows], np.diff(packets.time[own], prepend=0)[new & follows]
    )
    adder.high(f"{side} window", own[new & ~follows], packets.window[own[new & ~follows]])
    rows = own[new]
    adder.spread(f"{side} Packet Length", rows, packets.payload[rows])
    adder.sum(f"{side} Header Length", rows, packets.header[rows])
    for name, bit in (("PSH", PSH), ("URG", URG)):
        adder.sum(f"{side} {name} Flags", rows[packets.flags[rows] & bit != 0])


def _add_bulks(adder: _Adder, packets: Packets, flow: Array, forward: Array) -> None:
    """A bulk is four or more packets with data, one way, with no pause or data the other way."""
    rows = np.flatnonzero(packets.payload > 0)
    time, places = packets.time[rows], np.arange(len(rows))
    breaks = np.diff(flow[rows] * 2 + forward[rows], prepend=-1) != 0
    breaks |= np.diff(time, prepend=0) > _BULK_GAP
    length = places - np.maximum.accumulate(places * breaks) + 1
    sent = np.concatenate([[0], np.cumsum(packets.payload[rows], dtype=np.int64)])
    counts = (length >= _BULK_PACKETS) & ~packets.counted[rows]
    for side, own in zip(_SIDES, (forward[rows], ~forward[rows]), strict=True):
        at = np.flatnonzero(counts & own)
        opens = length[at] == _BULK_PACKETS
        taken = np.where(opens, _BULK_PACKETS, 1)
        adder.sum(f"{side} bulk count", rows[at], opens)
        adder.sum(f"{side} bulk packets", rows[at], taken)
        adder.sum(f"{side} bulk bytes", rows[at], sent[at + 1] - sent[at + 1 - taken])
        adder.sum(f"{side} bulk time", rows[at], time[at] - time[at - taken + opens])


def landmarks(packets: Packets, begins: Array) -> Array:
    """The few packets of each flow that the measures of its later packets depend on."""
    flow, kept = _flow_numbers(begins, len(packets)), np.zeros(len(packets), bool)
    kept[begins] = True
    for kind, count in (
        (packets.side, 1),
        (~packets.side, 1),
        (packets.wakes, 1),
        (packets.payload > 0, _BULK_PACKETS),
    ):
        rows = np.flatnonzero(kind)
        kept[rows[flow[rows] != np.append(flow[rows], [-1] * count)[count:]]] = True
    return kept


def columns(totals: Totals) -> dict[str, Array]:
    """Each of `MEASURES`. Times are in microseconds, and a rate over no time is 0."""
    found = dict(zip((*_SUMS, *_HIGHS), (*totals.sums.T, *totals.highs.T), strict=True))
    # The last active period ends with the flow. A flow that never paused has none.
    awake = np.where(found["Idle 0"] > 0, found["last"] - found["awake since"], 0)
    for power, value in enumerate((awake > 0, awake, awake * awake)):
        found[f"Active {power}"] = found[f"Active {power}"] + value
    for end, value in (("Max", awake), ("-Min", -awake)):
        found[f"Active {end}"] = np.maximum(
            found[f"Active {end}"], np.where(awake > 0, value, -np.inf)
        )
    for part in ("0", "1", "2", "Max", "-Min"):
        join = np.add if part.isdigit() else np.maximum
        found[f"Packet Length {part}"] = join(*(found[f"{s} Packet Length {part}"] for s in _SIDES))
    for name in (*_SPREADS, "Packet Length"):
        found |= _statistics(name, found)
    seconds, subflows = found["Flow IAT 1"] / SECOND, found["pauses"] + 1
    for side, long in zip(_SIDES, ("forward", "backward"), strict=True):
        packets, size = found[f"{side} Packet Length 0"], found[f"{side} Packet Length 1"]
        bulks, bulk_bytes = found[f"{side} bulk count"], found[f"{side} bulk bytes"]
        found |= {
            f"Total Length of {side} Packets": _whole(size),
            f"{side} IAT Total": _whole(found[f"{side} IAT 1"]),
            f"{side} Packets/s": _ratio(packets, seconds),
            f"Avg {side} Segment Size": found[f"{side} Packet Length Mean"],
            f"{side} Avg Bytes/Bulk": _whole(_ratio(bulk_bytes, bulks)),
            f"{side} Avg Packets/Bulk": _whole(_ratio(found[f"{side} bulk packets"], bulks)),
            f"{side} Avg Bulk Rate": _whole(
                _ratio(bulk_bytes * SECOND, found[f"{side} bulk time"])
            ),
            f"Subflow {side} Packets": _whole(packets / subflows),
            f"Subflow {side} Bytes": _whole(size / subflows),
            f"Init_Win_bytes_{long}": _whole(np.maximum(found[f"{side} window"], -1)),
        }
    found |= {
        "Flow Duration": _whole(found["Flow IAT 1"]),
        "Total Fwd Packets": _whole(found["Fwd Packet Length 0"]),
        "Total Backward Packets": _whole(found["Bwd Packet Length 0"]),
        "Flow Bytes/s": _ratio(found["Packet Length 1"], seconds),
        "Flow Packets/s": _ratio(found["Packet Length 0"], seconds),
        "Min Packet Length": found["Packet Length Min"],
        "Max Packet Length": found["Packet Length Max"],
        "Down/Up Ratio": _ratio(found["Bwd Packet Length 0"], found["Fwd Packet Length 0"]),
        "Average Packet Size": found["Packet Length Mean"],
        "min_seg_size_forward": _whole(-found["-header"]),
    }
    return {name: _whole(found[name]) if name in _SUMS else found[name] for name in MEASURES}


def _statistics(name: str, found: dict[str, Array]) -> dict[str, Array]:
    count, total, squares = (found[f"{name} {power}"] for power in range(3))
    mean = _ratio(total, count)
    variance = _ratio(np.maximum(squares - total * mean, 0), count - 1)
    return {
        f"{name} Mean": mean,
        f"{name} Variance": variance,
        f"{name} Std": np.sqrt(variance),
        f"{name} Max": _whole(np.where(count > 0, found[f"{name} Max"], 0)),
        f"{name} Min": _whole(np.where(count > 0, -found[f"{name} -Min"], 0)),
    }


def _ratio(top: Array, bottom: Array) -> Array:
    ratio: Array = np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
    return ratio


def _whole(values: Array) -> Array:
    return values.astype(np.int64)
