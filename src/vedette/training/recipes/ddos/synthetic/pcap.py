"""Writes traffic as a pcap file of Ethernet frames, cut after their headers."""

import struct

import numpy as np

from vedette.ddos.arrays import Array
from vedette.ddos.traffic import FIRST_FRAGMENT, LATER_FRAGMENT, SECOND, TCP, UDP, WHOLE, Traffic

_SNAP_BYTES = 128
_RECORD, _ETHERNET = 16, 14
_IP = _RECORD + _ETHERNET
_IPV6_FRAGMENT = 44
_REQUEST, _ENCRYPTED = (int.from_bytes(text) for text in (b"GET ", b"\x17\x03\x03\x00"))
FILE_HEADER = struct.pack(">IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, _SNAP_BYTES, 1)


def pcap_bytes(traffic: Traffic) -> bytes:
    """A whole file."""
    return FILE_HEADER + pcap_records(traffic)


def pcap_records(traffic: Traffic) -> bytes:
    """What follows `FILE_HEADER`. Checksums are zero."""
    frames = np.zeros((len(traffic), _RECORD + 2 * _SNAP_BYTES), np.uint8)

    def put(rows: Array, at: Array | int, width: int, values: Array | int) -> None:
        rows, numbers = np.flatnonzero(rows), np.broadcast_to(values, len(traffic)).astype(">u8")
        places = np.broadcast_to(at, len(traffic))[rows, None] + np.arange(width)
        frames[rows[:, None], places] = numbers.view(np.uint8).reshape(-1, 8)[rows, 8 - width :]

    size, four = traffic.size.astype(np.int64), traffic.target.are_ipv4()
    every, six, split = np.ones_like(four), ~four, traffic.fragment != WHOLE
    later, more = traffic.fragment == LATER_FRAGMENT, traffic.fragment == FIRST_FRAGMENT
    kept = np.minimum(size + _ETHERNET, _SNAP_BYTES)
    for at, values in enumerate((*np.divmod(traffic.time, SECOND), kept, size + _ETHERNET)):
        put(every, 4 * at, 4, values)
    put(every, _IP - 2, 3, np.where(four, 0x080045, 0x86DD60))
    put(four, _IP + 2, 4, size << 16 | traffic.sequence & 0xFFFF)
    put(four, _IP + 6, 4, (more * 0x2000 + later * 185) << 16 | 64 << 8 | traffic.protocol)
    put(four, _IP + 12, 8, traffic.source.low << 32 | traffic.target.low & 0xFFFFFFFF)
    put(
        six,
        _IP + 4,
        4,
        (size - 40) << 16 | np.where(split, _IPV6_FRAGMENT, traffic.protocol.astype(int)) << 8 | 64,
    )
    halves = (traffic.source.high, traffic.source.low, traffic.target.high, traffic.target.low)
    for at, half in enumerate(halves, start=1):
        put(six, _IP + 8 * at, 8, half)
    put(six & split, _IP + 40, 4, traffic.protocol.astype(int) << 24 | later * 1448 + more)
    put(six & split, _IP + 44, 4, traffic.sequence)
    body = _IP + np.where(four, 20, 40 + 8 * split)
    tcp, udp = ((traffic.protocol == number) & ~later for number in (TCP, UDP))
    put(tcp | udp, body, 4, traffic.source_port.astype(int) << 16 | traffic.target_port)
    put(udp, body + 4, 2, traffic.payload + 8)
    put(tcp, body + 4, 4, traffic.sequence)
    put(
        tcp,
        body + 12,
        4,
        traffic.header.astype(int) << 26 | traffic.flags.astype(int) << 16 | traffic.window,
    )
    put(tcp, body + traffic.header, 4, np.where(traffic.request, _REQUEST, _ENCRYPTED))
    put(traffic.are_icmp() & ~later, body, 1, traffic.flags)
    return frames[np.arange(frames.shape[1]) < _RECORD + kept[:, None]].tobytes()
