"""Reads plain text, where a code can be drawn with characters or pasted as base64."""

import itertools
import re
from collections.abc import Iterator

from vedette.qr.carriers.complexity import check_text
from vedette.qr.carriers.drawn import glyphs, mosaic
from vedette.qr.carriers.embedded import embedded_files, uuencoded_files
from vedette.qr.carriers.formats import unknown_format
from vedette.qr.carriers.scope import Findings, Part, Scope

_MIN_LINES = 6  # The smallest code in Braille dots, four rows to a line.
_MULTIPART = re.compile(r"^content-type: ?multipart/", re.IGNORECASE | re.MULTILINE)
_ENCODED_PART = re.compile(r"^content-transfer-encoding: ?base64", re.IGNORECASE | re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")


def read(content: bytes, scope: Scope) -> Findings:
    """A text file. On its own, one that holds nothing to look at is not a carrier."""
    check_text(len(content))
    text = content.decode("utf-8-sig", "replace")
    nothing_found = True
    for found in examine(text, scope.beside(lambda: glyphs.prose(text))):
        nothing_found = False
        yield found
    if nothing_found and not scope.place:
        raise unknown_format("plain text with no picture in it")


def read_utf16(content: bytes, scope: Scope) -> Findings:
    """Text of any format that Windows saved as "Unicode"."""
    check_text(len(content))
    yield Part(content.decode("utf-16", "replace").encode(), scope)


def examine(text: str, scope: Scope) -> Findings:
    """The drawings and the embedded files of a text."""
    check_text(len(text))
    yield from drawings(text, scope)
    if pasted := _pasted_mail(text):
        yield Part(text[pasted.start() :].encode(errors="replace"), scope.at("pasted mail"))
        text = text[: pasted.start()]
    files = itertools.chain(embedded_files(text), uuencoded_files(text))
    for number, content in enumerate(files, start=1):
        yield Part(content, scope.at(f"embedded file {number}"))


def _pasted_mail(text: str) -> re.Match[str] | None:
    """Where the source of a mail with encoded parts begins, as reporting tools paste it."""
    start = _MULTIPART.search(text) if "ultipart/" in text else None
    return start if start and _ENCODED_PART.search(text, start.end()) else None


def drawings(text: str, scope: Scope) -> Findings:
    """A picture of each run of lines that is drawn rather than written."""
    if not glyphs.may_draw(text):
        return
    for lines in _drawn_runs(text):
        scope.budget.spend()
        marks = (
            mark._replace(top=mark.top + row * glyphs.HEIGHT)
            for row, line in enumerate(lines)
            for mark in glyphs.marks(line, mosaic.BLACK)
        )
        yield from mosaic.pictures(marks, scope)


def _drawn_runs(text: str) -> Iterator[list[str]]:
    # Empty lines are dropped because converters double-space text, and no row of a code is blank.
    lines = filter(str.strip, (_QUOTE_MARKS.sub("", line) for line in text.splitlines()))
    for drawn, run in itertools.groupby(lines, glyphs.is_drawing):
        if drawn and len(rows := [line.expandtabs() for line in run]) >= _MIN_LINES:
            yield rows
