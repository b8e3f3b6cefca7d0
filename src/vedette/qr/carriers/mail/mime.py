"""Splits a MIME message into its leaves.

The standard library's parser walks every line of every attachment in Python, and recurses without
a bound. Here it parses only the headers that matter, and boundaries are found by search.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message

from vedette.qr.carriers.embedded import from_base64
from vedette.qr.carriers.parts import Gap
from vedette.qr.carriers.scope import PART_BYTES, Scope

_HEADER_LINES = re.compile(rb"(?>(?:[!-9;-~]++[ \t]*+:|[ \t])[^\n]*+(?:\n|\Z))*+")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t\r]*+(?=\n|\Z)")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_WANTED_HEADER = re.compile(
    rb"^(subject|content-(?:type|transfer-encoding|disposition|id|location))[ \t]*:"
    rb"(.*+(?>\n[ \t].*+)*+)",
    re.IGNORECASE | re.MULTILINE,
)
# Splitting a header into parameters takes time that grows with the square of its length.
_MAX_HEADER_BYTES = 4096


@dataclass(frozen=True)
class Entity:
    """A message, or one of its parts."""

    headers: Message
    body: bytes

    def header(self, name: str) -> str:
        """A header as a mail program shows it; empty if it is absent."""
        return _decode_words(str(self.headers.get(name, "")))

    @property
    def filename(self) -> str:
        try:
            return _decode_words(self.headers.get_filename(""))
        except (TypeError, ValueError):
            return ""

    def content(self) -> bytes:
        """The body without its transfer encoding."""
        encoding = self.header("content-transfer-encoding").lower()
        if encoding.startswith("base64"):
            return from_base64(self.body)
        if encoding.startswith("quoted-printable"):
            return binascii.a2b_qp(self.body)
        if "uue" in encoding:
            self.headers.set_payload(self.body.decode("ascii", "surrogateescape"))
            decoded = self.headers.get_payload(decode=True)
            return decoded if isinstance(decoded, bytes) else self.body
        return self.body


def decode_text(content: bytes, charset: str | None) -> str:
    """Text in its declared character set. Mail programs show it even if that is made up."""
    try:
        return content.decode(charset or "utf-8", "replace")
    except (LookupError, ValueError):
        return content.decode("utf-8", "replace")


def parse_entity(content: bytes) -> Entity:
    """Separate headers from body."""
    lines = _HEADER_LINES.match(content)
    end = lines.end() if lines else 0
    if end and not content.startswith((b"\n", b"\r\n"), end):
        # A stray line does not end the headers if a content header still follows it.
        blank = _BLANK_LINE.search(content, end)
        if blank and _WANTED_HEADER.search(content, end, blank.start()):
            end = blank.start() + 1
    headers = Message()
    for header in _WANTED_HEADER.finditer(content, 0, end):
        if (name := header[1].decode()) not in headers:
            value = b" ".join(header[2][:_MAX_HEADER_BYTES].split())
            headers[name] = value.decode("utf-8", "replace")
    if content.startswith((b"\n", b"\r\n"), end):
        end = content.index(b"\n", end) + 1
    return Entity(headers, content[end:])


def leaves(entity: Entity, scope: Scope, *, known_whole: bool = False) -> Iterator[Entity | Gap]:
    """The parts that are not themselves lists of parts, in order."""
    if entity.headers.get_content_maintype() != "multipart":
        yield entity
        return
    scope = scope.deeper()
    scope.budget.spend(len(entity.body))
    body, start = b"\n" + entity.body, None
    for at, delimiter in _delimiters(body, entity.headers.get_boundary("")):
        scope.budget.spend(PART_BYTES)
        if start is not None:
            part = parse_entity(body[start:at].removesuffix(b"\r"))
            yield from leaves(part, scope, known_whole=True)
        start = delimiter.end() + 1
        if delimiter[1]:
            return
    yield from leaves(parse_entity(body[start or 1 :]), scope, known_whole=True)
    if not entity.body.strip():
        return  # Only the headers of a mail, as a bounce returns them.
    if known_whole:
        return  # Careless writers leave an inner list open; only the outermost shows a cut.
    yield scope.gap(
        "input.damaged",
        "The mail ends before its last part does; get a new copy.",
        unless_code_found=True,
    )


def _delimiters(body: bytes, boundary: str) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Where each line between parts starts, and its end. A pattern for each mail costs more."""
    opening, position = b"\n--" + boundary.encode(), 0
    while (at := body.find(opening, position)) >= 0:
        position = at + len(opening)
        if end := _AFTER_BOUNDARY.match(body, position):
            yield at, end


def _decode_words(value: str) -> str:
    if "=?" not in value:
        return value
    try:
        words = decode_header(value)
    except (HeaderParseError, UnicodeError):
        return value
    return "".join(w if isinstance(w, str) else decode_text(w, charset) for w, charset in words)
