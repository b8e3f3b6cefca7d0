"""Checks that a container's pieces follow one another without a break.

FFmpeg passes over a broken piece in silence, and what is left looks like a paused or a shorter
recording.
"""

import io
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import BinaryIO

MATROSKA = "matroska,webm"
MP4 = "mov,mp4,m4a,3gp,3g2,mj2"

_HEAD_BYTES = 256
_CHUNK_BYTES = 1 << 16
_ENDLESS = 1 << 64


@dataclass
class Delivery:
    """What FFmpeg gave of a file."""

    track: int
    packets: int = 0
    """Of that track."""
    size: int = 0
    """The bytes in the packets of all tracks."""


class _Framing(ABC):
    """One kind of container, as a chain of pieces that state their lengths."""

    @abstractmethod
    def length(self, head: bytes) -> int:
        """The bytes from the start of this piece to the next, or 0 if it is not the one due."""

    def lost(self, _delivery: Delivery, /, *, broken: bool) -> bool:
        """Whether frames may be missing."""
        return broken


class _Boxes(_Framing):
    """MP4. Unless it is fragmented, its index tells of every frame, and padding does no harm."""

    def __init__(self) -> None:
        self._fragmented = False
        self._number: int | None = None
        self._media_bytes = 0

    def length(self, head: bytes) -> int:
        size, kind, header = int.from_bytes(head[:4]), head[4:8], 8
        if size == 1:
            size, header = int.from_bytes(head[8:16]), 16
        if size < header or not kind.isascii():
            return _ENDLESS if (size, kind) == (0, b"mdat") else 0
        self._fragmented |= kind in (b"mvex", b"moof")
        if kind == b"moof":
            last, self._number = self._number, int.from_bytes(head[20:24])
            if last is not None and self._number > last + 1:
                return 0
        elif kind == b"mdat":
            self._media_bytes += size - header
        return header if kind == b"moov" else size

    def lost(self, delivery: Delivery, /, *, broken: bool) -> bool:
        return self._fragmented and (broken or delivery.size < self._media_bytes)


class _Elements(_Framing):
    """Matroska and WebM, down to the blocks."""

    _ENTERED = frozenset(map(bytes.fromhex, ("18538067", "1f43b675")))  # segment and cluster
    _AROUND_CLUSTERS = "1a45dfa3 114d9b74 1549a966 1654ae6b 1c53bb6b 1941a469 1043a770 1254c367"
    _IN_CLUSTERS = "e7 5854 a7 ab a3 a0 af ec bf"
    _PASSED = frozenset(map(bytes.fromhex, f"{_AROUND_CLUSTERS} {_IN_CLUSTERS}".split()))

    def length(self, head: bytes) -> int:
        named = 9 - head[0].bit_length()
        digits = 9 - head[named].bit_length()
        name, header = head[:named], named + digits
        if name in self._ENTERED:
            return header
        size = int.from_bytes(head[named:header]) % (1 << 7 * digits)
        return header + size if name in self._PASSED else 0


class _Tags(_Framing):
    """FLV. Four bytes follow each piece."""

    def length(self, head: bytes) -> int:
        if head.startswith(b"FLV"):
            return int.from_bytes(head[5:9]) + 4
        sound = head[0] in (8, 9, 18) and not any(head[8:11])
        return 11 + int.from_bytes(head[1:4]) + 4 if sound else 0


class _Objects(_Framing):
    """WMV. One that was written as a stream does not state the length of its data."""

    _DATA, _DATA_HEADER_BYTES = bytes.fromhex("3626b275"), 50

    def length(self, head: bytes) -> int:
        size = int.from_bytes(head[16:24], "little")
        return _ENDLESS if head[:4] == self._DATA and size <= self._DATA_HEADER_BYTES else size


class _Cells(_Framing):
    """MPEG-TS, whose cells are numbered from 0 to 15 in each track."""

    _SYNC = 0x47
    _SHAPES = ((188, 0), (192, 4), (204, 0))  # the size, and the bytes before the sync byte

    def __init__(self) -> None:
        self._size = self._prefix = 0
        self._numbers: dict[int, int] = {}
        self._holed: set[int] = set()
        self._stamps: dict[int, bytes] = {}
        self._frames: Counter[int] = Counter()

    def length(self, head: bytes) -> int:
        if not self._size:
            fitting = (shape for shape in self._SHAPES if head[sum(shape)] == self._SYNC)
            self._size, self._prefix = next(fitting, (0, 0))
        cell = head[self._prefix :]
        sync, high, low, flags, extra, marks = cell[:6]
        if sync != self._SYNC:
            return 0
        track, number = (high & 0x1F) << 8 | low, flags & 0x0F
        starts, extended = high & 0x40, flags & 0x20
        spliced = extended and extra and marks & 0x80
        if not spliced and (number - self._numbers.get(track, number)) % 16 > 1:
            self._holed.add(track)
        self._numbers[track] = number
        if starts:
            self._start(track, cell[5 + extra if extended else 4 :].ljust(14))
        return self._size

    def _start(self, track: int, header: bytes) -> None:
        """A large frame comes in several parts, but with one time."""
        if not header.startswith(b"\0\0\1") or not header[6] & 0x80:
            self._holed.add(track)
        elif header[7] & 0x80 and self._stamps.get(track) != header[9:14]:
            self._stamps[track] = header[9:14]
            self._frames[track] += 1

    def lost(self, delivery: Delivery, /, *, broken: bool) -> bool:
        track = delivery.track
        return broken or track in self._holed or delivery.packets < self._frames[track]


_FRAMINGS: dict[str, type[_Framing]] = {
    MP4: _Boxes,
    MATROSKA: _Elements,
    "flv": _Tags,
    "asf": _Objects,
    "mpegts": _Cells,
}


class Audit:
    """Follows a file's framing. A pipe can be read only once, so FFmpeg reads it through this."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._framing: _Framing | None = None
        self._unused = bytearray()
        self._due = 0  # where the next piece starts, from the start of `_unused`
        self._following, self._broken = True, False

    def begin(self, kind: str) -> None:
        """Name the container, as FFmpeg does. What was read before has been kept."""
        self._following = kind in _FRAMINGS
        self._framing = _FRAMINGS[kind]() if self._following else None

    def read(self, size: int) -> bytes:
        """The next bytes."""
        chunk = self._file.read(size)
        if self._following:
            self._unused += chunk
            self._follow(_HEAD_BYTES if chunk else 1)
        return chunk

    def lost(self, delivery: Delivery) -> bool:
        """Whether frames may be missing from a file that FFmpeg has read to its end."""
        if not self._framing:
            return False
        end = 0
        if self._file.seekable():
            end = self._file.seek(0, io.SEEK_END)
            self._file.seek(0)
        while self._following and self.read(_CHUNK_BYTES):
            if end and (passed := min(self._due, end - self._file.tell())) > 0:
                self._file.seek(passed, io.SEEK_CUR)
                self._due -= passed
        cut = 0 < self._due < _ENDLESS // 2
        return self._framing.lost(delivery, broken=self._broken or cut)

    def _follow(self, needed: int) -> None:
        content, at = self._unused, self._due
        while self._framing and self._following and at + needed <= len(content):
            head = bytes(content[at : at + _HEAD_BYTES]).ljust(_HEAD_BYTES, b"\0")
            at += (length := self._framing.length(head))
            self._following, self._broken = bool(length), not length
        self._due = max(at - len(content), 0)
        del content[:at]
