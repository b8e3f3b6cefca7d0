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

    def watches(self, box: Box) -> bool:
        """Whether any of the box is watched."""
        return self._touches(box, self.watched)

    def zones_of(self, boxes: Sequence[Box]) -> tuple[str, ...]:
        """The names of the zones that the boxes touch."""
        return tuple(
            name for name, inside in self._zones if any(self._touches(box, inside) for box in boxes)
        )

    def _touches(self, box: Box, area: Array) -> bool:
        left, top, right, bottom = np.rint(np.clip(box, 0, 1) * (self._size * 2)).astype(int)
        return bool(area[top:bottom, left:right].any())


def _filled(zone: Zone, size: Size) -> Array:
    corners = np.rint(np.multiply(zone.corners, size)).astype(np.int32)
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [corners], (1,)).astype(bool)
