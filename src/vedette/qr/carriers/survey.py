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
from numpy.typing import NDArray

_PAPER_SPAN = 61  # Anything dark that is wider than this is a background, not ink.
_STRIP_LENGTH, _STRIP_THICKNESS = 12, 3
_STRIPS = 9
_MIN_INK = 16  # Mean darkness of the emptiest strip, of 255.
_CELL = 4
_REACH_CELLS = 4  # Dense spots within twice this distance belong to one area.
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
    dense = np.zeros((height // _CELL + 1, width // _CELL + 1), np.uint8)
    for top, left in itertools.product(range(0, height, _TILE), range(0, width, _TILE)):
        side = _TILE + _TILE_OVERLAP
        cells = _dense_cells(
            draw(Area(left, top, min(side, width - left), min(side, height - top)))
        )
        dense[top // _CELL :, left // _CELL :][: cells.shape[0], : cells.shape[1]] |= cells
    if not dense.any():
        return []
    reach = 2 * _REACH_CELLS + 1
    spread = np.asarray(cv2.dilate(dense, np.ones((reach, reach), np.uint8)), np.uint8)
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
    ink = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, _PAPER_SPAN), np.uint8))
    across = cv2.erode(
        cv2.blur(ink, (_STRIP_LENGTH, _STRIP_THICKNESS)), np.ones((_STRIPS, 1), np.uint8)
    )
    down = cv2.erode(
        cv2.blur(ink, (_STRIP_THICKNESS, _STRIP_LENGTH)), np.ones((1, _STRIPS), np.uint8)
    )
    densest = cv2.dilate(cv2.min(across, down), np.ones((_CELL, _CELL), np.uint8))
    return (densest[::_CELL, ::_CELL] >= _MIN_INK).astype(np.uint8)


def _outlines(mask: NDArray[np.uint8]) -> list[Area]:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = (Area(*cv2.boundingRect(contour)) for contour in contours)
    return sorted(boxes, key=lambda box: (box.top, box.left))


def _fill(mask: NDArray[np.uint8], box: Area, margin: int) -> None:
    rows = slice(max(0, box.top - margin), box.top + box.height + margin)
    mask[rows, max(0, box.left - margin) : box.left + box.width + margin] = 1
