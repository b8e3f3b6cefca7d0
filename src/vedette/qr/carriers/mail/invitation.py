"""Reads calendar invitations (RFC 5545), which are laid out like a mail."""

import re

from vedette.qr.carriers import remote
from vedette.qr.carriers.complexity import check_text
from vedette.qr.carriers.embedded import from_base64, from_data_uri
from vedette.qr.carriers.formats import tidied
from vedette.qr.carriers.mail.message import Attachment, read_message
from vedette.qr.carriers.scope import PART_BYTES, Findings, Scope

_FOLD = re.compile(rb"\r?\n[ \t]")
_PROPERTY = re.compile(r'^([\w-]++)((?>[^":\n]++|"[^"\n]*+")*+):([^\r\n]*+)', re.MULTILINE)
_FILENAME = re.compile(r'FILENAME="?([^";]+)', re.IGNORECASE)
_ALTERNATIVE = re.compile(r'ALTREP="([^"]+)', re.IGNORECASE)
_ESCAPE = re.compile(r"\\(.)")
_WRITTEN = ("SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT")
_ATTACHED = ("ATTACH", "IMAGE")


def read(content: bytes, scope: Scope) -> Findings:
    """The descriptions and attachments of every event."""
    check_text(len(content))
    plain, markup, addresses = [], [], []
    attachments: list[Attachment] = []
    # Lines are folded by bytes, even in the middle of a character.
    for line in _PROPERTY.finditer(_FOLD.sub(b"", tidied(content)).decode("utf-8", "replace")):
        name, parameters, value = line[1].upper(), line[2], line[3]
        file = None
        if name in _WRITTEN:
            plain.append(_unescape(value))
            if alternative := _ALTERNATIVE.search(parameters):
                file = from_data_uri(alternative[1])
        elif name == "X-ALT-DESC":
            markup.append(_unescape(value))
        elif name in _ATTACHED:
            is_base64 = "BASE64" in parameters.upper()
            file = from_base64(value.encode()) if is_base64 else from_data_uri(value)
            if file is None and not value.lower().startswith("cid:"):
                addresses.append(value)
        if file:
            scope.budget.spend(PART_BYTES)
            named = _FILENAME.search(parameters)
            attachments.append(
                Attachment(named[1] if named else f"attachment {len(attachments) + 1}", file)
            )
    yield from read_message("", plain, markup, attachments, scope)
    if addresses:
        yield from remote.unloaded_pictures(
            addresses, scope.beside("\n".join(plain)), shows_own=False
        )
    if b"END:VCALENDAR" not in content.upper():
        yield scope.gap("input.damaged", "The invitation is cut off; get a new copy.")


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], value)
