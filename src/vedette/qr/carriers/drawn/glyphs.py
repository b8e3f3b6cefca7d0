"""The shapes of the characters that codes are drawn with."""

import itertools
import re
from collections.abc import Iterator

from vedette.qr.carriers.drawn.mosaic import Colour, Mark

WIDTH, HEIGHT = 8, 16
"""The cell of one character, in CSS pixels."""

_Shape = tuple[tuple[float, float, float, float], ...]
"""Rectangles (left, top, width, height) as shares of the cell."""

_FULL: _Shape = ((0, 0, 1, 1),)
_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
_SHAPES: dict[str, _Shape] = {
    **{
        glyph: tuple((bit % 2 / 2, bit // 2 / 2, 0.5, 0.5) for bit in range(4) if bits >> bit & 1)
        for bits, glyph in enumerate(_QUADRANTS)
    },
    **{
        chr(0x2800 + bits): tuple(
            (x / 2, y / 4, 0.5, 0.25) for bit, (x, y) in enumerate(_BRAILLE_DOTS) if bits >> bit & 1
        )
        for bits in range(256)
    },
    "█": _FULL,
    "▀": ((0, 0, 1, 0.5),),
    "▄": ((0, 0.5, 1, 0.5),),
    **dict.fromkeys("░□▢◻◽▫○◯⬜⚪🤍._-·'`,0", ()),
}
_BLOCKS = "▀-◿⠀-⣿⬛⬜⚪⚫🟥-🟫🖤🤍"
_BLOCK = re.compile(f"[{_BLOCKS}]")
_NOT_PROSE = re.compile(f"[{_BLOCKS}]+")
_HEAVY = ("#", "@", "XX", "MM", "$$", "%%", "**", "88")
_MIN_INKY = 50
_MAX_ALPHABET = 2
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")


def may_draw(text: str) -> bool:
    """A quick test: whether the text has enough heavy characters to draw a code."""
    if sum(map(text.count, _HEAVY)) >= _MIN_INKY:
        return True
    blocks = itertools.islice(_BLOCK.finditer(text), _MIN_INKY, None)
    return not text.isascii() and next(blocks, None) is not None


def is_drawing(text: str) -> bool:
    """Whether the text is made of blocks, or of too few different characters to say anything."""
    characters = "".join(visible(text).split())
    return len(set(characters)) <= _MAX_ALPHABET or 2 * len(_BLOCK.findall(characters)) > len(
        characters
    )


def visible(text: str) -> str:
    """The text without the characters that take no room."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def prose(text: str) -> str:
    """The text without its blocks."""
    return text if text.isascii() else _NOT_PROSE.sub("", visible(text))


def marks(line: str, colour: Colour) -> Iterator[Mark]:
    """The ink of one line, whose top left is at the origin. A letter counts as a full cell."""
    column = 0
    for glyph, run in itertools.groupby(visible(line)):
        length = sum(1 for _ in run)
        for left, top, width, height in () if glyph.isspace() else _SHAPES.get(glyph, _FULL):
            # A run of full-width shapes is one bar.
            starts, span = ([0], length) if width == 1 else (range(length), width)
            for start in starts:
                yield Mark(
                    (column + start + left) * WIDTH,
                    top * HEIGHT,
                    span * WIDTH,
                    height * HEIGHT,
                    colour,
                )
        column += length
