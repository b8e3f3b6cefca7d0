"""A feed on disk: hashes that are searched where they lie, with nothing to load.

The file holds one line of JSON, padded to a multiple of 8 bytes; then a bit for each site that may
have an entry; then the first 64 bits of each entry's BLAKE2b hash, sorted, little-endian.
"""

import json
import mmap
import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

from vedette.qr.reputation.home import StoreError

FORMAT_VERSION = 1
SUFFIX = ".feed"

_BITS_PER_ENTRY = 32
"""So that one unlisted site in 32 or fewer has to be searched for."""
_MAX_HEAD_BYTES = 65_536


@dataclass(frozen=True)
class Heading:
    """What a feed's file says of itself."""

    source: str
    """A file's absolute path, a web address, or `-`."""
    imported: str
    """The time in UTC, in ISO 8601."""
    entries: int
    site_bytes: int
    digest: str
    """Of the entries, so an update that changes none keeps the cache."""


@dataclass(frozen=True)
class Packed:
    """The two tables of a feed."""

    sites: memoryview
    hashes: memoryview

    @property
    def entries(self) -> int:
        """How many different ones it holds."""
        return len(self.hashes)

    def file(self, source: str, imported: str) -> list[bytes | memoryview]:
        """The parts of the feed's file."""
        digest = blake2b(self.hashes, digest_size=16).hexdigest()
        heading = Heading(source, imported, self.entries, len(self.sites), digest)
        line = json.dumps({"format_version": FORMAT_VERSION, **vars(heading)}).encode()
        return [line + b" " * (7 - len(line) % 8) + b"\n", self.sites, self.hashes]


def site_of(host: str) -> int:
    """A number that a host shares with its parents and children, from its last two labels."""
    return crc32(host[host.rfind(".", 0, host.rfind(".")) + 1 :].encode())


def _hash(entry: str) -> bytes:
    return blake2b(entry.encode(errors="replace"), digest_size=8).digest()


def pack(entries: Iterable[str]) -> Packed:
    """Tables for hosts and links, made in under 50 bytes of memory for each."""
    import numpy as np

    hashes, sites = bytearray(), array("I")
    for entry in entries:
        hashes += _hash(entry)
        sites.append(site_of(entry.partition("/")[0]))
    ordered = np.frombuffer(hashes, "<u8")
    ordered.sort()
    ordered = np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))
    bits = np.zeros(8 * (len(ordered) * _BITS_PER_ENTRY // 64 + 1), np.uint8)
    places = np.frombuffer(sites, np.uint32) % (8 * len(bits))
    np.bitwise_or.at(bits, places >> 3, np.uint8(1) << (places & 7).astype(np.uint8))
    return Packed(bits.data, ordered.data)


class Table:
    """An opened feed. It stays whole when its file is replaced."""

    def __init__(self, path: Path) -> None:
        self.name = path.name.removesuffix(SUFFIX)
        again = f"import it again, or run: vedette qr feeds remove {self.name}"
        damaged = StoreError(f"The feed {self.name} is damaged; {again}")
        with path.open("rb") as file:
            try:
                fields = json.loads(file.readline(_MAX_HEAD_BYTES))
                if fields.pop("format_version") != FORMAT_VERSION:
                    raise StoreError(f"The feed {self.name} has another format; {again}")
                self.heading = Heading(**fields)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise damaged from error
            if sys.platform == "win32":
                # There, a mapped file cannot be replaced.
                body = memoryview(file.read())
            else:
                body = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))[file.tell() :]
        if len(body) != self.heading.site_bytes + 8 * self.heading.entries:
            raise damaged
        self._sites, self._site_bits = body, 8 * self.heading.site_bytes
        self._hashes = body[self.heading.site_bytes :].cast("Q")

    def may_hold(self, site: int) -> int:
        """Zero if no entry is on this site; see `site_of`."""
        place = site % self._site_bits
        return self._sites[place >> 3] >> (place & 7) & 1

    def holds(self, entry: str) -> bool:
        """Whether this very host or link is listed."""
        number = int.from_bytes(_hash(entry), "little")
        index = bisect_left(self._hashes, number)
        return index < len(self._hashes) and self._hashes[index] == number
