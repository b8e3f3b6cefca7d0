"""Reads the HTML in which learning platforms export what a student typed into a text box."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape

from vedette.essay.cleaning.draft import Kind
from vedette.essay.reading import office
from vedette.essay.reading.document import Block, Document, assemble

_START = re.compile(r"\s*+<(?:!doctype html|html|body|(?P<part>p|div|h[1-6]))[\s>]", re.IGNORECASE)
# Tags are read as they come, since a tree of tags that are left open takes quadratic time.
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1>|\Z)|<[!?][^<>]*+>"
    r"|<(?P<closes>/?)(?P<tag>[a-z][\w:]*+)[^<>]*+>|(?P<text><?[^<]*+)",
    re.IGNORECASE | re.DOTALL,
)
_KINDS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Kind.HEADING),
    "blockquote": Kind.QUOTATION,
    "pre": Kind.CODE,
}
_BLOCKS = frozenset((*_KINDS, "p", "div", "li", "dt", "dd", "table", "td", "th", "hr"))
_SPACE = re.compile(r"[ \t\r\n]+")
# Python refuses to convert a number of thousands of digits.
_NO_CHARACTER = re.compile(r"&#\d{9,}+;?")


def is_page(name: str, text: str) -> bool:
    """By its name or its tags. Markdown can open with a tag too, but goes on without."""
    if name.lower().endswith((".html", ".htm")):
        return True
    start = _START.match(text)
    return start is not None and (not start["part"] or text.rstrip().endswith(">"))


def read(markup: str) -> Document:
    """The paragraphs of a page or of a piece of one."""
    return assemble(_blocks(markup), "html")


def _blocks(markup: str) -> Iterator[Block]:
    within: Counter[str] = Counter()
    parts: list[str] = []
    for token in _TOKEN.finditer(markup):
        tag = (token["tag"] or "").lower()
        if token["text"]:
            parts.append(_SPACE.sub(" ", unescape(_NO_CHARACTER.sub("", token["text"]))))
        elif tag == "br":
            parts.append("\n")
        elif tag in _BLOCKS:
            if parts:
                yield _block(parts, within)
            parts = []
            within[tag] = max(within[tag] + (-1 if token["closes"] else 1), 0)
    yield _block(parts, within)


def _block(parts: list[str], within: Counter[str]) -> Block:
    text = "".join(parts).strip()
    kind = next((kind for tag, kind in _KINDS.items() if within[tag]), None)
    return text, kind or (office.cell_kind(text) if within["table"] else None)
