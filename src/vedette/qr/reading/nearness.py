"""Which lines of text belong to which code. The phone app runs this too, without NumPy."""

import math
from collections.abc import Iterable, Sequence

from vedette.qr.judging.sighting import Outline

_MAX_DISTANCE_RATIO = 2.0
"""A line belongs to its nearest code, and to any other that is at most this much further."""


class Neighbourhood:
    """The codes of one picture."""

    def __init__(self, codes: Sequence[Outline]) -> None:
        self._bounds = [_bounds(code) for code in codes]

    def gaps(self, line: Outline) -> list[float]:
        """The pixels between the upright box around a line, and that around each code."""
        left, top, right, bottom = _bounds(line)
        return [
            math.hypot(max(x0 - right, left - x1, 0), max(y0 - bottom, top - y1, 0))
            for x0, y0, x1, y1 in self._bounds
        ]

    def texts(self, lines: Iterable[tuple[str, Outline]]) -> list[str]:
        """The text around each code. A line's corners run clockwise from its top left."""
        texts: list[list[str]] = [[] for _ in self._bounds]
        for words, box in lines:
            gaps = self.gaps(box)
            reach = _MAX_DISTANCE_RATIO * min(gaps, default=0) + math.dist(box[0], box[3])
            for text, gap in zip(texts, gaps, strict=True):
                if gap <= reach:
                    text.append(words)
        return ["\n".join(text) for text in texts]


def _bounds(outline: Outline) -> tuple[float, float, float, float]:
    xs, ys = zip(*outline, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
