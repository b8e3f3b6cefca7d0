"""Restates what an office document draws (cells, shapes, text, pictures) for the HTML layout."""

import re
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

from vedette.core.xmlnames import attribute, local_name
from vedette.qr.carriers.drawn import mosaic
from vedette.qr.carriers.markup import css, xmltree

_EMU_PER_PIXEL = 9525
_CELL_PIXELS = 8
_MAX_REPEAT = 200
_FILL = re.compile(
    rb"<w:shd |<w:color |<w:highlight |<a:solidFill|<a:fillRef |<table:table-cell |<text:span "
)
_PICTURE = re.compile(rb"<a:blip |<draw:image ")
_LIGHT_THEME_COLOURS = ("bg1", "bg2", "lt1", "lt2")
_PLAIN_TAGS = {"tbl": "table", "table": "table", "tr": "tr", "p": "pre", "h": "pre"}
_CELL = re.compile(rb"<(?:\w+:)?c\s([^<>]*+)>")
_REFERENCE = re.compile(rb'\br="([A-Z]{1,3})(\d{1,7})"')
_STYLE = re.compile(rb'\bs="(\d{1,6})"')
# Excel's own numbering: theme 0 and 2 are the light backgrounds, palette 1 and 9 are white.
_LIGHT_CELLS = {("theme", "0"), ("theme", "2"), ("indexed", "1"), ("indexed", "9")}


def may_draw(content: bytes) -> bool:
    """A quick test: whether a part has enough fills for a code, or pictures to join."""
    return len(_PICTURE.findall(content)) > 1 or len(_FILL.findall(content)) >= mosaic.MIN_MARKS


def to_html(element: Element) -> str:
    """An element of WordprocessingML, DrawingML or OpenDocument as HTML with the same colours."""
    name = local_name(element.tag)
    if name in ("Fallback", "instrText", "posOffset", "pPr", "rPr", "tcPr", "tblPr"):
        return ""
    if leaf := _leaf(name, element):
        return leaf
    keeps_text = name in ("t", "span", "p", "h")
    inner = escape(element.text or "") * keeps_text + "".join(
        to_html(child) + escape(child.tail or "") * keeps_text for child in element
    )
    if name in ("tc", "table-cell"):
        return _cell(element, inner)
    if name == "table-row":
        repeats = _count(element, "number-rows-repeated") if len(inner) < 20_000 else 1
        return f"<tr>{inner}</tr>" * min(repeats, 8)
    if name in ("r", "span"):
        return f'<span class="{_class(element)}" style="{_run_style(element)}">{inner}</span>'
    if name in ("sp", "wsp", "pic", "anchor", "frame"):
        return _shape(name, element, inner)
    if tag := _PLAIN_TAGS.get(name):
        return f"<{tag}>{inner}</{tag}>"
    # The picture of an inline drawing flows with the text, whatever offset it states.
    return inner.replace("position:absolute", "", 1) if name == "inline" else inner


def _leaf(name: str, element: Element) -> str:
    if name in ("br", "line-break"):
        return "<br>"
    if name == "s":
        return " " * _count(element, "c")
    if name == "style" and attribute(element, "name"):
        properties = {local_name(key): value for child in element for key, value in child.items()}
        rules = ";".join(
            f"{key}:{properties[key]}" for key in ("color", "background-color") if key in properties
        )
        return f"<style>.{escape(attribute(element, 'name'))}{{{escape(rules)}}}</style>"
    return ""


def _cell(element: Element, inner: str) -> str:
    properties = element.find("{*}tcPr")
    spans = [element] if properties is None else [element, *properties.findall("{*}gridSpan")]
    across = max(
        _count(node, key)
        for node in spans
        for key in ("gridSpan", "val", "number-columns-repeated")
    )
    if attribute(element, "hMerge"):
        return ""
    # An empty paragraph stands in every cell.
    inner = inner.replace("<pre></pre>", "")
    return (
        f'<td colspan="{across}" class="{_class(element)}" bgcolor="{_fill(properties)}" '
        f'width="{across * _CELL_PIXELS}" height="{_CELL_PIXELS}">{inner}</td>'
    )


def _shape(name: str, element: Element, inner: str) -> str:
    if name == "frame":
        source = attribute(element.find("{*}image"), "href")
        x, y, width, height = (
            escape(attribute(element, key)) for key in ("x", "y", "width", "height")
        )
        placed = f"position:absolute;left:{x};top:{y};" if x else ""
        style = f"{placed}width:{width};height:{height}"
    elif name == "anchor":
        x, y = (_pixels(element.findtext(f"{{*}}position{axis}/{{*}}posOffset")) for axis in "HV")
        return f'<span style="position:absolute;left:{x};top:{y}">{inner}</span>'
    else:
        source = attribute(element.find("{*}blipFill/{*}blip"), "embed")
        offset, extent = (element.find(f"{{*}}spPr/{{*}}xfrm/{{*}}{tag}") for tag in ("off", "ext"))
        x, y = (_pixels(attribute(offset, key)) for key in ("x", "y"))
        width, height = (_pixels(attribute(extent, key)) for key in ("cx", "cy"))
        # A shape that states no fill has the theme's, which is dark enough to draw with.
        themed = attribute(element.find("{*}style/{*}fillRef"), "idx") not in ("", "0")
        hollow = element.find("{*}spPr/{*}noFill") is not None
        fill = _fill(element.find("{*}spPr")) or ("black" if themed and not hollow else "")
        style = (
            f"position:absolute;left:{x};top:{y};width:{width};height:{height};background:{fill}"
        )
    if source:
        return f'<img src="{escape(source)}" style="{style}">'
    return f'<span style="{style}">{inner.replace("<pre></pre>", "")}</span>'


def _run_style(run: Element) -> str:
    properties = run.find("{*}rPr")
    if properties is None:
        return ""
    ink = attribute(properties.find("{*}color"), "val").replace("auto", "")
    behind = attribute(properties.find("{*}highlight"), "val") or attribute(
        properties.find("{*}shd"), "fill"
    )
    ink = ink or _solid_fill(properties)
    return escape(f"background:{behind}" + f";color:{ink}" * bool(ink))


def _fill(properties: Element | None) -> str:
    if properties is None:
        return ""
    return escape(attribute(properties.find("{*}shd"), "fill") or _solid_fill(properties))


def _solid_fill(properties: Element) -> str:
    colour = properties.find("{*}solidFill/*")
    value = attribute(colour, "lastClr") or attribute(colour, "val")
    if colour is not None and local_name(colour.tag) == "schemeClr":
        return "white" if value in _LIGHT_THEME_COLOURS else "black"
    return value


def _class(element: Element) -> str:
    return escape(attribute(element, "style-name"))


def _count(element: Element, key: str) -> int:
    return min(max(int(css.length(attribute(element, key)) or 1), 1), _MAX_REPEAT)


def _pixels(emu: str | None) -> str:
    return f"{int(emu) / _EMU_PER_PIXEL:.3f}px" if emu and re.fullmatch(r"-?\d{1,12}", emu) else "0"


def filled_cells(sheet: bytes, styles: bytes) -> Iterator[mosaic.Mark]:
    """The cells of an Excel sheet that have a dark fill, as squares."""
    colours = _cell_colours(xmltree.parse(styles)) if styles else {}
    for cell in _CELL.finditer(sheet) if colours else ():
        style, reference = _STYLE.search(cell[1]), _REFERENCE.search(cell[1])
        if style and reference and (colour := colours.get(int(style[1]))) is not None:
            column = sum(
                (letter - ord("@")) * 26**place for place, letter in enumerate(reference[1][::-1])
            )
            yield mosaic.Mark(column, int(reference[2]), 1, 1, colour)


def _cell_colours(styles: Element) -> dict[int, mosaic.Colour]:
    fills = {}
    for number, fill in enumerate(styles.findall("{*}fills/{*}fill")):
        if (solid := fill.find("{*}patternFill[@patternType='solid']")) is not None:
            colour = solid.find("{*}fgColor")
            stated = {} if colour is None else colour.attrib
            if _LIGHT_CELLS.isdisjoint(stated.items()):
                fills[str(number)] = css.colour(stated.get("rgb", "")[-6:]) or mosaic.BLACK
    formats = enumerate(styles.findall("{*}cellXfs/{*}xf"))
    return {n: fills[key] for n, xf in formats if (key := xf.get("fillId", "")) in fills}
