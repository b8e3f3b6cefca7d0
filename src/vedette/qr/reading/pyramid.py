"""A picture at halving sizes, so that modules of any size are a few pixels wide in one copy."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vedette.qr.reading.geometry import Frames, Points

_MIN_SIDE = 24
_MAX_SIDE = 20_000
"""OpenCV cannot resample from a sheet of more than 32,767 pixels a side."""
_DISTINCT_PIXELS = 3


@dataclass(frozen=True)
class Pyramid:
    """All the copies, side by side on one sheet, which is then searched in one go."""

    pixels: NDArray[np.uint8]
    boxes: NDArray[np.intp]
    """(copies, 4): the left, top, right and bottom of each on the sheet, largest first."""
    factors: NDArray[np.intp]
    """(copies,): pixels of the original per pixel of each."""

    def copy(self, index: int) -> NDArray[np.uint8]:
        """One of the copies, as a view of the sheet."""
        left, top, right, bottom = self.boxes[index]
        return self.pixels[top:bottom, left:right]

    def copy_for(self, module_pixels: float) -> int:
        """The smallest copy in which such modules are still distinct: it has the least noise."""
        return max(0, int(np.searchsorted(self.factors, module_pixels / _DISTINCT_PIXELS)) - 1)

    def on_sheet(
        self, frames: Frames, copies: NDArray[np.intp], points: Points
    ) -> NDArray[np.float32]:
        """(2, ..., n, points): the column and row of the points in each of (..., n) frames."""
        moved = frames / self.factors[copies, None, None]
        moved[..., 0, :] += self.boxes[copies, :2] - 0.5
        terms = np.vstack([np.ones(len(points)), points.T]).astype(np.float32)
        return moved.transpose(-1, *range(moved.ndim - 1)).astype(np.float32, order="C") @ terms


def build_pyramid(grey: Image, *, max_pixels: int) -> Pyramid:
    """The pyramid of a picture of mode L, whose largest copy has at most about `max_pixels`."""
    factor = math.ceil(
        max(math.sqrt(grey.width * grey.height / max_pixels), max(grey.size) / _MAX_SIDE)
    )
    copies = [grey.reduce(factor) if factor > 1 else grey]
    boxes, left, top = [(0, 0, *copies[0].size)], 0, copies[0].height
    while min(copies[-1].size) >= 2 * _MIN_SIDE:
        copies.append(copies[-1].reduce(2))
        boxes.append((left, top, left + copies[-1].width, top + copies[-1].height))
        left += copies[-1].width
    width, height = np.max(boxes, axis=0)[2:]
    sheet = np.zeros((height, width), dtype=np.uint8)
    pyramid = Pyramid(sheet, np.array(boxes), factor << np.arange(len(copies)))
    for index, copy in enumerate(copies):
        pyramid.copy(index)[:] = np.asarray(copy)
    return pyramid
