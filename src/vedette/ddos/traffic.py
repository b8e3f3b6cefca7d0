"""What every reader produces: rows that each stand for some packets in one direction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array, Columns, mix, port_table

SECOND = 1_000_000
"""Times are whole microseconds since 1970."""
LAST_SECOND = 1 << 33
"""In the year 2242. A later time is damage."""

ICMP, TCP, UDP, ICMPV6 = 1, 6, 17, 58
FIN, SYN, RST, PSH, ACK, URG, ECE, CWR = (1 << bit for bit in range(8))
WHOLE, FIRST_FRAGMENT, LATER_FRAGMENT = range(3)
WEB_PORTS = port_table(80, 443, 8000, 8080, 8443)

_TYPES = {
    "time": np.int64,
    "source_port": np.uint16,
    "target_port": np.uint16,
    "protocol": np.uint8,
    "flags": np.uint8,
    "fragment": np.uint8,
    "packets": np.float64,
    "size": np.float32,
    "payload": np.int32,
    "header": np.uint8,
    "window": np.uint16,
    "sequence": np.uint32,
    "settled": np.bool_,
    "request": np.bool_,
    "row": np.int64,
}


@dataclass(frozen=True)
class Traffic(Columns):
    """One row for each packet of a capture, or for each second of a flow record."""

    time: Array
    source: Addresses
    target: Addresses
    source_port: Array
    target_port: Array
    protocol: Array
    flags: Array
    """TCP's flags, or ICMP's type."""
    fragment: Array
    packets: Array
    size: Array
    """IP bytes in each packet."""
    payload: Array
    """Bytes after the transport header."""
    header: Array
    """Bytes of the transport header."""
    window: Array
    sequence: Array
    """TCP's sequence and acknowledgement numbers, added: it creeps up in a real connection."""
    settled: Array
    """The flow record shows a TCP connection that went beyond its handshake."""
    request: Array
    """It looks like a web request, or the opening of a TLS session."""
    row: Array
    """The table's row that it came from, counted from 1; 0 for a packet."""

    def conversations(self) -> tuple[Array, Array]:
        """A hash that both directions of a 5-tuple share, and which of them each row is in."""
        sender = mix(self.source.high, self.source.low, self.source_port)
        receiver = mix(self.target.high, self.target.low, self.target_port)
        return mix(sender + receiver, self.protocol), sender > receiver

    def are_icmp(self) -> Array:
        """Which rows are ICMP, of either version."""
        icmp: Array = (self.protocol == ICMP) | (self.protocol == ICMPV6)
        return icmp


def make_traffic(source: Addresses, target: Addresses, **columns: Any) -> Traffic:
    """Traffic from columns or single values. Those left out are zero, and `packets` is one."""
    given = {"packets": 1, **columns}
    typed = {}
    for name, kind in _TYPES.items():
        column: Array = np.asarray(given.pop(name, 0)).astype(kind, copy=False)
        typed[name] = column if column.ndim else np.full(len(source), column)
    return Traffic(source=source, target=target, **typed, **given)


def no_traffic() -> Traffic:
    """Traffic without rows."""
    nobody = Addresses(np.zeros(0, np.uint64), np.zeros(0, np.uint64))
    return make_traffic(nobody, nobody)
