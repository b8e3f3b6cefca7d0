"""Finds files that are written out inside text: data URIs, bare base64 and uuencoding."""

import binascii
import re
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

_BASE64 = r"[A-Za-z0-9+/\s]"
_DATA_URI = re.compile(
    r"(?i:data:[\w/+.;= -]{0,100}?;\s*base64\s*,)(?>[A-Za-z0-9+/\s]++|%[0-9A-Fa-f]{2}|\\/)*+"
)
# How PNG, JPEG and GIF files start, in base64.
_STARTS = ("iVBORw0KGg", "/9j/4", "/9j/2", "/9j/7", "R0lGOD")
_BARE_PICTURE = re.compile(rf"(?<![A-Za-z0-9+/\r\n])\s*+((?:{'|'.join(_STARTS)}){_BASE64}{{60,}}+)")
_UUENCODED = re.compile(r"^begin [0-7]{3,4} .+\n((?>[ -M`][ -`]*\r?\n)++)", re.MULTILINE)
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]+")


def from_base64(encoded: bytes) -> bytes:
    """Decode as leniently as mail programs do: stray characters and bad padding are ignored."""
    try:
        return binascii.a2b_base64(encoded + b"==")
    except binascii.Error:
        digits = _NOT_BASE64.sub(b"", encoded)
        return binascii.a2b_base64(digits[: len(digits) // 4 * 4])


def from_data_uri(uri: str) -> bytes | None:
    """The file in a data URI; None for any other address."""
    header, comma, payload = uri.partition(",")
    if not (comma and header.lstrip()[:5].lower() == "data:"):
        return None
    content = unquote_to_bytes(payload)
    return from_base64(content) if header.rstrip().lower().endswith("base64") else content


def embedded_files(text: str) -> Iterator[bytes]:
    """Each base64 file in a text, wherever it stands: in a script, a style sheet, a vCard."""
    if "base64" in text or "BASE64" in text:
        yield from filter(None, (from_data_uri(uri[0]) for uri in _DATA_URI.finditer(text)))
        text = _DATA_URI.sub("", text)
    if any(start in text for start in _STARTS):
        yield from (from_base64(match[1].encode()) for match in _BARE_PICTURE.finditer(text))


def uuencoded_files(text: str) -> Iterator[bytes]:
    """Each file between `begin 644 name` and `end`, as mail held them before MIME."""
    for block in _UUENCODED.finditer(text) if "begin " in text else ():
        yield b"".join(map(binascii.a2b_uu, block[1].splitlines()))
