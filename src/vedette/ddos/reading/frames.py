"""The frames of a pcap or pcapng file, found block by block."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vedette.core.errors import InputError
from vedette.ddos.arrays import Array, Columns
from vedette.ddos.reading.blocks import Blocks
from vedette.ddos.traffic import LAST_SECOND, SECOND

MAX_RECORD_BYTES = 1 << 24
MAX_INTERFACES = 1 << 16
SLACK = bytes(256)
"""Follows the last frame, so that a header can be fetched before its length is checked."""

_PCAPNG = b"\n\r\r\n"
_PCAP_LAYOUTS = {0xA1B2C3D4: (1, 16), 0xA1B23C4D: (1000, 16), 0xA1B2CD34: (1, 24)}
"""By magic number: ticks in a microsecond, and bytes in a record's header."""
_PCAP_MAGIC = {
    struct.pack(f"{order}I", magic): (order, *layout)
    for magic, layout in _PCAP_LAYOUTS.items()
    for order in "<>"
}
_PCAP_HEADER_BYTES = 24
_BYTE_ORDERS = {b"\x4d\x3c\x2b\x1a": "<", b"\x1a\x2b\x3c\x4d": ">"}
_INTERFACE, _OLD_PACKET, _SIMPLE_PACKET, _PACKET = 1, 2, 3, 6
_RESOLUTION_OPTION, _OFFSET_OPTION = 9, 14


@dataclass(frozen=True)
class Frames(Columns):
    """Where each frame lies in a buffer."""

    start: Array
    end: Array
    wire_bytes: Array
    time: Array
    link: Array


def capture_format(head: bytes) -> str | None:
    """`pcap` or `pcapng`, from a file's first bytes."""
    return "pcap" if head[:4] in _PCAP_MAGIC else "pcapng" if head[:4] == _PCAPNG else None


def at_every_byte(buffer: bytes, kind: str) -> Array:
    """A view whose entry i is the number of this type that begins at byte i."""
    return np.ndarray((len(buffer) - np.dtype(kind).itemsize + 1,), kind, buffer, strides=(1,))


def read_frames(blocks: Blocks, kind: str) -> Iterator[tuple[bytes, Frames] | None]:
    """Buffers with their frames, and None for a pause. Raises `InputError` at damage."""
    reader, rest = _Pcap() if kind == "pcap" else _Pcapng(), b""
    for block in blocks:
        if not block:
            yield None
            continue
        buffer, position = b"".join((rest, block, SLACK)), 0
        end = len(buffer) - len(SLACK)
        while True:
            frames, reached = reader.step(buffer, position, end)
            if frames:
                yield buffer, frames
            if reached == position:
                break
            position = reached
        rest = buffer[position:end]
    if rest:
        message = "The capture is cut off in the middle of a record; the results cover the rest."
        raise InputError("ddos.cut_off", message)


def _damaged(what: str) -> InputError:
    return InputError("ddos.damaged", f"The capture is damaged ({what}), and was read that far.")


class _Pcap:
    def __init__(self) -> None:
        self._link = -1
        self._order, self._ticks, self._header = "<", 1, 16

    def step(self, buffer: bytes, position: int, end: int) -> tuple[Frames | None, int]:
        """Read the file's header, or all whole records."""
        # Captures that were joined with `cat` have a file header in the middle.
        if layout := _PCAP_MAGIC.get(buffer[position : position + 4]):
            if end - position < _PCAP_HEADER_BYTES:
                return None, position
            self._order, self._ticks, self._header = layout
            self._link = struct.unpack_from(f"{self._order}I", buffer, position + 20)[0] & 0xFFFF
            return None, position + _PCAP_HEADER_BYTES
        header, found, at = self._header, [], position
        length_at, last = struct.Struct(f"{self._order}8xI").unpack_from, end - header
        while at <= last:
            found.append(at)
            at += length_at(buffer, at)[0] + header
        if not found:
            return None, position
        starts, words = np.array(found), at_every_byte(buffer, f"{self._order}u4")
        seconds, kept, wire = words[starts], words[starts + 8], words[starts + 12]
        ends = starts + header + kept
        broken = (np.maximum(kept, wire) > MAX_RECORD_BYTES) | ((kept | wire) == 0)
        if broken[0]:
            raise _damaged("a record has an impossible length")
        stops = np.flatnonzero(broken | (ends > end))
        count = stops[0] if len(stops) else len(starts)
        time = seconds.astype(np.int64) * SECOND + words[starts + 4] // self._ticks
        link = np.full(len(starts), self._link)
        frames = Frames(starts + header, ends, wire.astype(np.int64), time, link)[:count]
        return frames, int(ends[count - 1]) if count else position


class _Pcapng:
    def __init__(self) -> None:
        self._order = "<"
        self._interfaces: list[tuple[int, int, int]] = []
        """Link type, ticks in a second, and seconds to add."""
        self._table = np.zeros((3, 0), np.int64)
        self._time = 0

    def step(self, buffer: bytes, position: int, end: int) -> tuple[Frames | None, int]:
        """Read one block that describes those after it, or all whole blocks up to the next."""
        if end - position < 12:
            return None, position
        section = buffer.startswith(_PCAPNG, position)
        if section:
            self._order = _BYTE_ORDERS.get(buffer[position + 8 : position + 12], "")
            if not self._order:
                raise _damaged("a section has no byte order")
        head = struct.Struct(f"{self._order}II").unpack_from
        kind, size = head(buffer, position)
        if not 12 <= size <= MAX_RECORD_BYTES or size % 4:
            raise _damaged("a block has an impossible length")
        if position + size > end:
            return None, position
        if section:
            self._interfaces = []
            self._table = self._table[:, :0]
        elif kind == _INTERFACE:
            self._describe(buffer[position + 8 : position + size - 4])
        else:
            return self._packets(buffer, position, end)
        return None, position + size

    def _describe(self, body: bytes) -> None:
        if len(body) < 8 or len(self._interfaces) == MAX_INTERFACES:
            raise _damaged("an interface cannot be read")
        ticks, offset, at = SECOND, 0, 8
        while at + 4 <= len(body):
            code, size = struct.unpack_from(f"{self._order}HH", body, at)
            value = body[at + 4 : at + 4 + size]
            if code == _RESOLUTION_OPTION and value:
                ticks = 2 ** (value[0] & 0x7F) if value[0] & 0x80 else 10 ** value[0]
            elif code == _OFFSET_OPTION and len(value) == 8:
                (offset,) = struct.unpack(f"{self._order}q", value)
            at += 4 + size + -size % 4
        if ticks >= 1 << 63 or abs(offset) > LAST_SECOND:
            raise _damaged("an interface has an impossible clock")
        self._interfaces.append((struct.unpack_from(f"{self._order}H", body)[0], ticks, offset))

    def _packets(self, buffer: bytes, at: int, end: int) -> tuple[Frames | None, int]:
        head, found = struct.Struct(f"{self._order}II").unpack_from, []
        section = int.from_bytes(_PCAPNG)
        while True:
            kind, size = head(buffer, at)
            if size < 12 or at + size > end:
                break
            if kind == _PACKET or kind in (_OLD_PACKET, _SIMPLE_PACKET):
                found.append(at)
            elif kind in (_INTERFACE, section):
                break
            at += size
        if not found:
            return None, at
        frames, sound = self._frames(buffer, np.array(found))
        if not sound[0]:
            raise _damaged("a packet does not fit its block or its interface")
        count = len(found) if sound.all() else int(sound.argmin())
        self._time = int(frames.time[count - 1])
        return frames[:count], at if count == len(found) else found[count]

    def _frames(self, buffer: bytes, at: Array) -> tuple[Frames, Array]:
        if not self._interfaces:
            raise _damaged("a packet comes before any interface")
        if self._table.shape[1] != len(self._interfaces):
            self._table = np.array(self._interfaces).T
        words = at_every_byte(buffer, f"{self._order}u4")
        kind, size, third, kept, wire = (words[at + i].astype(np.int64) for i in (0, 4, 8, 20, 24))
        simple = kind == _SIMPLE_PACKET
        short = at_every_byte(buffer, f"{self._order}u2")[at + 8]
        interface = np.where(kind == _PACKET, third, short * ~simple)
        link, ticks, offset = self._table[:, np.minimum(interface, len(self._interfaces) - 1)]
        stamp = words[at + 12].astype(np.uint64) << np.uint64(32) | words[at + 16]
        seconds, part = np.divmod(stamp, ticks.astype(np.uint64))
        seconds = np.maximum(np.minimum(seconds, LAST_SECOND).astype(np.int64) + offset, 0)
        time = seconds * SECOND + (part * (SECOND / ticks) + 1e-4).astype(np.int64)
        start = np.where(simple, at + 12, at + 28)
        if simple.any():
            # These have no time of their own, and take that of the packet before them.
            before = np.maximum.accumulate(np.where(simple, -1, np.arange(len(at))))
            time = np.where(before < 0, self._time, time[before])
            wire, kept = np.where(simple, third, wire), np.where(simple, third, kept)
            kept = np.where(simple, np.minimum(kept, np.maximum(size - 16, 0)), kept)
        sound = (start + kept <= at + size - 4) & (interface < len(self._interfaces))
        sound &= words[at + size - 4] == size
        return Frames(start, start + kept, wire, time, link), sound
