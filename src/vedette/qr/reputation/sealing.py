"""Authenticated encryption for the cache: AES-SIV (RFC 5297), which needs no nonce."""

import zlib
from typing import Any

_TAG_BYTES = 16
_PADDED_TO_BYTES = 512
"""So that an entry's size says little about its link."""


def seal(value: bytes, key: bytes) -> bytes:
    """`value` in a form that only the holder of the 32-byte `key` can read or change."""
    packed = zlib.compress(value)
    padded = packed + bytes(-len(packed) % _PADDED_TO_BYTES)
    hidden, tag = _cipher(key).encrypt_and_digest(padded)
    return bytes(tag + hidden)


def unseal(sealed: object, key: bytes) -> bytes | None:
    """The value, or None if `sealed` is damaged or was made with another key."""
    if not isinstance(sealed, bytes):
        return None
    tag, hidden = sealed[:_TAG_BYTES], sealed[_TAG_BYTES:]
    try:
        padded = _cipher(key).decrypt_and_verify(hidden, tag)
    except ValueError:
        return None
    return zlib.decompressobj().decompress(padded)


def _cipher(key: bytes) -> Any:
    # Most files hold no code and have no entry, and this import costs more than scanning one.
    from Cryptodome.Cipher import AES

    return AES.new(key, AES.MODE_SIV)
