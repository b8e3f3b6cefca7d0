"""Decide cheaply whether a page or a logo may hold a code, as nearly all of them do not."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vedette.qr.reading.geometry import Frames
from vedette.qr.reading.pyramid import build_pyramid
from vedette.qr.reading.screening import template
from vedette.qr.reading.screening.spots import find_spots, turn_spots

_BACKGROUND_SAMPLES = 64
_MIN_BACKGROUND_SHARE = 0.4
_GLANCE_PIXELS = 600_000
_MIN_ROUGH_LIKENESS = 0.5
_STEPS = 3
_MIN_LIKENESS = 0.83
"""A bold letter o reaches about 0.8."""


def is_drawn(pixels: NDArray[np.uint8]) -> bool:
    """Whether much of it is exactly one shade, as in a page or a logo and hardly ever a photo."""
    down, across = (math.ceil(side / _BACKGROUND_SAMPLES) for side in pixels.shape)
    sample = pixels[::down, ::across].ravel()
    return bool(np.bincount(sample).max() >= _MIN_BACKGROUND_SHARE * sample.size)


def shows_a_finder(grey: Image) -> bool:
    """Whether a small copy of the picture shows a clear finder pattern."""
    pyramid = build_pyramid(grey, max_pixels=_GLANCE_PIXELS)
    # The search for blurred finders doubles the cost, which only a small picture can afford.
    spots = find_spots(pyramid, blurred=pyramid.factors[0] == 1)
    if not (spots := spots and turn_spots(pyramid, spots, min_likeness=_MIN_ROUGH_LIKENESS)):
        return False

    def darkness(frames: Frames) -> NDArray[np.float32]:
        x, y = pyramid.on_sheet(frames, spots.copies, template.POINTS)
        return template.darkness(_interpolate(pyramid.pixels, x, y), spots.dark)

    frames = template.settle(spots.frames, darkness, steps=_STEPS)
    return bool(np.max(template.likeness(darkness(frames))) >= _MIN_LIKENESS)


def _interpolate(
    pixels: NDArray[np.uint8], x: NDArray[np.float32], y: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Bilinear samples; for these few, loading OpenCV would cost far more than it saves."""
    left, top, stride = np.floor(x), np.floor(y), pixels.shape[1]
    places = top.astype(np.intp) * stride + left.astype(np.intp)
    steps = np.array([(0, 1), (stride, stride + 1)])
    around = pixels.take(np.add.outer(steps, places), mode="clip").astype(np.float32)
    first, second = around[0] + (y - top) * (around[1] - around[0])
    return np.asarray(first + (x - left) * (second - first))
