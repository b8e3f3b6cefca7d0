"""Find and decode every QR code in a picture."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image
from threadpoolctl import ThreadpoolController

from vedette.qr.reading import recovery
from vedette.qr.reading.decoding import read_plainly
from vedette.qr.reading.found import Code, Corners, Found, Part
from vedette.qr.reading.geometry import rows_of
from vedette.qr.reading.ownership import owned, same_place
from vedette.qr.reading.pyramid import build_pyramid
from vedette.qr.reading.screening.colour import hidden_contrast
from vedette.qr.reading.screening.glance import is_drawn, shows_a_finder
from vedette.qr.reading.screening.spots import find_spots, turn_spots

__all__ = ["Code", "Corners", "Found", "Part", "find_codes"]

_SEARCH_PIXELS = 16_000_000
_MIN_LIKENESS = 0.4
_THREAD_POOLS = ThreadpoolController()


def find_codes(image: Image) -> Found:
    """The codes in an upright picture of mode L or RGB."""
    # The matrices are small: waking threads for them costs more than the work.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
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
    plain, suspicious = read_plainly(pixels)
    codes = known.codes + tuple(
        code
        for code in plain
        if not any(same_place(code.corners, other.corners) for other in known.codes)
    )
    if not plain and not suspicious and is_drawn(pixels) and not shows_a_finder(grey):
        return known

    pyramid = build_pyramid(grey, max_pixels=_SEARCH_PIXELS)
    outlines = [code.corners for code in codes]
    spots = find_spots(pyramid, blurred=True)
    spots = spots.select(~owned(outlines, spots.frames))
    spots = turn_spots(pyramid, spots, min_likeness=_MIN_LIKENESS)
    more = recovery.recover(pyramid, spots, outlines) if spots else Found((), ())
    unread = [new for new in more.unread if not any(same_place(new, old) for old in known.unread)]
    return Found(codes + more.codes, (*known.unread, *unread))


def _reading_order(outlines: Sequence[Corners]) -> list[int]:
    return [index for row in rows_of(outlines) for index in row]
