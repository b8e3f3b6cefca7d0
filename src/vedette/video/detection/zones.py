"""The parts of the picture that are watched."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vedette.video.detection.frames import Array, Box, Size


@dataclass(frozen=True)
class Zone:
    """A named polygon. Corners are (x, y), in fractions of the picture."""

    name: str
    corners: tuple[tuple[float, float], ...]


class Coverage:
    """Inside the zones (everywhere, if there are none) and outside the masks."""

    def __init__(self, size: Size, zones: Sequence[Zone] = (), masks: Sequence[Zone] = ()) -> None:
        self._size = size
        self._zones = [(zone.name, _filled(zone, size)) for zone in zones]
        self.watched: Array = np.full(size[::-1], not zones)
        for _, inside in self._zones:
            self.watched |= inside
        for mask in masks:
            self.watched &= ~_filled(mask, size)

    def zones_of(self, boxes: Sequence[Box]) -> tuple[str, ...]:
        """The names of the zones that the boxes touch."""
        corners = np.rint(np.reshape(boxes, (-1, 4)) * (self._size * 2)).astype(int)
        return tuple(
            name
            for name, inside in self._zones
            if any(inside[top:bottom, left:right].any() for left, top, right, bottom in corners)
        )


def _filled(zone: Zone, size: Size) -> Array:
    corners = np.rint(np.multiply(zone.corners, size)).astype(np.int32)
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [corners], (1,)).astype(bool)
