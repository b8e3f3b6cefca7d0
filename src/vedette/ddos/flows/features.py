"""What the flow model sees: the measures on which CICFlowMeter's versions agree.

Flag counts, header totals, bulk, subflow and idle figures differ by version, and ports and
`Inbound` belong to a test bed, so none of them is among these.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from vedette.ddos.arrays import Array
from vedette.ddos.traffic import SECOND, TCP, UDP

PADDING = 6
"""Some versions count Ethernet's padding, of up to so many bytes, as TCP payload."""
_LARGEST = 1e12
_TCP_HEADER_BYTES, _UDP_HEADER_BYTES = (20, 60), 8
_PLAIN = {
    "duration": "Flow Duration",
    "fwd_packets": "Total Fwd Packets",
    **{f"gap_{s.lower()}": f"Flow IAT {s}" for s in ("Mean", "Max", "Min")},
    **{f"{side.lower()}_span": f"{side} IAT Total" for side in ("Fwd", "Bwd")},
}
_LENGTHS = ("max", "min", "mean", "std", "bytes")
FEATURES = (
    *("tcp", "udp", *_PLAIN, "bwd_packets", "fwd_window", "bwd_window", "fwd_header"),
    *(f"{side}_{what}" for side in ("fwd", "bwd") for what in _LENGTHS),
)


def feature_matrix(columns: Mapping[str, Array], names: Sequence[str] = FEATURES) -> Array:
    """[rows, names], NaN where a value is unknown. A name is a feature's or a column's."""
    known = derive(columns)
    unknown = np.full(len(known["tcp"]), np.nan)
    rows = [known[name] if name in known else columns.get(name, unknown) for name in names]
    return np.stack(rows).clip(-_LARGEST, _LARGEST).T.astype(np.float32, order="C")


def derive(columns: Mapping[str, Array]) -> dict[str, Array]:
    """Each of `FEATURES`. A missing or impossible value follows from the rest, or is NaN."""
    unknown = np.full(len(next(iter(columns.values()))), np.nan)
    given: dict[str, Array] = defaultdict(lambda: unknown)
    given |= {name: np.where((c >= 0) & (c < _LARGEST), c, np.nan) for name, c in columns.items()}
    found = {name: given[column] for name, column in _PLAIN.items()}
    seconds = np.where(found["duration"] > 0, found["duration"] / SECOND, np.nan)
    found["fwd_packets"] = _either(found["fwd_packets"], (given["Fwd Packets/s"] * seconds).round())
    found["bwd_packets"] = _either(
        given["Total Backward Packets"],
        (given["Bwd Packets/s"] * seconds).round(),
        np.where(given["Bwd Header Length"] == 0, 0, np.nan),
    )
    header, window = given["min_seg_size_forward"], columns.get("Init_Win_bytes_forward", unknown)
    back_window = np.where(found["bwd_packets"] == 0, np.nan, given["Init_Win_bytes_backward"])
    # Outside TCP, some versions give a window of -1, and others 0 with UDP's header.
    signs = [header == _UDP_HEADER_BYTES, (window >= 0) | (back_window >= 0), window < 0]
    protocol = _either(given["Protocol"], np.select(signs, [UDP, TCP, UDP], np.nan))
    tcp = protocol == TCP
    found["tcp"], found["udp"] = (
        np.where(np.isnan(protocol), np.nan, protocol == number) for number in (TCP, UDP)
    )
    possible = (header >= _TCP_HEADER_BYTES[0]) & (header <= _TCP_HEADER_BYTES[1])
    found["fwd_header"] = np.where(tcp & possible, header, np.nan)
    found["fwd_window"] = np.where(tcp, given["Init_Win_bytes_forward"], np.nan)
    found["bwd_window"] = np.where(tcp, back_window, np.nan)
    for side in ("fwd", "bwd"):
        lengths = _lengths(given, side.title(), found[f"{side}_packets"], found["udp"] != 1)
        found |= {f"{side}_{what}": values for what, values in zip(_LENGTHS, lengths, strict=True)}
    return found


def _lengths(given: Mapping[str, Array], side: str, packets: Array, padded: Array) -> list[Array]:
    largest, least, mean, std = (
        given[f"{side} Packet Length {s}"] for s in ("Max", "Min", "Mean", "Std")
    )
    total = _either(given[f"Total Length of {side} Packets"], mean * packets)
    mean = _either(mean, total / np.maximum(packets, 1))
    empty = padded & (_either(largest, mean) <= PADDING)
    least = np.where(padded & (least <= PADDING), 0, least)
    return [np.where(empty, 0, values) for values in (largest, least, mean, std, total)]


def _either(first: Array, *others: Array) -> Array:
    for other in others:
        first = np.where(np.isnan(first), other, first)
    return first
