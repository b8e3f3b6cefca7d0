"""Parses HTML as a browser does, short of what would take quadratic time or memory."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from vedette.core.errors import InputError
from vedette.qr.carriers.complexity import check_markup, too_complex
from vedette.qr.carriers.drawn import glyphs

_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*+)", re.IGNORECASE)
_CLOSES_ITSELF = re.compile(
    "t[drh]|tbody|p|li|d[dt]|option|br|hr|img|input|meta|link|col|area|wbr"
    "|rect|path|circle|ellipse|line|poly(?:gon|line)|use|stop|image|[ovw]:.*"
)
# For each tag, the parser may search or copy all the elements that are still open.
_MAX_TAGS_TIMES_OPEN = 8_000_000
_LINE_ENDS = "br,p,div,td,li,h1,h2,h3,h4,pre"


def parse(markup: str | bytes) -> LexborHTMLParser:
    """The tree of a document. Bytes are decoded as they declare."""
    outline = markup if isinstance(markup, str) else markup.decode("latin-1")
    n_tags = outline.count("<")
    check_markup(len(outline), n_tags)
    if n_tags**2 > _MAX_TAGS_TIMES_OPEN and n_tags * _most_open(outline) > _MAX_TAGS_TIMES_OPEN:
        raise too_complex("The web page leaves too many tags open")
    try:
        return LexborHTMLParser(markup, encoding=True)
    except SelectolaxError as error:
        # No markup is invalid, so the parser only fails when it cannot allocate.
        raise too_complex("The web page does not fit in memory") from error


def visible_text(markup: str | bytes) -> str:
    """The words of a document; none if it cannot be parsed, which its reader reports."""
    try:
        tree = parse(markup)
    except InputError:
        return ""
    tree.strip_tags(["script", "style"], recursive=True)
    for node in tree.css(_LINE_ENDS):
        node.insert_after("\n")
    return glyphs.prose(tree.text())


def _most_open(markup: str) -> int:
    still_open: Counter[str] = Counter()
    n_open = most = 0
    for closes, name in _TAG.findall(markup.lower()):
        if not _CLOSES_ITSELF.fullmatch(name) and (still_open[name] or not closes):
            step = -1 if closes else 1
            still_open[name] += step
            n_open += step
            most = max(most, n_open)
    return most
