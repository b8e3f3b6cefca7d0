"""Reads Word documents as they look with all changes accepted, without notes and comments."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from vedette.core.archives import Archive
from vedette.core.report import Reason
from vedette.core.xmlnames import attribute
from vedette.essay.reading import office
from vedette.essay.reading.document import Document, assemble, damaged, indented_as_quoted
from vedette.essay.reading.office import Style

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A drawing is stored twice, the second time as a fallback for old programs.
_NOT_SHOWN = frozenset(("del", "moveFrom", "Fallback", "pPr", "rPr", "oMath"))
_TWIPS_IN_POINT, _EMUS_IN_POINT = 20, 12_700
_EMBEDDED = Reason(
    "input.unsupported",
    "The document embeds text in another format, which was not read; save it again in Word.",
)


def read(archive: Archive, main: str) -> Document:
    """The paragraphs of the part named `main`, with those of its tables and text boxes."""
    root = office.part(archive, main)
    if root is None:
        raise damaged("document")
    styles, blocks = _styles(archive, root), []
    for paragraph, in_table in _paragraphs(root, in_table=False):
        text = "".join(_text(paragraph))
        kind, indented = office.resolve(attribute(paragraph.find("pPr/pStyle"), "val"), styles)
        if (own := _indented(paragraph)) is not None:
            indented = own
        blocks.append((text, kind or (office.cell_kind(text) if in_table else None), indented))
    gaps = [] if root.find(".//altChunk") is None else [_EMBEDDED]
    sizes = root.iterfind(".//pic/spPr/xfrm/ext")
    gaps += office.picture_gaps((_points(size, "cx"), _points(size, "cy")) for size in sizes)
    return assemble(indented_as_quoted(blocks), "docx", gaps)


def _points(size: Element, side: str) -> float:
    emus = attribute(size, side)
    return float(emus) / _EMUS_IN_POINT if emus.isdecimal() else 0


def _styles(archive: Archive, root: Element) -> dict[str, Style]:
    # The styles are often a hundred times the size of the essay.
    used = {attribute(style, "val") for style in root.iter("pStyle")} - {"Normal"}
    sheet = None if all(map(office.named_kind, used)) else office.part(archive, "word/styles.xml")
    return {
        attribute(style, "styleId"): Style(
            attribute(style.find("name"), "val"),
            attribute(style.find("basedOn"), "val"),
            _indented(style),
        )
        for style in (() if sheet is None else sheet.findall("style"))
    }


def _indented(holder: Element) -> bool | None:
    indent = holder.find("pPr/ind")
    if holder.find("pPr/numPr") is not None or attribute(indent, "hanging") not in ("", "0"):
        return False
    twips = (attribute(indent, "left") or attribute(indent, "start")).partition(".")[0]
    if not (twips.isdecimal() and len(twips) < 10):
        return None
    return int(twips) >= office.MIN_INDENT_POINTS * _TWIPS_IN_POINT


def _paragraphs(parent: Element, in_table: bool) -> Iterator[tuple[Element, bool]]:
    for child in parent:
        if child.tag == "p":
            yield child, in_table
        if len(child) and child.tag not in _NOT_SHOWN:
            yield from _paragraphs(child, in_table or child.tag == "tbl")


def _text(parent: Element) -> Iterator[str]:
    for child in parent:
        if child.tag == "t":
            yield child.text or ""
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag != "p" and child.tag not in _NOT_SHOWN and not _hidden(child):
            yield from _text(child)


def _hidden(run: Element) -> bool:
    mark = run.find("rPr/vanish")
    return mark is not None and attribute(mark, "val") not in ("0", "false", "off")
