"""From lines placed on pages back to the paragraphs that were typed. Lengths are in points."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, pairwise

from vedette.essay.cleaning.blocks import BIBLIOGRAPHY
from vedette.essay.cleaning.draft import Kind
from vedette.essay.cleaning.paragraphs import ends_sentence, title_case, titles
from vedette.essay.reading.document import Block, indented_as_quoted
from vedette.essay.reading.hyphens import BREAK, mend

_MARGIN_SHARE, _EDGE_SHARE = 0.12, 0.07
_PAGE_NUMBER = re.compile(r"(?:.{0,60}\s)?[-\u2013(\[]? ?\d{1,4} ?(?:(?:of|/) ?\d+|[-\u2013)\]])?")
_DIGITS = re.compile(r"\d+")
_NOTE = re.compile(r"[\d*\u2020]")
_BULLET = re.compile(r"[\u2022\u25cf\u25e6\u25aa\uf0b7]")
_SAME_EDGE = 4
_MIN_INDENT, _MAX_INDENT = 18, 110
_SMALLER = 0.92
_WIDER_GAP = 1.2


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text on a page, whose origin is at the bottom left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    height_on_page: float
    """From 0 at the foot to 1 at the head."""


def blocks_of(pages: list[list[Line]]) -> list[Block]:
    """The paragraphs in reading order, and then the footnotes."""
    pages = _without_running_heads(pages)
    if not any(pages):
        return []
    size = _commonest((line.size, line) for line in chain(*pages))
    bodies, notes = zip(*(_split_notes(page, size) for page in pages), strict=True)
    lines = list(chain(*bodies))
    frame, groups = _Frame(lines), [[lines[0]]]
    for line in lines[1:]:
        if frame.starts_paragraph(groups[-1], line):
            groups.append([])
        groups[-1].append(line)
    texts = mend([_joined(group) for group in (*groups, *notes)])
    blocks = [
        (text, None, frame.sets_in(group)) for text, group in zip(texts, groups, strict=False)
    ]
    return indented_as_quoted(blocks) + [(text, Kind.CITATION) for text in texts[len(groups) :]]


def _commonest(values: Iterable[tuple[float, Line]]) -> float:
    """The value, to half a point, that most of the text has."""
    counts: Counter[float] = Counter()
    for value, line in values:
        counts[round(value * 2) / 2] += len(line.text)
    return max(counts, key=counts.__getitem__, default=0.0)


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    def in_margin(line: Line) -> bool:
        return not _MARGIN_SHARE < line.height_on_page < 1 - _MARGIN_SHARE

    def form(line: Line) -> tuple[str, int]:
        return _DIGITS.sub("", line.text).strip(), round(line.baseline / _SAME_EDGE)

    def runs(line: Line, page: list[Line]) -> bool:
        if seen[form(line)] > 1:
            return True
        # The last line of a paragraph can end in a number too, but has other lines close by.
        near = (o for o in page if 1 < abs(o.baseline - line.baseline) < 2.6 * line.size)
        numbered = _PAGE_NUMBER.fullmatch(line.text) and title_case(line.text)
        outermost = not _EDGE_SHARE < line.height_on_page < 1 - _EDGE_SHARE
        outermost = outermost and forms_at[form(line)[1]] == 1
        return bool(numbered or outermost) and next(near, None) is None

    seen = Counter(f for page in pages for f in {form(line) for line in page if in_margin(line)})
    # Where other pages have other words at the same height, the margins are narrow.
    forms_at = Counter(height for _, height in seen)
    return [[line for line in page if not (in_margin(line) and runs(line, page))] for page in pages]


def _split_notes(page: list[Line], size: float) -> tuple[list[Line], list[Line]]:
    """A page's text, and its footnotes: small print at the foot that starts with a number."""
    start = len(page)
    while start and page[start - 1].size < _SMALLER * size - 0.25:
        start -= 1
    while 0 < start < len(page) and not _NOTE.match(page[start].text):
        start += 1
    return (page[:start], page[start:]) if start else (page, [])


def _is_title(text: str) -> bool:
    return text[0].isupper() and title_case(text) and not ends_sentence(text) and text[-1] != ")"


def _joined(lines: list[Line]) -> str:
    # A line also breaks after a dash, a slash or the hyphen of a compound.
    unspaced = re.compile(rf"(?:{BREAK}|\S[-\u2013/])$")
    return "".join(
        line.text + " " * (not unspaced.search(line.text[-2:])) for line in lines
    ).strip()


class _Frame:
    """The margins and the line spacing of a document."""

    def __init__(self, lines: list[Line]) -> None:
        self._margin = _commonest((line.left, line) for line in lines)
        steps = [
            (a.baseline - b.baseline, a) for a, b in pairwise(lines) if not ends_sentence(a.text)
        ]
        self._leading = _commonest(step for step in steps if step[0] > 1)
        self._edges: defaultdict[int, float] = defaultdict(float)
        for line in lines:
            self._edges[self._column(line)] = max(self._edges[self._column(line)], line.right)

    def _column(self, line: Line) -> int:
        return round((line.left - self._margin) / (2 * _MAX_INDENT))

    def starts_paragraph(self, above: list[Line], line: Line) -> bool:
        """Whether space, an indent, another size or an early break sets the line apart."""
        last = above[-1]
        step, shift = last.baseline - line.baseline, line.left - last.left
        if abs(step) < last.size / 2 and line.left >= last.right - _SAME_EDGE:
            return False
        if BIBLIOGRAPHY.fullmatch(line.text.rstrip(".")) and line.text[0].isupper():
            return True
        if last.text.endswith(BREAK):
            return False
        if len(above) == 1 and titles(last.text, line.text):
            return True
        if step > _WIDER_GAP * self._leading > 0 or _BULLET.match(line.text):
            return True
        if not _SMALLER < (line.size + 1) / (last.size + 1) < 1 / _SMALLER:
            return True
        moved = shift > _SAME_EDGE or (shift < -_SAME_EDGE and len(above) > 1)
        if (
            moved
            and abs(shift) < _MAX_INDENT
            and (ends_sentence(last.text) or last.text[-1] in ":)")
        ):
            return True
        edge = self._edges[self._column(last)]
        short = line.right - line.left < 0.6 * (edge - line.left)
        if short and ends_sentence(last.text) and _is_title(line.text):
            return True
        first_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
        slack = 0.4 if line.text[0].islower() else 0.12
        return edge - last.right > first_word + slack * (edge - last.left)

    def sets_in(self, lines: list[Line]) -> bool:
        """Whether these are several lines that all stand in from the margin."""
        indents = [line.left - self._margin for line in lines]
        aligned = len(lines) > 1 and max(indents) - min(indents) < _SAME_EDGE
        return aligned and _MIN_INDENT < indents[0] < _MAX_INDENT
