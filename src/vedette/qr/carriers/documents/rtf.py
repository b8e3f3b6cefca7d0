"""Reads RTF: its text and pictures, or the HTML that Outlook wraps in it."""

import binascii
import re
from dataclasses import dataclass, field, replace

from vedette.qr.carriers.complexity import check_markup
from vedette.qr.carriers.mail.message import Attachment, read_message
from vedette.qr.carriers.mail.mime import decode_text
from vedette.qr.carriers.pictures.metafile import as_bmp
from vedette.qr.carriers.scope import PART_BYTES, Findings, Scope

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]++)(?P<number>-?\d{1,10})? ?|(?P<hex>(?>\\'[0-9a-fA-F]{2})++)"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}]++)",
    re.DOTALL,
)
_NOT_HEX = re.compile(rb"[^0-9a-fA-F]+")
_CHARACTERS = {b"par": "\n", b"line": "\n", b"row": "\n", b"tab": "\t", b"cell": " "}
_SYMBOLS = {b"~": "\xa0", b"\\": "\\", b"{": "{", b"}": "}", b"\n": "\n", b"\r": "\n"}
_UNSEEN = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"nonshppict", b"mhtmltag")
_FILES = (b"pict", b"objdata")


@dataclass
class Document:
    """What an RTF file holds. `text` is HTML if `is_html`."""

    text: str
    is_html: bool
    files: list[Attachment]
    is_whole: bool


@dataclass
class _Group:
    seen: bool = True
    rtf_only: bool = False
    is_duplicate: bool = False
    fallback_length: int = 1
    file: "_File | None" = None


@dataclass
class _File:
    digits: bytearray = field(default_factory=bytearray)
    is_bitmap: bool = False

    def content(self) -> bytes:
        return as_bmp(_unhex(self.digits)) if self.is_bitmap else _unhex(self.digits)


def read(content: bytes, scope: Scope) -> Findings:
    """An RTF document."""
    document = parse(content, scope)
    plain, markup = ([], [document.text]) if document.is_html else ([document.text], [])
    yield from read_message("", plain, markup, document.files, scope)
    if not document.is_whole:
        yield scope.gap("input.damaged", "The RTF document is cut off; get a new copy.")


def parse(content: bytes, scope: Scope) -> Document:
    """Separate the text of an RTF file from its pictures and objects."""
    parser = _Parser(content, scope)
    parser.run()
    files = [
        Attachment(f"picture {number}", file.content())
        for number, file in enumerate(parser.files, start=1)
    ]
    # A character beyond the basic plane is written as two halves.
    text = "".join(parser.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Document(text, b"\\fromhtml" in content[:200], files, len(parser.groups) == 1)


class _Parser:
    def __init__(self, content: bytes, scope: Scope) -> None:
        self._content, self._scope = content, scope
        self._position = self._to_skip = 0
        self._charset = "cp1252"
        self._optional = False
        self.groups = [_Group()]
        self.text: list[str] = []
        self.files: list[_File] = []

    def run(self) -> None:
        while token := _TOKEN.match(self._content, self._position):
            self._scope.budget.spend()
            self._position = token.end()
            group = self.groups[-1]
            if token["word"]:
                self._obey(token["word"], int(token["number"] or 1), group)
            elif token["brace"] == b"{":
                check_markup(len(self.text), len(self.groups))
                self.groups.append(replace(group))
            elif token["brace"]:
                if len(self.groups) > 1:
                    self.groups.pop()
            elif token["symbol"]:
                self._optional = token["symbol"] == b"*"
                self._write(_SYMBOLS.get(token["symbol"], ""))
            elif group.file and token["text"]:
                group.file.digits += token["text"]
            else:
                raw = (
                    token["text"].translate(None, b"\r\n")
                    if token["text"]
                    else _unhex(token["hex"])
                )
                shown, self._to_skip = raw[self._to_skip :], max(0, self._to_skip - len(raw))
                self._write(decode_text(shown, self._charset))

    def _obey(self, word: bytes, number: int, group: _Group) -> None:
        optional, self._optional = self._optional, False
        if word in _FILES and not group.is_duplicate:
            self._scope.budget.spend(PART_BYTES)
            group.file = _File()
            self.files.append(group.file)
        elif word in _UNSEEN or (optional and word != b"htmltag"):
            group.seen, group.file = False, None
            group.is_duplicate |= word == b"nonshppict"
        elif word == b"bin":
            start, self._position = self._position, self._position + max(number, 0)
            if group.file:
                group.file.digits += binascii.hexlify(self._content[start : self._position])
        elif word == b"dibitmap" and group.file:
            group.file.is_bitmap = True
        elif word == b"htmlrtf":
            group.rtf_only = number != 0
        elif word == b"ansicpg":
            self._charset = f"cp{number}"
        elif word == b"uc":
            group.fallback_length = max(number, 0)
        elif word == b"u":
            self._write(chr(number % 0x10000))
            self._to_skip = group.fallback_length
        else:
            self._write(_CHARACTERS.get(word, ""))

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if text and group.seen and not group.rtf_only and not group.file:
            self.text.append(text)


def _unhex(digits: bytes | bytearray) -> bytes:
    digits = _NOT_HEX.sub(b"", digits)
    return binascii.unhexlify(digits[: len(digits) // 2 * 2])
