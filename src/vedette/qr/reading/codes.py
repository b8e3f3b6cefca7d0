"""Find and decode every QR code in a picture."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vedette.qr.reading import recovery
from vedette.qr.reading.decoding import read_plainly
from vedette.qr.reading.found import Code, Corners, Found, Part
from vedette.qr.reading.geometry import rows_of
from vedette.qr.reading.ownership import owned, same_place
from vedette.qr.reading.pyramid import build_pyramid
from vedette.qr.reading.screening.colour import hidden_contrast
from vedette.qr.reading.screening.spots import find_spots, turn_spots

__all__ = ["Code", "Corners", "Found", "Part", "find_codes"]

_SEARCH_PIXELS = 16_000_000
_GLANCE_PIXELS = 600_000
_MIN_LIKENESS = 0.35
_MIN_LIKENESS_AT_A_GLANCE = 0.6
_BACKGROUND_SAMPLES = 64
_MIN_BACKGROUND_SHARE = 0.4


def find_codes(image: Image) -> Found:
    """The codes in an upright picture of mode L or RGB."""
    found = _search(image if image.mode == "L" else image.convert("L"), Found((), ()))
    if recoloured := hidden_contrast(image):
        found = _search(recoloured, found)
    codes = [found.codes[i] for i in _reading_order([code.corners for code in found.codes])]
    unread = [
        corners
        for corners in (found.unread[i] for i in _reading_order(found.unread))
        if not any(same_place(corners, code.corners) for code in codes)
    ]
    return Found(tuple(codes), tuple(unread))


def _search(grey: Image, known: Found) -> Found:
    """What is known, and whatever else a grey picture holds."""
    pixels = np.asarray(grey)
    codes = known.codes + tuple(
        code
        for code in read_plainly(pixels)
        if not any(same_place(code.corners, other.corners) for other in known.codes)
    )
    if not codes and _is_drawn(pixels) and not _worth_a_search(grey):
        return known

    pyramid = build_pyramid(grey, max_pixels=_SEARCH_PIXELS)
    outlines = [code.corners for code in codes]
    spots = find_spots(pyramid, blurred=True)
    spots = spots.select(~owned(outlines, spots.frames))
    spots = turn_spots(pyramid, spots, min_likeness=_MIN_LIKENESS)
    more = recovery.recover(pyramid, spots, outlines) if spots else Found((), ())
    unread = [new for new in more.unread if not any(same_place(new, old) for old in known.unread)]
    return Found(codes + more.codes, (*known.unread, *unread))


def _is_drawn(pixels: NDArray[np.uint8]) -> bool:
    """Whether much of it is exactly one shade, as in a page or a logo and hardly ever a photo."""
    down, across = (math.ceil(side / _BACKGROUND_SAMPLES) for side in pixels.shape)
    sample = pixels[::down, ::across].ravel()
    return bool(np.bincount(sample).max() >= _MIN_BACKGROUND_SHARE * sample.size)


def _worth_a_search(grey: Image) -> bool:
    """Whether a small copy shows a clear finder pattern, as any code that was drawn does."""
    pyramid = build_pyramid(grey, max_pixels=_GLANCE_PIXELS)
    spots = find_spots(pyramid, blurred=False)
    return bool(spots and turn_spots(pyramid, spots, min_likeness=_MIN_LIKENESS_AT_A_GLANCE))


def _reading_order(outlines: Sequence[Corners]) -> list[int]:
    return [index for row in rows_of(outlines) for index in row]
