"""Reads OpenDocument text with all changes accepted, without notes and comments."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from vedette.core.archives import Archive
from vedette.core.xmlnames import attribute
from vedette.essay.cleaning.draft import Kind
from vedette.essay.reading import office
from vedette.essay.reading.document import (
    Document,
    assemble,
    damaged,
    encrypted,
    indented_as_quoted,
)
from vedette.essay.reading.office import Style

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_NOT_SHOWN = frozenset(("note", "annotation", "tracked-changes", "desc", "title", "binary-data"))
_PARAGRAPHS = ("p", "h")
_LENGTH = re.compile(r"(-?\d{1,6}(?:\.\d+)?)(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72.0, "pt": 1.0}
_SPACE = re.compile(r"[ \t\r\n]+")


def read(archive: Archive) -> Document:
    """The paragraphs of the body, with those of its lists, tables and frames."""
    manifest = office.part(archive, "META-INF/manifest.xml")
    if manifest is not None and manifest.find(".//encryption-data") is not None:
        raise encrypted("document")
    root = office.part(archive, "content.xml")
    if root is None or (body := root.find("body/text")) is None:
        raise damaged("document")
    styles, blocks = _styles(office.part(archive, "styles.xml")) | _styles(root), []
    for paragraph, within in _paragraphs(body, frozenset()):
        text = "".join(_text(paragraph))
        kind, indented = office.resolve(attribute(paragraph, "style-name"), styles)
        if paragraph.tag == "h":
            kind = Kind.HEADING
        elif "table" in within:
            kind = kind or office.cell_kind(text)
        blocks.append((text, kind, indented and "list" not in within))
    pictures = (frame for frame in body.iter("frame") if frame.find("image") is not None)
    sizes = ((_points(frame, "width") or 0, _points(frame, "height") or 0) for frame in pictures)
    return assemble(indented_as_quoted(blocks), "odt", office.picture_gaps(sizes))


def _styles(root: Element | None) -> dict[str, Style]:
    found = () if root is None else root.iter("style")
    styles = (
        Style(attribute(style, "name"), attribute(style, "parent-style-name"), _indented(style))
        for style in found
        if attribute(style, "family") == "paragraph"
    )
    return {style.name: style for style in styles}


def _indented(style: Element) -> bool | None:
    properties = style.find("paragraph-properties")
    if attribute(properties, "text-indent").startswith("-"):
        return False
    margin = _points(properties, "margin-left")
    return None if margin is None else margin >= office.MIN_INDENT_POINTS


def _points(holder: Element | None, name: str) -> float | None:
    length = _LENGTH.fullmatch(attribute(holder, name))
    return float(length[1]) * _POINTS[length[2]] if length else None


def _paragraphs(
    parent: Element, within: frozenset[str]
) -> Iterator[tuple[Element, frozenset[str]]]:
    for child in parent:
        if child.tag in _PARAGRAPHS:
            yield child, within
        if len(child) and child.tag not in _NOT_SHOWN:
            yield from _paragraphs(child, within | {child.tag})


def _text(parent: Element) -> Iterator[str]:
    yield _SPACE.sub(" ", parent.text or "")
    for child in parent:
        if child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag not in _PARAGRAPHS and child.tag not in _NOT_SHOWN:
            yield from _text(child)
        yield _SPACE.sub(" ", child.tail or "")
