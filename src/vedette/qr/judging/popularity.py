"""The popularity of over a million domains, in three bytes each and with nothing to parse.

A domain is known by 38 bits of its BLAKE2b hash, so about one unlisted domain in 200,000 passes for
a listed one. The file holds, little-endian: 65,537 uint32 offsets, one for each value of the first
16 bits; the next 16 bits of every entry, sorted; and for every entry one byte with the last 6 bits
and the popularity.
"""

from array import array
from bisect import bisect_left
from collections.abc import Mapping
from hashlib import blake2b

from vedette.qr.judging.knowledge import Popularity

_BUCKETS = 1 << 16
_OFFSETS_BYTES = 4 * (_BUCKETS + 1)
_POPULARITY_BITS = 0b11
_BY_VALUE = tuple(Popularity)


def _key(domain: str) -> int:
    """40 bits, of which the last two are left free."""
    return int.from_bytes(blake2b(domain.encode(), digest_size=5).digest()) & ~_POPULARITY_BITS


def pack_popularity(domains: Mapping[str, Popularity]) -> bytes:
    """The file that `PopularityTable` reads."""
    entries = sorted(_key(domain) | rank for domain, rank in domains.items())
    offsets = array("I", (bisect_left(entries, bucket << 24) for bucket in range(_BUCKETS + 1)))
    middles = array("H", (entry >> 8 & 0xFFFF for entry in entries))
    return offsets.tobytes() + middles.tobytes() + bytes(entry & 0xFF for entry in entries)


class PopularityTable:
    """Looks domains up in the packed file."""

    def __init__(self, packed: bytes) -> None:
        view = memoryview(packed)
        self._offsets = view[:_OFFSETS_BYTES].cast("I")
        end_of_middles = _OFFSETS_BYTES + 2 * self._offsets[-1]
        self._middles = view[_OFFSETS_BYTES:end_of_middles].cast("H")
        self._ends = view[end_of_middles:]

    def __call__(self, domain: str) -> Popularity:
        key = _key(domain)
        bucket, middle = key >> 24, (key >> 8) & 0xFFFF
        stop = self._offsets[bucket + 1]
        index = bisect_left(self._middles, middle, self._offsets[bucket], stop)
        while index < stop and self._middles[index] == middle:
            if self._ends[index] & ~_POPULARITY_BITS == key & 0xFF:
                return _BY_VALUE[self._ends[index] & _POPULARITY_BITS]
            index += 1
        return Popularity.UNLISTED
