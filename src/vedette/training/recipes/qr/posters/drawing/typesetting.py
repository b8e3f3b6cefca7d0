"""Wrap text, shrink it until it fits its box, and print it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageDraw

from vedette.training.recipes.qr.posters.drawing.fonts import Typeface
from vedette.training.recipes.qr.posters.drawing.paint import Box, Colour

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef"
_TRAILING = "\u0e30-\u0e3a\u0e47-\u0e4e\u3001\u3002\uff01\uff0c\uff1f"
"""Thai vowels and tones, and CJK stops: no line begins with them."""
_WORD = re.compile(f"[{_UNSPACED}][{_TRAILING}]* ?|[^ {_UNSPACED}]{{1,60}} ?")
_MEASURING_SIZE = 48
_MIN_SIZE = 4
_SMALL_SIZE = 14
"""Below this, the text's own line breaks are given up to save room."""
_LEADING = 1.36


@dataclass(frozen=True)
class Pen:
    typeface: Typeface
    size: int
    """The largest that is wanted, in pixels."""
    colour: Colour
    align: float = 0.0
    """0 is flush left, 0.5 centred and 1 flush right."""


def write(page: Image.Image, text: str, box: Box, pen: Pen, *, wrap: bool = True) -> int:
    """Print inside the box only, and return where the text ends. One line is set mid-height."""
    left, top, right, bottom = box
    paragraphs = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    if not paragraphs:
        return top
    lines, size = _fit(paragraphs, right - left, bottom - top, pen, wrap)
    height = min(round(len(lines) * size * _LEADING), bottom - top)
    top += 0 if wrap else (bottom - top - height) // 2
    area = page.crop((left, top, right, top + height))
    draw = ImageDraw.Draw(area)
    for row, line in enumerate(lines):
        runs = [(run, pen.typeface.font(file, size)) for run, file in pen.typeface.runs(line)]
        widths = [font.getlength(run) for run, font in runs]
        backward = _runs_leftward(line)
        x = (area.width - sum(widths)) * (1 - pen.align if backward else pen.align)
        for (run, font), width in list(zip(runs, widths, strict=True))[:: -1 if backward else 1]:
            draw.text(
                (round(x), round((row * _LEADING + 1.03) * size)), run, pen.colour, font, "ls"
            )
            x += width
    page.paste(area, (left, top))
    return top + height


def _fit(
    paragraphs: list[str], width: int, height: int, pen: Pen, wrap: bool
) -> tuple[list[str], int]:
    size, usable = pen.size, 0.98 * width
    while True:
        if size < _SMALL_SIZE or not wrap:
            paragraphs = [" ".join(paragraphs)]
        lines = paragraphs
        if wrap:
            lines = [line for p in paragraphs for line in _wrap(p, pen.typeface, usable / size)]
        if size <= _MIN_SIZE:
            return lines, size
        if len(lines) * size * _LEADING <= height:
            widest = max(_width(line, pen.typeface, size) for line in lines)
            if widest <= width:
                return lines, size
            # A line of mixed scripts can be wider than its words, which shrinking never cures.
            usable *= max(0.9, width / widest)
        size -= max(1, size // 12)


def _wrap(paragraph: str, typeface: Typeface, width_ems: float) -> list[str]:
    lines, used = [""], 0.0
    for word in _WORD.findall(paragraph):
        ems = _width(word, typeface, _MEASURING_SIZE) / _MEASURING_SIZE
        if used and used + ems > width_ems:
            lines.append("")
            used = 0.0
        lines[-1] += word
        used += ems
    return [line.strip() for line in lines]


@lru_cache(maxsize=4096)
def _width(text: str, typeface: Typeface, size: int) -> float:
    return sum(typeface.font(file, size).getlength(run) for run, file in typeface.runs(text))


def _runs_leftward(line: str) -> bool:
    directions = map(unicodedata.bidirectional, line)
    return next((way for way in directions if way in ("L", "R", "AL")), "L") != "L"
