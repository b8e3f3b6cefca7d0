"""Reads Outlook's .msg files ([MS-OXMSG])."""

import io
import re
from dataclasses import dataclass, replace

import compressed_rtf
import olefile

from vedette.core.errors import InputError
from vedette.qr.carriers.damage import contained, damaged, parsing, sealed_document
from vedette.qr.carriers.documents import rtf
from vedette.qr.carriers.mail.message import Attachment, read_message
from vedette.qr.carriers.mail.mime import decode_text
from vedette.qr.carriers.scope import PART_BYTES, Findings, Scope

_SUBJECT, _BODY, _RTF, _HTML = "0037", "1000", "1009", "1013"
_DATA, _SHORT_NAME, _NAME, _CONTENT_ID, _DISPLAY_NAME = "3701", "3704", "3707", "3712", "3001"
_UNICODE, _NARROW, _BINARY, _STORAGE = "001f", "001e", "0102", "000d"
_PROPERTY = "__substg1.0_"
# The entry of PidTagInternetCodepage among the properties of fixed size.
_CODE_PAGE = re.compile(rb"\x03\0\xde\x3f....(....)", re.DOTALL)


@dataclass(frozen=True)
class _Storage:
    """The properties of one message or attachment."""

    file: olefile.OleFileIO
    entry: olefile.olefile.OleDirectoryEntry
    scope: Scope

    def child(self, name: str) -> "_Storage | None":
        entry = self.entry.kids_dict.get(name)
        return replace(self, entry=entry) if entry else None

    def stream(self, name: str) -> bytes:
        entry = self.entry.kids_dict.get(name)
        if entry is None:
            return b""
        self.scope.budget.spend(PART_BYTES + entry.size)
        # Opening by path searches every sibling, which is quadratic in the attachments.
        content: bytes = self.file._open(entry.isectStart, entry.size).read()
        if len(content) < entry.size:
            raise damaged("Outlook message")
        return content

    def binary(self, tag: str) -> bytes:
        return self.stream(f"{_PROPERTY}{tag}{_BINARY}")

    def text(self, tag: str) -> str:
        if wide := self.stream(f"{_PROPERTY}{tag}{_UNICODE}"):
            return decode_text(wide, "utf-16-le").rstrip("\0")
        if narrow := self.stream(f"{_PROPERTY}{tag}{_NARROW}") or self.binary(tag):
            page = _CODE_PAGE.search(self.stream("__properties_version1.0"))
            return decode_text(narrow, page and f"cp{int.from_bytes(page[1], 'little')}").rstrip(
                "\0"
            )
        return ""


def read(content: bytes, scope: Scope) -> Findings:
    """A compound file, if it is a message. Old and encrypted Office files share the container."""
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        root = _Storage(file, file.root, scope)
        if root.child("encryptedpackage"):
            raise sealed_document()
        yield from _read_message(root, scope)
        if file.parsing_issues and any(_is_loss(issue) for _, issue in file.parsing_issues):
            raise damaged("Outlook message")


def _is_loss(issue: str) -> bool:
    return "out of range" in issue or "incomplete" in issue.lower()


def _read_message(message: _Storage, scope: Scope) -> Findings:
    names = message.entry.kids_dict
    if not any(name.startswith(_PROPERTY) for name in names):
        raise InputError(
            "input.unsupported",
            "The file is an old Office document or an embedded object, which Vedette does not "
            "open; scan a copy saved as PDF.",
        )
    attachments, messages = [], []
    for number, key in enumerate(sorted(n for n in names if n.startswith("__attach")), start=1):
        storage, name = replace(message, entry=names[key]), f"attachment {number}"
        try:
            with parsing("attachment"):
                name = next(
                    filter(None, map(storage.text, (_NAME, _SHORT_NAME, _DISPLAY_NAME))), name
                )
                if inner := storage.child(f"{_PROPERTY}{_DATA}{_STORAGE}"):
                    messages.append((name, inner))
                else:
                    address = f"cid:{storage.text(_CONTENT_ID).strip('<>')}"
                    attachments.append(Attachment(name, storage.binary(_DATA), address))
        except InputError as error:
            yield scope.at(name).gap(error.code, error.message)
    subject, body, markup = message.text(_SUBJECT), message.text(_BODY), message.text(_HTML)
    packed = b"" if markup else message.binary(_RTF)
    yield from read_bodies(subject, body, markup, packed, attachments, scope)
    for name, inner in messages:
        inner_scope = scope.beside(f"{subject}\n{body}").at(name)
        yield from contained(_read_nested(inner, inner_scope), inner_scope, "Outlook message")


def _read_nested(message: _Storage, scope: Scope) -> Findings:
    yield from _read_message(message, scope.deeper())


def read_bodies(
    subject: str, body: str, markup: str, packed: bytes, attachments: list[Attachment], scope: Scope
) -> Findings:
    """A message whose formatted body may be `packed` as compressed RTF, as Outlook keeps it."""
    if packed:
        try:
            document = rtf.parse(_decompress(packed), scope)
        except InputError as error:
            yield scope.at("body").gap(error.code, error.message)
        else:
            attachments = [*attachments, *document.files]
            body, markup = (body, document.text) if document.is_html else (document.text, markup)
    yield from read_message(subject, [body], [markup] if markup else [], attachments, scope)


def _decompress(packed: bytes) -> bytes:
    try:
        content: bytes = compressed_rtf.decompress(packed)
    except Exception as error:  # The library raises nothing more specific.
        raise damaged("formatted text") from error
    return content
