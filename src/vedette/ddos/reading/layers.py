"""Steps over link layers, tags and tunnels to the IP header of each frame."""

from collections import Counter

import numpy as np

from vedette.ddos.arrays import Array
from vedette.ddos.reading.frames import Frames, at_every_byte
from vedette.ddos.reading.gaps import Gaps

IPV4, IPV6 = 0x0800, 0x86DD
ETHERNET = 0x6558
SOME_IP = 0x10000
"""Not an EtherType: IP of the version that its first byte gives."""
_PPP, _NOTHING = 0x10001, 0x10002
_VLANS, _MPLS, _PPPOE = (0x8100, 0x88A8, 0x9100, 0x9200), (0x8847, 0x8848), 0x8864
_LONGEST_802_3 = 1500
_MAX_LAYERS = 16

_FIXED_LINKS = {
    **dict.fromkeys((12, 14, 101, 228, 229), (0, SOME_IP)),
    **dict.fromkeys((0, 108), (4, SOME_IP)),
    **dict.fromkeys((9, 50), (0, _PPP)),
    1: (0, ETHERNET),
    51: (0, _PPPOE),
}
"""By link type: the header's length, and what follows it."""
_TYPED_LINKS = {104: (4, 2), 113: (16, 14), 276: (20, 0)}
"""By link type: the header's length, and where in it the EtherType is."""
_OTHER_LINKS = {
    6: "Token Ring",
    10: "FDDI",
    105: "IEEE 802.11",
    107: "Frame Relay",
    117: "pflog",
    119: "802.11 with Prism",
    127: "802.11 with radiotap",
    **dict.fromkeys(range(147, 163), "private use"),
    **dict.fromkeys((187, 201, 251, 256), "Bluetooth"),
    **dict.fromkeys((189, 220, 249), "USB"),
    192: "PPI",
    195: "IEEE 802.15.4",
    197: "ERF",
    227: "SocketCAN",
    239: "NFLOG",
}
_NAMED_LINKS = 8
_OTHER_WRAPPINGS = {
    0x22F3: "TRILL",
    0x88E5: "MACsec",
    0x88E7: "MAC-in-MAC",
    0x8903: "FabricPath",
    0x8926: "VN-Tag",
    0x893F: "E-Tag",
    0x894F: "NSH",
}
"""By EtherType: what can hold IP, but is not opened."""
_WRAPPED = tuple(_OTHER_WRAPPINGS)


class Bytes:
    """Big-endian numbers at any offsets of a buffer."""

    def __init__(self, buffer: bytes) -> None:
        self.u8, self.u16 = at_every_byte(buffer, "u1"), at_every_byte(buffer, ">u2")
        self.u32, self.u64 = at_every_byte(buffer, ">u4"), at_every_byte(buffer, ">u8")


def skip_link(data: Bytes, frames: Frames, gaps: Gaps) -> tuple[Array, Array]:
    """The offset after each frame's link header, and the EtherType of what is there."""
    at, kind = frames.start.copy(), np.full(len(frames), _NOTHING, np.int32)
    uniform = frames.link.min() == frames.link.max()
    for number, link in enumerate(
        (frames.link[:1] if uniform else np.unique(frames.link)).tolist()
    ):
        rows = slice(None) if uniform else frames.link == link
        if link in _FIXED_LINKS:
            length, kind[rows] = _FIXED_LINKS[link]
        elif link in _TYPED_LINKS:
            length, where = _TYPED_LINKS[link]
            kind[rows] = data.u16[at[rows] + where]
        else:
            name = f"link type {link} ({_OTHER_LINKS.get(link, 'unknown')})"
            name = name if number < _NAMED_LINKS else "further link types"
            message = f"Vedette does not read {name}. Packets skipped: {{count}}."
            gaps.add("ddos.unknown_link_type", message, len(at[rows]))
            continue
        at[rows] += length
    return at, kind


def skip_tags(data: Bytes, at: Array, kind: Array, end: Array, gaps: Gaps) -> None:
    """Advance `at` and `kind` in place until each is at IP, at something else or past `end`."""
    rows = np.arange(len(at))
    for _ in range(_MAX_LAYERS):
        rows = rows[(kind[rows] != IPV4) & (kind[rows] != IPV6) & (at[rows] < end[rows])]
        closed = kind[rows][np.isin(kind[rows], _WRAPPED)]
        for wrapping, count in Counter(closed.tolist()).items():
            name = _OTHER_WRAPPINGS[wrapping]
            message = f"Vedette does not read inside {name}. Packets skipped: {{count}}."
            gaps.add("ddos.unknown_link_type", message, count)
        length, inner = _one_layer(data, at[rows], kind[rows])
        at[rows] += length
        kind[rows] = inner
        rows = rows[inner != _NOTHING]
        if not len(rows):
            return
    message = f"Packets with more than {_MAX_LAYERS} tags were skipped: {{count}}."
    gaps.add("ddos.too_deep", message, np.count_nonzero(~np.isin(kind[rows], (IPV4, IPV6))))


def _one_layer(data: Bytes, at: Array, kind: Array) -> tuple[Array | int, Array]:
    if (kind == ETHERNET).all():
        return 14, data.u16[at + 12].astype(np.int32)
    first, word = data.u8[at], data.u16[at].astype(np.int32)
    # Under the last MPLS label is IP, or a pseudowire: Ethernet, perhaps after a control word.
    mpls, bottom = np.isin(kind, _MPLS), data.u8[at + 2] & 1 == 1
    ppp, compressed = kind == _PPP, first & 1 == 1
    carried = np.where(compressed, first, word)
    in_ppp = np.select(
        [np.isin(carried, (0x21, 0x57)), carried == 0x281], [SOME_IP, _MPLS[0]], _NOTHING
    )
    cases = [
        (kind == ETHERNET, 14, data.u16[at + 12]),
        (np.isin(kind, _VLANS), 4, data.u16[at + 2]),
        (mpls & ~bottom, 4, kind),
        (mpls & (data.u8[at + 4] >> 4 == 0), 8, ETHERNET),
        (mpls & ~np.isin(data.u8[at + 4] >> 4, (4, 6)), 4, ETHERNET),
        (mpls, 4, SOME_IP),
        (kind == _PPPOE, 6, _PPP),
        (ppp & (word == 0xFF03), 2, _PPP),
        (ppp, np.where(compressed, 1, 2), in_ppp),
        ((kind == SOME_IP) & (first >> 4 == 4), 0, IPV4),
        ((kind == SOME_IP) & (first >> 4 == 6), 0, IPV6),
        ((kind <= _LONGEST_802_3) & (word == 0xAAAA), 8, data.u16[at + 6]),
    ]
    tests, lengths, inner = zip(*cases, strict=True)
    return np.select(tests, lengths, 0), np.select(tests, inner, np.int32(_NOTHING))
