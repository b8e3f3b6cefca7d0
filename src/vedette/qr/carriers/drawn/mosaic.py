"""Paints the coloured rectangles that cells, boxes or characters make, where they crowd."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vedette.qr.carriers.complexity import too_complex
from vedette.qr.carriers.scope import Findings, Scope

Colour = int
"""A grey level: 0 is black, 255 white."""

BLACK, WHITE = 0, 255
MIN_MARKS = 40
"""No code can be drawn with fewer rectangles."""

_MAX_MARKS = 500_000
_MAX_PIXELS = 8_000_000
_MODULE_PIXELS = 4
_MARGIN_MODULES = 4
_APART_MODULES = 8
_MAX_MARK_MODULES = 4
_MAX_STRETCH = 5


class Mark(NamedTuple):
    """A filled rectangle, in CSS pixels."""

    left: float
    top: float
    width: float
    height: float
    colour: Colour


def pictures(marks: Iterable[Mark], scope: Scope) -> Findings:
    """One picture for each crowd of small marks. Later marks cover earlier ones."""
    table = np.array(list(itertools.islice(marks, _MAX_MARKS + 1)), np.float64).reshape(-1, 5)
    if len(table) > _MAX_MARKS:
        raise too_complex(f"The drawing has more than {_MAX_MARKS:,} pieces")
    table = table[(table[:, 2:4] > 0).all(axis=1)]
    thickness = table[:, 2:4].min(axis=1)
    table[:, 2:4] += table[:, 0:2]
    for crowd in _crowds(table, thickness):
        scope.budget.spend()
        image = _paint(table, table[crowd], float(np.median(thickness[crowd])))
        yield scope.at("drawing").picture(image)


def _crowds(
    table: NDArray[np.float64], thickness: NDArray[np.float64]
) -> Iterator[NDArray[np.intp]]:
    """Rows of `table` (marks, [left, top, right, bottom, colour]) that lie close together."""
    if len(table) < MIN_MARKS:
        return
    # Thicker marks are backgrounds. They are painted, but they would join everything up.
    module = np.sort(thickness)[-MIN_MARKS]
    small = np.flatnonzero(thickness <= _MAX_MARK_MODULES * module)
    apart = _APART_MODULES * float(np.median(thickness))
    for band in _split(table, small, 1, apart):
        yield from _split(table, band, 0, apart)


def _split(
    table: NDArray[np.float64], indices: NDArray[np.intp], axis: int, apart: float
) -> list[NDArray[np.intp]]:
    ordered = indices[np.argsort(table[indices, axis])]
    reached = np.maximum.accumulate(table[ordered, axis + 2])
    cuts = np.flatnonzero(table[ordered[1:], axis] - reached[:-1] > apart) + 1
    return [group for group in np.split(ordered, cuts) if len(group) >= MIN_MARKS]


def _paint(table: NDArray[np.float64], crowd: NDArray[np.float64], module: float) -> Image.Image:
    margin = _MARGIN_MODULES * max(module, float(np.median(crowd[:, 3] - crowd[:, 1])))
    origin = crowd[:, 0:2].min(axis=0) - margin
    extent = crowd[:, 2:4].max(axis=0) + margin - origin
    zoom = min(
        _MODULE_PIXELS / module, math.sqrt(_MAX_PIXELS / extent.prod()), _MAX_PIXELS / extent.max()
    )
    size = np.ceil(extent * zoom)
    boxes = (
        np.rint((table[:, :4] - np.tile(origin, 2)) * zoom).clip(0, np.tile(size, 2)).astype(int)
    )
    shown = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    canvas = np.full(size[::-1].astype(int), WHITE, np.uint8)
    for (left, top, right, bottom), colour in zip(
        boxes[shown].tolist(), table[shown, 4], strict=True
    ):
        canvas[top:bottom, left:right] = colour
    # Cells and characters are seldom square, and a reader expects square modules.
    stretch = min(
        max(_commonest_run(canvas.T) / _commonest_run(canvas), 1 / _MAX_STRETCH), _MAX_STRETCH
    )
    height, width = canvas.shape
    squared = round(width * max(stretch, 1)), round(height * max(1 / stretch, 1))
    return Image.fromarray(canvas).resize(squared, Image.Resampling.NEAREST)


def _commonest_run(canvas: NDArray[np.uint8]) -> int:
    """The most frequent length of one colour along the rows, which in a code is one module."""
    edges = np.flatnonzero(canvas[:, 1:] != canvas[:, :-1])
    return int(np.bincount(np.diff(edges)).argmax()) if len(edges) > 1 else 1
