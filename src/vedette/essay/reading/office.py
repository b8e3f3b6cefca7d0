"""What Word's and OpenDocument's files share: XML in a ZIP, and named styles."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, fromstring

from vedette.core.archives import Archive
from vedette.core.errors import InputError
from vedette.core.report import Reason
from vedette.core.text import counted
from vedette.core.xmlnames import local_name
from vedette.essay.cleaning.draft import Kind
from vedette.essay.cleaning.paragraphs import ends_sentence
from vedette.essay.reading.document import damaged

MIN_INDENT_POINTS = 24
"""A paragraph that stands in by this much is set apart."""

_MAX_PART_BYTES = 100_000_000
_MAX_TAGS = 3_000_000
_MAX_CELL_WORDS = 20
_MAX_ANCESTORS = 20
_PAGE_POINTS = (300, 500)
_STYLE_KINDS = {
    Kind.HEADING: re.compile(r"heading\d*|(?:sub)?title|caption|author|date|(?:toc|contents)\d+"),
    Kind.QUOTATION: re.compile(r"(?:intense|block)?quot(?:e|ations?)|blocktext"),
    Kind.BIBLIOGRAPHY: re.compile(r"(?:endnote)?bibliography\d*"),
    Kind.CODE: re.compile(r"sourcecode"),
}


@dataclass(frozen=True)
class Style:
    """A paragraph style."""

    name: str
    parent: str = ""
    indented: bool | None = None
    """None where the parent decides."""


def part(archive: Archive, name: str) -> Element | None:
    """The XML in this member, with all namespaces dropped from the tags."""
    member = next((member for member in archive.members if member.filename == name), None)
    if member is None:
        return None
    content = b"" if member.file_size > _MAX_PART_BYTES else archive.read(member)
    if member.file_size > _MAX_PART_BYTES or content.count(b"<") > _MAX_TAGS:
        raise InputError("input.too_complex", "The document is too large; scan it in parts.")
    # No word processor declares entities, which can multiply.
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise damaged("document")
    try:
        root = fromstring(content)
    except (ParseError, LookupError, ValueError) as error:
        raise damaged("document") from error
    for element in root.iter():
        element.tag = local_name(element.tag)
    return root


def named_kind(name: str) -> Kind | None:
    """What the paragraphs in a built-in style are. Those names are English in every language."""
    plain = name.replace("_20_", "").replace(" ", "").lower()
    return next((kind for kind, names in _STYLE_KINDS.items() if names.fullmatch(plain)), None)


def resolve(key: str, styles: dict[str, Style]) -> tuple[Kind | None, bool]:
    """A style's kind, and whether it is indented, with what it inherits."""
    kind = indented = None
    for _ in range(_MAX_ANCESTORS):
        if not key:
            break
        style = styles.get(key, Style(key))
        kind = kind or named_kind(style.name)
        indented = style.indented if indented is None else indented
        key = style.parent
    return kind, bool(indented)


def picture_gaps(sizes: Iterable[tuple[float, float]]) -> list[Reason]:
    """Given the width and height of each picture in points, whether one may be a scanned page."""
    pages = sum(width >= _PAGE_POINTS[0] and height >= _PAGE_POINTS[1] for width, height in sizes)
    message = f"The document has {counted(pages, 'picture')} as large as a page, not examined."
    return [Reason("essay.no_text", message)] if pages else []


def cell_kind(text: str) -> Kind | None:
    """Worksheets have the essay typed into a table, so a long paragraph there is prose."""
    return Kind.TABLE if len(text.split()) <= _MAX_CELL_WORDS and not ends_sentence(text) else None
