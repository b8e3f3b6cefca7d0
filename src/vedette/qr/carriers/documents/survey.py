"""Finds, on a coarse drawing of a page, the few areas that are worth drawing sharply.

Text has blank strips between its lines, and a table between its rules. A code has ink in every
strip across and down, whatever drew it: an image, tiles, paths, a pattern or a font. Lengths are
in pixels of a drawing at one pixel per point.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

_CELL = 4
_PAPER_CELLS = 15  # Anything dark that is wider than this is a background, not ink.
_STRIP_CELLS, _STRIP_THICKNESS = 4, 3
_STRIPS = 13  # How many neighbouring strips must all have ink.
_MIN_INK = 8  # Mean darkness of the emptiest of them, of 255.
_MIN_EVENNESS = 0.3  # Its share of the fullest one's ink.
_MIN_UNEVEN_INK = 12  # More than the rules of a table leave.
_EVEN = 2  # The grades of a cell: 0 is blank, 1 has uneven ink.
_REACH_CELLS = 4  # Dense spots within twice this distance belong to one area.
_TRIM_CELLS = 2  # How much of that reach is taken back from the outside of an area.
_MARGIN_SHARE = 0.15
_TILE, _TILE_OVERLAP = 2048, 64
_MAX_AREAS = 200


class Area(NamedTuple):
    """A rectangle of pixels."""

    left: int
    top: int
    width: int
    height: int


def dense_areas(draw: Callable[[Area], NDArray[np.uint8]], width: int, height: int) -> list[Area]:
    """Areas that do not overlap, top to bottom. `draw` gives an area's grey pixels."""
    width, height = width + -width % _CELL, height + -height % _CELL
    dense = np.zeros((height // _CELL, width // _CELL), np.uint8)
    for top, left in itertools.product(range(0, height, _TILE), range(0, width, _TILE)):
        side = _TILE + _TILE_OVERLAP
        cells = _dense_cells(
            draw(Area(left, top, min(side, width - left), min(side, height - top)))
        )
        known = dense[top // _CELL :, left // _CELL :][: cells.shape[0], : cells.shape[1]]
        np.maximum(known, cells, out=known)
    seeds = dense == _EVEN
    if not seeds.any():
        return []
    # Even ink marks a code, but a code of dots reaches as far as any ink beside it does.
    reach = 2 * _REACH_CELLS + 1
    n_patches, patches = cv2.connectedComponents(cv2.dilate(dense, _ones(reach, reach)))
    kept = np.zeros(n_patches, np.uint8)
    kept[patches[seeds]] = 1
    trim = _ones(2 * _TRIM_CELLS + 1, 2 * _TRIM_CELLS + 1)
    spread = np.asarray(cv2.erode(kept.take(patches.astype(np.intp)), trim), np.uint8)
    for box in _outlines(spread):
        # A code's edge may be too sparse to count as dense, and it needs its quiet zone.
        margin = round(_MARGIN_SHARE * min(box.width, box.height))
        _fill(spread, box, margin)
    boxes = _outlines(spread)
    while len(boxes) <= _MAX_AREAS:
        for box in boxes:
            _fill(spread, box, 0)
        if (merged := _outlines(spread)) == boxes:
            return [Area(*(value * _CELL for value in box)) for box in boxes]
        boxes = merged
    return [Area(0, 0, width, height)]


def _dense_cells(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The grade of the ink around each cell. The sides of `grey` are whole cells."""
    height, width = grey.shape
    lightest = cv2.dilate(grey, _ones(_CELL, _CELL), anchor=(0, 0))[::_CELL, ::_CELL]
    paper = cv2.morphologyEx(lightest, cv2.MORPH_CLOSE, _ones(1, _PAPER_CELLS))
    rows = cv2.resize(grey, (width // _CELL, height), interpolation=cv2.INTER_AREA)
    columns = cv2.resize(grey, (width, height // _CELL), interpolation=cv2.INTER_AREA)
    across = _grade(rows, paper)
    down = _grade(cv2.transpose(columns), cv2.transpose(paper))
    return np.minimum(across, down.T)


def _grade(rows: MatLike, paper: MatLike) -> NDArray[np.uint8]:
    """For `rows` (pixels, cells) on `paper` (cells, cells): the ink of the strips along them."""
    ink = cv2.subtract(paper.repeat(_CELL, axis=0), rows)
    strips = cv2.blur(ink, (_STRIP_CELLS, _STRIP_THICKNESS))
    emptiest = cv2.erode(strips, _ones(_STRIPS, 1))
    needed = cv2.convertScaleAbs(cv2.dilate(strips, _ones(_STRIPS, 1)), alpha=_MIN_EVENNESS)
    even = emptiest >= np.maximum(needed, _MIN_INK)
    grades = np.maximum(even * np.uint8(_EVEN), emptiest >= _MIN_UNEVEN_INK)
    return np.asarray(grades.reshape(-1, _CELL, grades.shape[1]).max(axis=1), np.uint8)


def _ones(rows: int, columns: int) -> NDArray[np.uint8]:
    return np.ones((rows, columns), np.uint8)


def _outlines(mask: NDArray[np.uint8]) -> list[Area]:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = (Area(*cv2.boundingRect(contour)) for contour in contours)
    return sorted(boxes, key=lambda box: (box.top, box.left))


def _fill(mask: NDArray[np.uint8], box: Area, margin: int) -> None:
    rows = slice(max(0, box.top - margin), box.top + box.height + margin)
    mask[rows, max(0, box.left - margin) : box.left + box.width + margin] = 1
