"""Lays out HTML just well enough to know which boxes, characters and pictures touch.

Spacing is left out on purpose: it can only push the pieces of a code apart.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vedette.qr.carriers.complexity import too_complex
from vedette.qr.carriers.drawn import glyphs
from vedette.qr.carriers.drawn.mosaic import BLACK, Colour, Mark
from vedette.qr.carriers.markup import css
from vedette.qr.carriers.scope import Budget

Size = tuple[float, float]

_UNSEEN = frozenset(("head", "script", "style", "title", "template", "svg", "-comment"))
_BLOCK = re.compile(
    "address|article|aside|blockquote|center|d[dlt]|div|figure|footer|form|h[1-6r]|header|li|main"
    "|nav|[ou]l|p|pre|section|table"
)
_ROW_GROUPS = ("thead", "tbody", "tfoot")
_SIDE_BY_SIDE = ("flex", "inline-flex", "grid", "inline-grid", "table-row")
_BOXED_INLINE = ("inline-block", "inline-flex", "inline-grid", "inline-table", "table-cell")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_REPEAT = re.compile(r"repeat\(\s*(\d{1,4})\s*,")
_DEFAULT_SIDE = 8.0
_MAX_NESTING = 200
_MAX_SPAN = 200
_MAX_COLUMNS = 2000


@dataclass(slots=True)
class Box:
    """A rectangle that may be filled, show a picture or a text, and hold others at offsets."""

    width: float = 0
    height: float = 0
    fill: Colour | None = None
    source: str | None = None
    drawn_text: tuple[str, Colour] | None = None
    children: list[tuple[float, float, "Box"]] = field(default_factory=list)
    is_text: bool = False

    def add(self, left: float, top: float, child: "Box") -> None:
        """Place a child, growing to hold it."""
        self.children.append((left, top, child))
        self.width = max(self.width, left + child.width)
        self.height = max(self.height, top + child.height)

    def walk(self) -> Iterator[tuple[float, float, "Box"]]:
        """This box and all inside it with their positions, in painting order."""
        pending = [(0.0, 0.0, self)]
        while pending:
            left, top, box = pending.pop()
            yield left, top, box
            pending.extend((left + x, top + y, child) for x, y, child in reversed(box.children))

    def marks(self) -> Iterator[Mark]:
        """Everything that is painted in one colour."""
        for left, top, box in self.walk():
            if box.fill is not None:
                yield Mark(left, top, box.width, box.height, box.fill)
            for mark in glyphs.marks(*box.drawn_text) if box.drawn_text else ():
                yield mark._replace(left=left + mark.left, top=top + mark.top)


@dataclass(frozen=True, slots=True)
class _Inherited:
    ink: Colour | None = BLACK
    highlight: Colour | None = None
    coloured: bool = False
    keeps_spaces: bool = False
    nesting: int = 0


class _Lines:
    """Fills a box from left to right and top to bottom."""

    def __init__(self, style: css.Style) -> None:
        self.box = Box()
        display = style.get("display", "")
        self.side_by_side = display in _SIDE_BY_SIDE and "column" not in style.get(
            "flex-direction", ""
        )
        tracks = style.get("grid-template-columns", "")
        repeat = _REPEAT.search(tracks)
        self._columns = int(repeat[1]) if repeat else len(tracks.split()) or int("grid" in display)
        wraps = (
            not self.side_by_side
            or "wrap" in f"{style.get('flex-wrap')} {style.get('flex-flow')}".split()
        )
        self._max_width = css.length(style.get("width")) if wraps else None
        self.left = self._top = self._bottom = 0.0
        self._count = 0

    def add(self, child: Box, indent: float = 0) -> None:
        # Text is not measured in its real font, so only boxes wrap.
        too_wide = self._max_width and self.left + child.width > self._max_width + 0.5
        if (too_wide and not child.is_text) or (self._columns and self._count == self._columns):
            self.new_line()
        self.box.add(self.left + indent, self._top, child)
        self.left += indent + child.width
        self._bottom = max(self._bottom, self._top + child.height)
        self._count += 1

    def new_line(self) -> None:
        self.left, self._top, self._count = 0.0, self._bottom, 0


class Layout:
    """Lays out one document. `measure` gives the size of the picture at an address, if known."""

    def __init__(
        self, tree: LexborHTMLParser, measure: Callable[[str], Size | None], budget: Budget
    ) -> None:
        self._cascade = css.Cascade(tree, budget)
        self._measure = measure
        self._budget = budget
        body = tree.body
        self.root = self._box(body, self._cascade.style(body), _Inherited()) if body else Box()

    def _box(self, node: LexborNode, style: css.Style, inherited: _Inherited) -> Box:
        inherited = replace(_inherit(node, style, inherited), highlight=None, coloured=False)
        width, height = css.length(style.get("width")), css.length(style.get("height"))
        if node.tag == "img":
            return self._picture(node.attrs.get("src") or "", width, height)
        if node.tag == "table":
            box = self._table(node, inherited)
        else:
            lines = _Lines(style)
            self._flow(node, inherited, lines)
            box = lines.box
        box.fill = None if _is_clear(style) else css.colour(style.get("background"))
        if all(child.is_text and not child.drawn_text for _, _, child in box.children):
            # Nothing inside is painted, so the box is as large as it says: it may be a module.
            backgrounds = background_addresses(node, style)
            if backgrounds and "background-position" not in style:
                return self._picture(backgrounds[0], width, height)
            box.width = width or box.width or _DEFAULT_SIDE
            box.height = height or box.height or min(box.width, _DEFAULT_SIDE)
        elif len(box.children) == 1 and (only := box.children[0][2]).drawn_text and width:
            # A character in a box of its own is cut to that box.
            box.width, box.height = width, height or box.height
            if next(glyphs.marks(*only.drawn_text), None) and box.fill is None:
                box.fill = only.drawn_text[1]
            box.children.clear()
        return box

    def _picture(self, address: str, width: float | None, height: float | None) -> Box:
        natural = self._measure(address)
        natural_width, natural_height = natural or (_DEFAULT_SIDE, _DEFAULT_SIDE)
        width = width or (height * natural_width / natural_height if height else natural_width)
        height = height or width * natural_height / natural_width
        return Box(width, height, source=address if natural else None)

    def _flow(self, parent: LexborNode, inherited: _Inherited, lines: _Lines) -> None:
        self._budget.spend()
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                _add_text(node.text_content or "", inherited, lines)
            elif node.tag == "br":
                lines.new_line()
            elif node.is_element_node and node.tag not in _UNSEEN:
                self._add_element(node, inherited, lines)

    def _add_element(self, node: LexborNode, inherited: _Inherited, lines: _Lines) -> None:
        style = self._cascade.style(node)
        display = style.get("display", "block" if _BLOCK.fullmatch(node.tag or "") else "inline")
        if display == "none":
            return
        floats = style.get("float", "none") != "none" or (
            node.tag == "table" and node.attrs.get("align") == "left"
        )
        in_line = lines.side_by_side or floats or display == "inline" or display in _BOXED_INLINE
        if style.get("position") in ("absolute", "fixed"):
            left, top = (css.length(style.get(side)) or 0 for side in ("left", "top"))
            lines.box.add(left, top, self._box(node, style, inherited))
        elif display == "inline" and not (
            lines.side_by_side or floats or node.tag == "img" or "width" in style
        ):
            self._flow(node, _inherit(node, style, inherited), lines)
        else:
            if not in_line or "clear" in style:
                lines.new_line()
            lines.add(self._box(node, style, inherited), css.length(style.get("margin-left")) or 0)
            if not in_line:
                lines.new_line()

    def _table(self, table: LexborNode, inherited: _Inherited) -> Box:
        groups = (list(node.iter()) if node.tag in _ROW_GROUPS else [node] for node in table.iter())
        rows = [row for group in groups for row in group if row.tag == "tr"]
        widths: dict[int, float] = defaultdict(float)
        heights: dict[int, float] = defaultdict(float)
        taken_until: dict[int, int] = defaultdict(int)
        cells = []
        for y, row in enumerate(rows):
            row_style, x = self._cascade.style(row), 0
            shared = {
                name: row_style[name]
                for name in ("background", "height", "color")
                if name in row_style
            }
            for node in (node for node in row.iter() if node.tag in ("td", "th")):
                while taken_until[x] > y:
                    x += 1
                across, down = _span(node, "colspan"), min(_span(node, "rowspan"), len(rows) - y)
                if x > _MAX_COLUMNS:
                    raise too_complex(f"A table has more than {_MAX_COLUMNS:,} columns")
                style = {**shared, **self._cascade.style(node)}
                box = self._box(node, style, inherited)
                cells.append((x, y, across, down, box))
                for column in range(x, x + across):
                    taken_until[column] = y + down
                    widths[column] = max(widths[column], box.width / across)
                for line in range(y, y + down):
                    heights[line] = max(heights[line], box.height / down)
                x += across
        return _grid(cells, widths, heights)


def background_addresses(node: LexborNode, style: css.Style) -> list[str]:
    """The pictures behind an element."""
    addresses = css.urls(f"{style.get('background', '')} {style.get('background-image', '')}")
    return addresses or list(filter(None, [node.attrs.get("background")]))


def _grid(
    cells: list[tuple[int, int, int, int, Box]], widths: dict[int, float], heights: dict[int, float]
) -> Box:
    lefts = [0.0, *itertools.accumulate(widths[x] for x in range(max(widths, default=-1) + 1))]
    tops = [0.0, *itertools.accumulate(heights[y] for y in range(max(heights, default=-1) + 1))]
    table = Box()
    for x, y, across, down, box in cells:
        box.width, box.height = lefts[x + across] - lefts[x], tops[y + down] - tops[y]
        table.add(lefts[x], tops[y], box)
    return table


def _span(cell: LexborNode, name: str) -> int:
    return min(max(int(css.length(cell.attrs.get(name)) or 1), 1), _MAX_SPAN)


def _is_clear(style: css.Style) -> bool:
    return style.get("visibility") == "hidden" or css.length(style.get("opacity")) == 0


def _inherit(node: LexborNode, style: css.Style, outer: _Inherited) -> _Inherited:
    if outer.nesting == _MAX_NESTING:
        raise too_complex(f"The web page nests its tags more than {_MAX_NESTING} deep")
    ink = outer.ink
    if style.get("color", "inherit").lower() not in ("inherit", "windowtext", "currentcolor"):
        ink = css.colour(style["color"])
    highlight = css.colour(style.get("background"))
    spaces = style.get("white-space", "pre" if node.tag == "pre" else None)
    return _Inherited(
        ink=None if _is_clear(style) else ink,
        highlight=outer.highlight if highlight is None else highlight,
        coloured=outer.coloured or "color" in style,
        keeps_spaces=outer.keeps_spaces if spaces is None else spaces.startswith(("pre", "break")),
        nesting=outer.nesting + 1,
    )


def _add_text(text: str, inherited: _Inherited, lines: _Lines) -> None:
    if not inherited.keeps_spaces:
        text = _SPACES.sub(" ", text)
        text = text.lstrip(" ") if text == " " or not lines.left else text
    for number, line in enumerate(glyphs.visible(text).split("\n")):
        if number:
            lines.new_line()
        if not line:
            continue
        box = Box(len(line) * glyphs.WIDTH, glyphs.HEIGHT, inherited.highlight, is_text=True)
        # Letters only draw where colour tells them apart; on a highlight, the highlight draws.
        lettering = inherited.coloured and inherited.highlight is None and " " not in line
        if inherited.ink is not None and line.strip() and (lettering or glyphs.is_drawing(line)):
            box.drawn_text = line, inherited.ink
        lines.add(box)
