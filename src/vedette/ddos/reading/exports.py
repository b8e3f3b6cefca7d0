"""The records in the tables of CICFlowMeter, Zeek and nfdump."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array
from vedette.ddos.flows.features import derive
from vedette.ddos.flows.repair import repaired
from vedette.ddos.reading import cells
from vedette.ddos.reading.dialects import ZEEK
from vedette.ddos.reading.records import UNKNOWN_FLAGS, Records
from vedette.ddos.reading.tables import Table
from vedette.ddos.traffic import ACK, FIN, ICMP, ICMPV6, PSH, RST, SECOND, SYN, TCP, UDP, URG

_PROTOCOLS = {"tcp": TCP, "udp": UDP, "icmp": ICMP, "icmp6": ICMPV6, "gre": 47, "esp": 50}
_OTHER_PROTOCOL = 255
_NFDUMP_FLAGS = {"F": FIN, "S": SYN, "R": RST, "P": PSH, "A": ACK, "U": URG}
_ZEEK_FLAGS = {"S": SYN, "H": SYN | ACK, "A": ACK, "D": ACK | PSH, "F": ACK | FIN, "R": RST}
_ZEEK_HISTORIES = {"S0": "S", "REJ": "Sr", "RSTOS0": "SR", "SH": "SF", "RSTRH": "hr", "SHR": "h"}
_CONNECTED = SYN | ACK | PSH
_ECHO_REQUEST = 8
_LONGEST, _LARGEST_COUNT = 30 * 86_400 * SECOND, 1e15
_FEWEST_FEATURES = 3


@dataclass(frozen=True)
class Flows:
    """A table's rows, in both directions."""

    forward: Records
    backward: Records
    readable: Array
    timed: Array

    def records(self) -> Records:
        """Those that say who sent what to whom, and when."""
        usable = self.readable & self.timed & self.forward.target.are_known()
        return Records.join([self.forward[usable], self.backward[usable]])


def exported_flows(table: Table, first_row: int) -> Flows:
    """From Zeek or nfdump."""
    start, duration = table.times("start"), table.numbers("duration") * SECOND
    if np.isnan(duration).any():
        duration = np.where(np.isnan(duration), table.times("end") - start, duration)
    packets, size = _amounts(table.numbers("packets"), table.numbers("bytes"))
    forward = _records(
        start,
        duration,
        [cells.hosts(table.columns[end]) for end in ("source", "target")],
        [table.numbers(f"{end}_port") for end in ("source", "target")],
        cells.each(table.columns["protocol"], _protocol),
        first_row,
    )
    six = ~forward.target.are_ipv4() & (forward.protocol == ICMP)
    forward = replace(forward, protocol=np.where(six, ICMPV6, forward.protocol))
    flags, back_flags = _flags(table, forward)
    forward = replace(forward, packets=packets, size=size, flags=flags)
    back = _amounts(table.numbers("back_packets"), table.numbers("back_bytes"))
    readable = forward.source.are_known() | forward.target.are_known()
    readable &= ~np.isnan(start) & (table.numbers("packets") >= 0)
    readable &= cells.each(table.columns["protocol"], len) > 0
    return Flows(forward, forward.answered(*back, back_flags), readable, readable)


def _flags(table: Table, records: Records) -> tuple[Array, Array]:
    columns, unknown = table.columns, np.full(len(table), UNKNOWN_FLAGS)
    sent = back = unknown
    if "flags" in columns:
        sent = cells.each(columns["flags"], _nfdump_flags)
    elif "history" in columns or "state" in columns:
        column = columns["history" if "history" in columns else "state"]
        known = {} if "history" in columns else _ZEEK_HISTORIES | {"OTH": ""}
        default = None if "history" in columns else "ShADdFf"
        sent = cells.each(column, lambda h: _zeek_flags(known.get(h, default or h)))
        back = cells.each(column, lambda h: _zeek_flags(known.get(h, default or h).swapcase()))
    # Zeek has ICMP's type as the source port, and nfdump as the target port's upper byte.
    kind = table.numbers("icmp_type")
    in_port = records.source_port if table.dialect is ZEEK else records.target_port >> 8
    kind = np.where((kind >= 0) & (kind < 256), kind, in_port & 0xFF)
    tcp = records.protocol == TCP
    return np.where(tcp, sent, kind).astype(int), np.where(tcp, back, 0).astype(int)


def _nfdump_flags(cell: str) -> float:
    if cell.isascii() and cell.isdigit() and len(cell) <= 3:
        return int(cell) & 0xFF or UNKNOWN_FLAGS
    return (
        sum(bit for letter, bit in _NFDUMP_FLAGS.items() if letter in cell.upper()) or UNKNOWN_FLAGS
    )


def _zeek_flags(history: str) -> float:
    flags = int(np.bitwise_or.reduce([0, *(_ZEEK_FLAGS.get(letter, 0) for letter in history)]))
    # An acknowledgement after one's own SYN completes the handshake.
    return flags | FIN * ("S" in history and "A" in history) or UNKNOWN_FLAGS


def _protocol(cell: str) -> float:
    number = cell.removesuffix(".0")
    if number.isascii() and number.isdigit() and len(number) <= 3:
        return int(number)
    return _PROTOCOLS.get(cell.lower(), _OTHER_PROTOCOL)


def measured_columns(table: Table) -> dict[str, Array]:
    """The numbers of a CICFlowMeter table."""
    words = ("Source IP", "Destination IP", "Timestamp", "Label", "split")
    columns = {name: table.numbers(name) for name in table.columns if name not in words}
    if "Protocol" in columns and np.isnan(columns["Protocol"]).all():
        named = cells.each(table.columns["Protocol"], _protocol)
        columns["Protocol"] = np.where(named == _OTHER_PROTOCOL, np.nan, named)
    return repaired(columns)


def measured_flows(
    table: Table, columns: Mapping[str, Array], attack: Array, first_row: int
) -> Flows:
    """From CICFlowMeter, whose flag counts cannot be trusted.

    So a TCP flow without data is taken for an opening only if the flow model calls it an `attack`,
    or if it has a SYN and either nothing came back or its sender never spoke again.
    """
    found, unknown = derive(columns), np.full(len(table), np.nan)
    start = table.times("Timestamp")
    nobody = Addresses(np.zeros(len(table), np.uint64), np.zeros(len(table), np.uint64))
    ends = ("Source", "Destination")
    tcp = found["tcp"] == 1
    given = columns.get("Protocol", np.where(found["udp"] == 1, UDP, TCP))
    forward = _records(
        start,
        found["duration"],
        [
            cells.hosts(table.columns[ip]) if (ip := f"{end} IP") in table.columns else nobody
            for end in ends
        ],
        [columns.get(f"{end} Port", unknown) for end in ends],
        given,
        first_row,
    )
    headers = np.where(forward.target.are_ipv4() | ~forward.target.are_known(), 20, 40)
    headers = headers + np.where(tcp, np.nan_to_num(found["fwd_header"], nan=20), 8)
    sent, back = (
        _amounts(count, count * (headers + np.nan_to_num(found[f"{side}_mean"])))
        for side, count in (
            ("fwd", np.nan_to_num(found["fwd_packets"], nan=1)),
            ("bwd", found["bwd_packets"]),
        )
    )
    data = (found["fwd_bytes"] > 0) | (found["bwd_bytes"] > 0)
    syns = columns.get("SYN Flag Count", unknown)
    opening = ~data & (attack | (syns > 0) & ((back[0] == 0) | (found["fwd_packets"] == 1)))
    flags = np.where(opening, SYN, np.where(data, _CONNECTED, SYN | ACK | FIN))
    flags = np.where(forward.protocol == TCP, flags, _ECHO_REQUEST * (forward.protocol == ICMP))
    forward = replace(forward, packets=sent[0], size=sent[1], flags=flags)
    back_flags = np.where(
        tcp, np.where(opening, np.where(syns > sent[0], SYN, RST) | ACK, flags), 0
    )
    readable = np.isfinite(list(found.values())).sum(axis=0) >= _FEWEST_FEATURES
    return Flows(forward, forward.answered(*back, back_flags), readable, ~np.isnan(start))


def _records(
    start: Array,
    duration: Array,
    ends: list[Addresses],
    ports: list[Array],
    protocol: Array,
    first_row: int,
) -> Records:
    """Records whose packets, sizes and flags are yet to be filled in."""
    zeros = np.zeros(len(start))
    return Records(
        np.nan_to_num(start).astype(np.int64),
        _within(duration, _LONGEST).astype(np.int64),
        ends[0],
        ends[1],
        _within(ports[0], 0xFFFF).astype(np.uint16),
        _within(ports[1], 0xFFFF).astype(np.uint16),
        _within(protocol, 0xFF).astype(np.uint8),
        zeros,
        zeros,
        zeros,
        first_row + np.arange(len(start)),
    )


def _within(values: Array, most: float) -> Array:
    return np.where((values >= 0) & (values <= most), values, 0)


def _amounts(packets: Array, size: Array) -> tuple[Array, Array]:
    """Whole packets, and their mean size."""
    packets = _within(packets, _LARGEST_COUNT).round()
    return packets, (_within(size, _LARGEST_COUNT) / np.maximum(packets, 1)).clip(20, 0xFFFF)
