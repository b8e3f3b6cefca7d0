"""Checks that a container's pieces follow one another without a break.

FFmpeg passes over a broken piece in silence, and what is left looks like a paused or a shorter
recording.
"""

import io
import re
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import BinaryIO

MATROSKA = "matroska,webm"
MP4 = "mov,mp4,m4a,3gp,3g2,mj2"

_HEAD_BYTES = 256
_CHUNK_BYTES = 1 << 16
_OVERLAP_BYTES = 512
_ENDLESS = 1 << 64
_ANYTHING = re.compile(b".", re.DOTALL)
_NO_PADDING = re.compile(b"[^\0\xff]")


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

    remains = _NO_PADDING
    """Found after a break in the chain, this tells a loss from padding or a maker's trailer."""

    @abstractmethod
    def length(self, head: bytes) -> int:
        """The bytes from the start of this piece to the next, or 0 if it is not the one due."""

    def overwritten(self, _tail_bytes: int, /) -> bool:
        """Whether what follows a break has the length of pieces."""
        return False

    def lost(self, _delivery: Delivery, /, *, broken: bool) -> bool:
        """Whether frames may be missing."""
        return broken


class _Boxes(_Framing):
    """MP4. Unless it is fragmented, its index tells of every frame, and padding does no harm."""

    _A_FRAGMENT = re.compile(b"moof")

    def __init__(self) -> None:
        self._fragmented = False
        self._highest: int | None = None
        self._media_bytes = 0

    def length(self, head: bytes) -> int:
        size, kind, header = int.from_bytes(head[:4]), head[4:8], 8
        if size == 1:
            size, header = int.from_bytes(head[8:16]), 16
        if size < header or not kind.isascii():
            return _ENDLESS if (size, kind) == (0, b"mdat") else 0
        self._fragmented |= kind in (b"mvex", b"moof")
        if kind == b"moof":
            # Each track may count its own fragments.
            number = int.from_bytes(head[header + 12 : header + 16])
            if self._highest is not None and number > self._highest + 1:
                return 0
            self._highest, self.remains = max(number, self._highest or 0), _ANYTHING
        elif kind == b"mdat":
            self._media_bytes += size - header
            self.remains = _NO_PADDING
        elif self.remains is self._A_FRAGMENT:
            return 0
        elif kind == b"mfra":  # the closing index
            self.remains = self._A_FRAGMENT
        return header if kind == b"moov" else size

    def lost(self, delivery: Delivery, /, *, broken: bool) -> bool:
        return self._fragmented and (broken or delivery.size < self._media_bytes)


class _Elements(_Framing):
    """Matroska and WebM, down to the blocks."""

    _SEGMENT, _CLUSTER = map(bytes.fromhex, ("18538067", "1f43b675"))
    _A_CLUSTER = re.compile(re.escape(_CLUSTER))
    _AROUND_CLUSTERS = "1a45dfa3 114d9b74 1549a966 1654ae6b 1c53bb6b 1941a469 1043a770 1254c367"
    _IN_CLUSTERS = "e7 5854 a7 ab a3 a0 af ec bf"
    _PASSED = frozenset(map(bytes.fromhex, f"{_AROUND_CLUSTERS} {_IN_CLUSTERS}".split()))

    def __init__(self) -> None:
        self._left = _ENDLESS  # of the segment

    def length(self, head: bytes) -> int:
        named = 9 - head[0].bit_length()
        digits = 9 - head[named].bit_length()
        name, header = head[:named], named + digits
        unknown = (1 << 7 * digits) - 1
        size = int.from_bytes(head[named:header]) & unknown
        if name == self._SEGMENT:
            live = size in (0, unknown)
            self._left, self.remains = (_ENDLESS, _NO_PADDING) if live else (size, _ANYTHING)
            return header
        if self._left <= 0:
            self.remains = self._A_CLUSTER
            if named != len(self._CLUSTER):
                return 0
        length = header if name == self._CLUSTER else (header + size) * (name in self._PASSED)
        self._left -= length
        return length


class _Tags(_Framing):
    """FLV. Four bytes follow each piece."""

    def length(self, head: bytes) -> int:
        if head.startswith(b"FLV"):
            return int.from_bytes(head[5:9]) + 4
        sound = head[0] in (8, 9, 18) and not any(head[8:11])
        return 11 + int.from_bytes(head[1:4]) + 4 if sound else 0


class _Objects(_Framing):
    """WMV. One that was written as a stream does not state the length of its data."""

    _HEADER, _DATA, _DATA_HEADER_BYTES = "3026b275", "3626b275", 50
    _CLOSING_INDEXES = ("90080033", "d329e2d6", "f803b1fe", "d03fb73c")

    def length(self, head: bytes) -> int:
        name, size = head[:4].hex(), int.from_bytes(head[16:24], "little")
        if name in self._CLOSING_INDEXES or (
            name == self._DATA and size <= self._DATA_HEADER_BYTES
        ):
            return _ENDLESS
        return size if name in (self._HEADER, self._DATA) else 0


class _Cells(_Framing):
    """MPEG-TS, whose cells are numbered from 0 to 15 in each track."""

    _SYNC = ord("G")
    _SHAPES = ((188, 0), (192, 4), (204, 0))  # the size, and the bytes before the sync byte

    def __init__(self) -> None:
        self._size = self._prefix = 0
        self._numbers: dict[int, int] = {}
        self._holed: set[int] = set()
        self._stamps: dict[int, bytes] = {}
        self._frames: Counter[int] = Counter()

    def length(self, head: bytes) -> int:
        if not self._size:
            self._measure(head)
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

    def _measure(self, head: bytes) -> None:
        for size, prefix in self._SHAPES:
            if head[prefix] == head[size + prefix] == self._SYNC:
                self._size, self._prefix = size, prefix
                self.remains = re.compile(b"G.{%d}G.{%d}G" % (size - 1, size - 1), re.DOTALL)
                return

    def _start(self, track: int, header: bytes) -> None:
        """A large frame comes in several parts, but with one time."""
        if not header.startswith(b"\0\0\1") or not header[6] & 0x80:
            self._holed.add(track)
        elif header[7] & 0x80 and self._stamps.get(track) != header[9:14]:
            self._stamps[track] = header[9:14]
            self._frames[track] += 1

    def overwritten(self, tail_bytes: int, /) -> bool:
        return not self._size or tail_bytes % self._size == 0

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
        self._following = True
        self._tail: int | None = None  # the bytes after a break that were let go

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
        if self._tail is None:
            broken = 0 < self._due < _ENDLESS // 2
        else:
            broken = not self._following or self._framing.overwritten(
                self._tail + len(self._unused)
            )
        return self._framing.lost(delivery, broken=broken)

    def _follow(self, needed: int) -> None:
        if not self._framing:
            return
        content, at = self._unused, self._due
        while self._tail is None and at + needed <= len(content):
            head = bytes(content[at : at + _HEAD_BYTES]).ljust(_HEAD_BYTES, b"\0")
            at += (length := self._framing.length(head))
            self._tail = None if length else 0
        if self._tail is not None:
            self._following = not self._framing.remains.search(content, at)
            searched = max(len(content) - _OVERLAP_BYTES - at, 0)
            at, self._tail = at + searched, self._tail + searched
        self._due = max(at - len(content), 0)
        del content[:at]
