"""Authenticated encryption for the cache: the SIV construction, from HMAC-SHA-256 and SHAKE-256.

The standard library has both, and loading a cipher library takes longer than all else in a hit.
"""

import hmac
import zlib
from hashlib import shake_256

_TAG_BYTES = 32
_PADDED_TO_BYTES = 512
"""So that an entry's size says little about its link."""


def seal(value: bytes, key: bytes) -> bytes:
    """`value` in a form that only the holder of `key` can read or change."""
    packed = zlib.compress(value)
    padded = packed + bytes(-len(packed) % _PADDED_TO_BYTES)
    tag = _tag(padded, key)
    return tag + _masked(padded, key, tag)


def unseal(sealed: object, key: bytes) -> bytes | None:
    """The value, or None if `sealed` is damaged or was made with another key."""
    if not isinstance(sealed, bytes):
        return None
    tag = sealed[:_TAG_BYTES]
    padded = _masked(sealed[_TAG_BYTES:], key, tag)
    if not hmac.compare_digest(tag, _tag(padded, key)):
        return None
    return zlib.decompressobj().decompress(padded)


def _tag(data: bytes, key: bytes) -> bytes:
    return hmac.digest(hmac.digest(key, b"tag", "sha256"), data, "sha256")


def _masked(data: bytes, key: bytes, tag: bytes) -> bytes:
    stream = shake_256(hmac.digest(key, b"mask", "sha256") + tag).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
