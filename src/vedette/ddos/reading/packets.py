"""Decodes the IP and transport headers of many frames at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from vedette.ddos import addresses
from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array, Columns, find, mix
from vedette.ddos.reading.blocks import Blocks
from vedette.ddos.reading.frames import Frames, read_frames
from vedette.ddos.reading.gaps import Gaps
from vedette.ddos.reading.layers import (
    ETHERNET,
    IPV4,
    IPV6,
    SOME_IP,
    Bytes,
    skip_link,
    skip_tags,
)
from vedette.ddos.traffic import (
    FIRST_FRAGMENT,
    ICMP,
    ICMPV6,
    LATER_FRAGMENT,
    PSH,
    TCP,
    UDP,
    WEB_PORTS,
    WHOLE,
    Traffic,
    make_traffic,
    no_traffic,
)

_IP_IN_IP, _IPV6_IN_IP, _GRE, _VXLAN_PORT = 4, 41, 47, 4789
_ERSPAN_2, _ERSPAN_3 = 0x88BE, 0x22EB
_IPV6_FRAGMENT, _IPV6_OPTIONS = 44, (0, 43, 60)
_MAX_EXTENSIONS = 8
_MAX_TUNNEL_ENDS = 32
"""With more senders, tunnel packets are no tunnel but a flood, whose target is outside."""
_METHODS = np.frombuffer(b"GET POSTHEADPUT ", ">u4")
_TLS_AFTER_HELLO = (0x1403, 0x1503, 0x1703)
_LONGEST_REQUEST = 1200
_REMEMBERED_FRAGMENTS = 1024


@dataclass(frozen=True)
class _Datagrams(Columns):
    frame: Array
    source: Addresses
    target: Addresses
    protocol: Array
    fragment: Array
    identity: Array
    size: Array
    body: Array
    """Where the transport header begins."""
    body_bytes: Array


def read_packets(blocks: Blocks, kind: str, gaps: Gaps) -> Iterator[Traffic | None]:
    """The IP packets of a capture, and None for a pause. Raises `InputError` at damage."""
    leaders = no_traffic(), np.zeros(0, np.uint64)
    for found in read_frames(blocks, kind):
        if found is None:
            yield None
            continue
        data, frames = Bytes(found[0]), found[1]
        at, ether_type = skip_link(data, frames, gaps)
        datagrams = _datagrams(data, frames, at, ether_type, gaps)
        datagrams = _untunnel(data, frames, datagrams)
        traffic, whole = _transport(data, frames[datagrams.frame], datagrams)
        _note_cut(gaps, ~whole)
        if datagrams.fragment.any():
            leaders = _share_ports(traffic, datagrams.identity, *leaders)
        yield traffic[whole]


def _note_cut(gaps: Gaps, cut: Array) -> None:
    message = (
        "Packets whose headers are cut off were skipped: {count}. "
        "Capture with a snap length of 128 or more."
    )
    gaps.add("ddos.short_snap_length", message, np.count_nonzero(cut))


def _datagrams(data: Bytes, frames: Frames, at: Array, kind: Array, gaps: Gaps) -> _Datagrams:
    skip_tags(data, at, kind, frames.end, gaps)
    ip = (kind == IPV4) | (kind == IPV6)
    fits = at + np.where(kind == IPV4, 20, 40) <= frames.end
    snapped = frames.end - frames.start < frames.wire_bytes
    _note_cut(gaps, snapped & np.where(ip, ~fits, at >= frames.end))
    rows = np.flatnonzero(ip & fits)
    version = data.u8[at[rows]] >> 4
    sound = version == np.where(kind[rows] == IPV4, 4, 6)
    message = "Packets with a damaged IP header were skipped: {count}."
    gaps.add("ddos.malformed", message, np.count_nonzero(~sound))
    gaps.add("ddos.malformed", message, np.count_nonzero(ip & ~fits & ~snapped))
    rows, six = rows[sound], np.flatnonzero(version[sound] == 6)
    at, end = at[rows], frames.end[rows]
    found = _ipv4(data, rows, at)
    if len(six):
        _ipv6(data, found, six, at[six], end[six])
    # Segmentation offload leaves the length at zero, and a forged length may exceed the frame.
    on_wire = np.maximum(frames.wire_bytes[rows] + frames.start[rows], end) - at
    size = np.where(found.size == 0, on_wire, np.minimum(found.size, on_wire))
    return replace(found, size=size, body_bytes=np.maximum(size - (found.body - at), 0))


def _ipv4(data: Bytes, rows: Array, at: Array) -> _Datagrams:
    first, second = data.u32[at].astype(np.int64), data.u32[at + 4].astype(np.uint32)
    both = data.u64[at + 12].astype(np.uint64)
    source, target = (
        Addresses(np.zeros(len(at), np.uint64), low | np.uint64(addresses.IPV4))
        for low in (both >> 32, both & 0xFFFFFFFF)
    )
    fragment = np.where(second & 0x1FFF, LATER_FRAGMENT, second >> 13 & 1).astype(np.uint8)
    size, body = first & 0xFFFF, at + np.maximum(first >> 22 & 0x3C, 20)
    return _Datagrams(
        rows, source, target, data.u8[at + 9], fragment, second >> 16, size, body, size
    )


def _ipv6(data: Bytes, found: _Datagrams, rows: Array, at: Array, end: Array) -> None:
    """Overwrite these rows, which were read as IPv4."""
    halves = (found.source.high, found.source.low, found.target.high, found.target.low)
    for number, half in enumerate(halves, start=1):
        half[rows] = data.u64[at + 8 * number]
    length = data.u16[at + 4].astype(np.int64)
    found.size[rows], found.fragment[rows] = length + 40, WHOLE
    found.protocol[rows], found.body[rows] = data.u8[at + 6], at + 40
    for _ in range(_MAX_EXTENSIONS):
        more = np.isin(found.protocol[rows], (*_IPV6_OPTIONS, _IPV6_FRAGMENT))
        more &= (found.body[rows] + 8 <= end) & (found.fragment[rows] != LATER_FRAGMENT)
        rows, end = rows[more], end[more]
        if not len(rows):
            return
        at, piece = found.body[rows], found.protocol[rows] == _IPV6_FRAGMENT
        place = data.u16[at[piece] + 2]
        found.fragment[rows[piece]] = np.where(place >> 3, LATER_FRAGMENT, place & 1)
        found.identity[rows[piece]] = data.u32[at[piece] + 4]
        found.protocol[rows] = data.u8[at]
        found.body[rows] += np.where(piece, 8, data.u8[at + 1].astype(np.int64) * 8 + 8)


def _untunnel(data: Bytes, frames: Frames, outer: _Datagrams) -> _Datagrams:
    """Put the packet inside GRE, ERSPAN, VXLAN or IP-in-IP in place of the one around it."""
    at = np.minimum(outer.body, frames.end[outer.frame])
    vxlan = (outer.protocol == UDP) & (data.u16[at + 2] == _VXLAN_PORT)
    wrapped = (outer.protocol == _IP_IN_IP) | (outer.protocol == _IPV6_IN_IP)
    rows = np.flatnonzero((vxlan | wrapped | (outer.protocol == _GRE)) & (outer.fragment == WHOLE))
    if not len(rows) or len(np.unique(outer.source[rows].keys())) > _MAX_TUNNEL_ENDS:
        return outer
    at, vxlan, wrapped = at[rows], vxlan[rows], wrapped[rows]
    options, carried = data.u8[at].astype(np.int64), data.u16[at + 2].astype(np.int32)
    gre_bytes = 4 + 4 * np.bitwise_count(options & 0xB0).astype(np.int64)
    mirror_bytes = np.select([carried == _ERSPAN_3, carried == _ERSPAN_2], [12, options >> 1 & 8])
    mirrored = vxlan | np.isin(carried, (_ERSPAN_2, _ERSPAN_3))
    kind = np.select([wrapped, mirrored], [SOME_IP, ETHERNET], carried)
    at = at + np.select([wrapped, vxlan], [0, 16], gre_bytes + mirror_bytes)
    # Where the inside cannot be read, the outer packet stands, so nothing is skipped.
    inner = _datagrams(data, frames[outer.frame[rows]], at, kind, Gaps())
    order = np.arange(len(outer))
    order[rows[inner.frame]] = len(outer) + np.arange(len(inner))
    return _Datagrams.join([outer, replace(inner, frame=outer.frame[rows[inner.frame]])])[order]


def _transport(data: Bytes, frames: Frames, ip: _Datagrams) -> tuple[Traffic, Array]:
    """The packets, and which of them were captured as far as their ports and flags."""
    at = np.minimum(ip.body, frames.end)
    kept, headed = np.minimum(frames.end - at, ip.body_bytes), ip.fragment != LATER_FRAGMENT
    tcp, udp = headed & (ip.protocol == TCP), headed & (ip.protocol == UDP)
    icmp = headed & ((ip.protocol == ICMP) | (ip.protocol == ICMPV6))
    needed = tcp * 14 + udp * 4 + icmp
    whole = kept >= np.minimum(needed, ip.body_bytes)
    readable = kept >= needed
    tcp, udp, icmp = tcp & readable, udp & readable, icmp & readable
    opening, control = data.u32[at].astype(np.uint32), data.u32[at + 12] * tcp
    ports, numbers = opening * (tcp | udp), data.u64[at + 4] * tcp
    header = np.where(tcp, np.maximum(control >> 26 & 0x3C, 20), (udp | icmp) * 8)
    flags, payload = control >> 16 & 0xFF, np.maximum(ip.body_bytes - header, 0)
    traffic = make_traffic(
        ip.source,
        ip.target,
        time=frames.time,
        source_port=ports >> 16,
        target_port=ports,
        protocol=ip.protocol,
        flags=np.where(icmp, opening >> 24, flags),
        fragment=ip.fragment,
        size=ip.size,
        payload=payload,
        header=header,
        window=control * (kept >= 16),
        sequence=numbers + (numbers >> 32),
    )
    rows = np.flatnonzero(tcp & (payload > 0))
    text = data.u32[at[rows] + header[rows]] * (kept[rows] >= header[rows] + 4)
    short = (flags[rows] & PSH != 0) & (payload[rows] <= _LONGEST_REQUEST)
    short &= WEB_PORTS[traffic.target_port[rows]] & ~np.isin(text >> 16, _TLS_AFTER_HELLO)
    traffic.request[rows] = short | np.isin(text, _METHODS)
    return traffic, whole


def _share_ports(
    traffic: Traffic, identity: Array, leaders: Traffic, leader_keys: Array
) -> tuple[Traffic, Array]:
    """Give later fragments the ports of their first, and return the latest first fragments."""
    keys = mix(traffic.source.keys(), traffic.target.keys(), identity, traffic.protocol)
    first, later = (np.flatnonzero(traffic.fragment == k) for k in (FIRST_FRAGMENT, LATER_FRAGMENT))
    leaders = Traffic.join([leaders, traffic[first]])
    leader_keys = np.concatenate([leader_keys, keys[first]])
    leader = find(keys[later], leader_keys)
    later, leader = later[leader >= 0], leader[leader >= 0]
    traffic.source_port[later] = leaders.source_port[leader]
    traffic.target_port[later] = leaders.target_port[leader]
    return leaders[-_REMEMBERED_FRAGMENTS:], leader_keys[-_REMEMBERED_FRAGMENTS:]
