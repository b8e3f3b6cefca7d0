"""Tell the marks of a known code from those of another, which may lie inside it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.found import Corners
from vedette.qr.reading.geometry import Frames, contains

_NEST_SHARE = 0.5
"""A code can hide another in its middle, up to this share of its side, and still be read."""
_SMALLEST_CODE_MODULES = 21
_SAME_PLACE_SHARE = 0.15


def owned(outlines: Sequence[Corners], frames: Frames) -> NDArray[np.bool_]:
    """Whether each of (n, 3, 2) marks is part of one of the codes."""
    centres, module_pixels = frames[:, 0], abs(np.linalg.det(frames[:, 1:])) ** 0.5
    taken = np.zeros(len(centres), dtype=np.bool_)
    for outline in np.array(outlines, dtype=np.float64):
        if taken.all():
            break
        middle, side = outline.mean(axis=0), np.linalg.norm(outline[1] - outline[0])
        near = np.flatnonzero(abs(centres[:, 0] - middle[0]) <= np.ptp(outline[:, 0]))
        nest = middle + (outline - middle) * _NEST_SHARE
        small = module_pixels[near] * _SMALLEST_CODE_MODULES <= side * _NEST_SHARE
        taken[near] |= contains(outline, centres[near]) & ~(small & contains(nest, centres[near]))
    return taken


def same_place(first: Corners, second: Corners) -> bool:
    """Whether two outlines are of one code, whichever corner each starts from."""
    gaps = np.linalg.norm(np.subtract(np.array(first)[:, None], second), axis=2)
    return bool(gaps.min(axis=1).mean() < _SAME_PLACE_SHARE * math.dist(first[0], first[2]))
