"""Text that a link carries in disguise: percent escapes, Base64 and hexadecimal."""

import binascii
import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from urllib.parse import unquote

_MAX_ESCAPE_LAYERS = 3
_ENCODED_RUN = re.compile(r"[A-Za-z0-9+_-]{12,}")
_HEX = re.compile(r"(?:[2-7][0-9a-fA-F])+")
_PRINTABLE = re.compile(rb"[ -~]+")


def unescape(text: str) -> str:
    """`text` with its percent escapes undone, also where they are stacked."""
    for _ in range(_MAX_ESCAPE_LAYERS):
        if "%" not in text:
            break
        text = unquote(text)
    return text


def from_base64(text: str) -> bytes:
    """Decode Base64 of either alphabet, padded or not. Empty if `text` is none."""
    try:
        return urlsafe_b64decode(text.rstrip("=") + "==")
    except (binascii.Error, ValueError):
        return b""


def hidden_texts(text: str) -> Iterator[str]:
    """What each run of Base64 or hexadecimal in `text` spells, where that is plain text."""
    for run in _ENCODED_RUN.findall(text):
        if _HEX.fullmatch(run):
            yield bytes.fromhex(run).decode("ascii")
        elif not run.islower() and _PRINTABLE.fullmatch(decoded := from_base64(run)):
            yield decoded.decode("ascii")
