"""Flow records, and the traffic that they stand for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array, Columns
from vedette.ddos.traffic import (
    ACK,
    FIN,
    LATER_FRAGMENT,
    PSH,
    RST,
    SECOND,
    SYN,
    TCP,
    UDP,
    WEB_PORTS,
    Traffic,
    make_traffic,
)

UNKNOWN_FLAGS = -1
_MOST_SLICES, _MOST_SETTLED_SLICES, _MOST_SLOW_SLICES = 3600, 120, 3
_MAX_ROWS = 400_000
_LARGEST_EMPTY_SEGMENT = 64
_FEW_PACKETS = 3
_FRAGMENT_BYTES = 400


@dataclass(frozen=True)
class Records(Columns):
    """One direction of each flow. Times are in microseconds, and `size` is the mean IP size."""

    start: Array
    duration: Array
    source: Addresses
    target: Addresses
    source_port: Array
    target_port: Array
    protocol: Array
    packets: Array
    size: Array
    flags: Array
    """Every TCP flag that was seen, or ICMP's type, or `UNKNOWN_FLAGS`."""
    row: Array

    def answered(self, packets: Array, size: Array, flags: Array) -> "Records":
        """The other direction of the same flows."""
        turned = replace(self, source=self.target, target=self.source)
        turned = replace(turned, source_port=self.target_port, target_port=self.source_port)
        return replace(turned, packets=packets, size=size, flags=flags)


def as_rows(records: Records, sampling_rate: int = 1) -> Traffic:
    """One row for each record, at its start. Packets are already scaled by `sampling_rate`."""
    tcp, udp = records.protocol == TCP, records.protocol == UDP
    header = np.where(tcp, 20, 8)
    payload = np.maximum(records.size - np.where(records.target.are_ipv4(), 20, 40) - header, 0)
    empty = payload + 40 <= _LARGEST_EMPTY_SEGMENT
    few = records.packets <= _FEW_PACKETS * sampling_rate
    # Without flags, a few empty segments are an opening. In a sample they are any part of a flow.
    guess = np.where(few & empty, SYN if sampling_rate == 1 else ACK, ACK | PSH)
    flags = np.where(records.flags == UNKNOWN_FLAGS, guess * tcp, records.flags).astype(np.uint8)
    opened, acknowledged = flags & SYN != 0, flags & ACK != 0
    went_on = (flags & (PSH | FIN) != 0) | ~few | ~empty
    settled = tcp & acknowledged & np.where(opened, went_on, ~few | (flags & PSH != 0) & ~empty)
    # A sender that opens and then resets has not connected.
    flags = np.where(tcp & opened & ~settled, flags & (0xFF ^ RST), flags)
    portless = udp & (records.source_port == 0) & (records.target_port == 0)
    return make_traffic(
        records.source,
        records.target,
        time=records.start,
        source_port=records.source_port,
        target_port=records.target_port,
        protocol=records.protocol,
        flags=flags,
        fragment=LATER_FRAGMENT * (portless & (records.size > _FRAGMENT_BYTES)),
        packets=records.packets,
        size=records.size,
        payload=payload,
        header=header,
        settled=settled,
        request=settled & opened & (flags & PSH != 0) & WEB_PORTS[records.target_port.astype(int)],
        row=records.row,
    )


def as_traffic(records: Records, sampling_rate: int = 1) -> Iterator[Traffic]:
    """Batches in order of time, with each record's packets spread over its duration."""
    records = records[records.packets > 0]
    records = records[np.argsort(records.start, kind="stable")]
    rows = as_rows(records, sampling_rate)
    seconds, seen = records.duration // SECOND + 1, np.ceil(records.packets / sampling_rate)
    most = np.where(rows.settled, _MOST_SETTLED_SLICES, _MOST_SLICES)
    slices = np.where(
        seen >= seconds, np.minimum(seconds, most), np.minimum(seen, _MOST_SLOW_SLICES)
    )
    slices = slices.astype(np.intp)
    cuts = np.flatnonzero(np.diff(np.cumsum(slices) // _MAX_ROWS)) + 1
    for part in np.split(np.arange(len(rows)), cuts) if len(rows) else []:
        yield _spread(rows[part], records.duration[part], slices[part])


def _spread(rows: Traffic, duration: Array, slices: Array) -> Traffic:
    owner = np.repeat(np.arange(len(rows)), slices)
    place = np.arange(len(owner)) - (np.cumsum(slices) - slices)[owner]
    step = np.maximum(duration / np.maximum(slices - 1, 1), 0)
    step = np.where(slices == duration // SECOND + 1, SECOND, step)
    # A connection to a web port counts as one request, whatever else it carries.
    asking = rows[rows.request]
    spread = replace(
        rows[owner],
        time=rows.time[owner] + (place * step[owner]).astype(np.int64),
        packets=((rows.packets - rows.request) / slices)[owner],
        request=np.zeros(len(owner), bool),
    )
    traffic = Traffic.join([replace(asking, packets=np.ones(len(asking))), spread])
    return traffic[np.argsort(traffic.time, kind="stable")]
