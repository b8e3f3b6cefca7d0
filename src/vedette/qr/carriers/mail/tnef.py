"""Reads winmail.dat ([MS-OXTNEF]), in which Outlook packs a mail's body and attachments."""

import re
import struct
from collections.abc import Iterator

from vedette.qr.carriers.damage import damaged
from vedette.qr.carriers.mail.message import Attachment
from vedette.qr.carriers.mail.mime import decode_text
from vedette.qr.carriers.mail.outlook import read_bodies
from vedette.qr.carriers.scope import PART_BYTES, Findings, Scope

_HEADER_BYTES, _CHECKSUM_BYTES, _INTERFACE_ID_BYTES = 6, 2, 16
_ATTRIBUTE = struct.Struct("<xH2xI")
_SUBJECT, _BODY, _DATA, _TITLE = 0x8004, 0x800C, 0x800F, 0x8010
_MESSAGE_PROPERTIES, _ATTACHMENT_PROPERTIES = 0x9003, 0x9005
# A property's type and identifier, as they are stored.
_RTF, _HTML, _OBJECT = b"\x02\x01\x09\x10", b"\x02\x01\x13\x10", b"\x0d\x00\x01\x37"


def read(content: bytes, scope: Scope) -> Findings:
    """The body and the attachments."""
    subject = body = markup = name = ""
    packed = b""
    attachments: list[Attachment] = []
    for kind, value in _attributes(content, scope):
        if kind == _SUBJECT:
            subject = _text(value)
        elif kind == _BODY:
            body = _text(value)
        elif kind == _TITLE:
            name = _text(value)
        elif kind == _MESSAGE_PROPERTIES:
            markup, packed = _text(_property(value, _HTML)), _property(value, _RTF)
        elif kind in (_DATA, _ATTACHMENT_PROPERTIES):
            data = value if kind == _DATA else _property(value, _OBJECT)[_INTERFACE_ID_BYTES:]
            if data:
                attachments.append(Attachment(name or f"attachment {len(attachments) + 1}", data))
                name = ""
    yield from read_bodies(subject, body, markup, packed, attachments, scope)


def _attributes(content: bytes, scope: Scope) -> Iterator[tuple[int, bytes]]:
    position = _HEADER_BYTES
    while position + _ATTRIBUTE.size <= len(content):
        scope.budget.spend(PART_BYTES)
        kind, size = _ATTRIBUTE.unpack_from(content, position)
        start = position + _ATTRIBUTE.size
        if start + size > len(content):
            raise damaged("winmail.dat")
        yield kind, content[start : start + size]
        position = start + size + _CHECKSUM_BYTES


def _property(properties: bytes, tag: bytes) -> bytes:
    """A property of variable size, which is stored as its tag, a count of one, and its size."""
    found = re.search(re.escape(tag) + rb"\x01\0\0\0(....)", properties, re.DOTALL)
    return properties[found.end() :][: int.from_bytes(found[1], "little")] if found else b""


def _text(value: bytes) -> str:
    return decode_text(value, None).rstrip("\0")
