"""Find the spots in a picture that look like finder patterns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Frames, rotations
from vedette.qr.reading.pyramid import Pyramid
from vedette.qr.reading.screening import template
from vedette.qr.reading.screening.runs import DIRECTIONS, REACH, match_runs
from vedette.qr.reading.screening.thresholds import darker_than_area, darker_than_neighbours

_BAND_PIXELS = 2_000_000
"""A large picture is searched in bands, to bound memory."""
_MAX_SPOTS = 4000
_SPOTS_AT_ONCE = 64
"""So that their samples stay in the processor's cache."""
_TURNS = rotations(np.arange(4) * np.pi / 8)

_UNIT_X, _UNIT_Y = (DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)).T
_ELLIPSE_FIT = np.linalg.pinv(np.column_stack([_UNIT_X**2, 2 * _UNIT_X * _UNIT_Y, _UNIT_Y**2]))


@dataclass(frozen=True)
class Spots:
    """Rough finder patterns. A true one often gives several."""

    frames: Frames
    dark: NDArray[np.bool_]
    """(n,): whether the core is dark, as in an ordinary code."""
    copies: NDArray[np.intp]
    """(n,): the copy in the pyramid that shows it."""

    def __len__(self) -> int:
        return len(self.frames)

    def select(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Spots":
        """Those picked by a mask or by indices."""
        return Spots(self.frames[chosen], self.dark[chosen], self.copies[chosen])


def find_spots(pyramid: Pyramid, *, blurred: bool) -> Spots:
    """The spots of every size, largest first, not yet turned; `blurred` ones cost double."""
    thresholds = [darker_than_area, darker_than_neighbours] if blurred else [darker_than_area]
    height, width = pyramid.pixels.shape
    rows, found = _BAND_PIXELS // width, []
    for top in range(0, height, rows):
        start = max(0, top - REACH)
        band = pyramid.pixels[start : top + rows + REACH]
        for threshold in thresholds:
            matches = match_runs(band, threshold(band))
            matches[:, 1] += start
            found.append(matches[(matches[:, 1] >= top) & (matches[:, 1] < top + rows)])
    matches = np.vstack(found)[::-1][:_MAX_SPOTS]
    points, boxes = matches[:, :2], pyramid.boxes
    within = (points[:, None] >= boxes[:, :2]) & (points[:, None] < boxes[:, 2:])
    on_copy = within[..., 0] & within[..., 1]
    copies = on_copy.argmax(axis=1)
    centres = points + 0.5 - boxes[copies, :2]
    frames = np.hstack([centres[:, None], _stretch(matches[:, 3:])])
    spots = Spots(frames * pyramid.factors[copies, None, None], matches[:, 2] > 0, copies)
    return spots.select(np.flatnonzero(on_copy.any(axis=1)))


def turn_spots(pyramid: Pyramid, spots: Spots, *, min_likeness: float) -> Spots:
    """Those spots that resemble a finder pattern once they are turned, so turned."""
    turned = np.repeat(spots.frames[None], len(_TURNS), axis=0)
    turned[:, :, 1:] = _TURNS[:, None] @ spots.frames[:, 1:]
    likeness = np.empty(turned.shape[:2], dtype=np.float32)
    for start in range(0, len(spots), _SPOTS_AT_ONCE):
        some = slice(start, start + _SPOTS_AT_ONCE)
        points = pyramid.on_sheet(turned[:, some], spots.copies[some], template.POINTS)
        x, y = np.rint(points).astype(np.int32)
        grey = pyramid.pixels.take(y * pyramid.pixels.shape[1] + x, mode="clip")
        darkness = template.darkness(grey, spots.dark[some])
        likeness[:, some] = np.maximum(*template.likeness(darkness))
    frames = turned[likeness.argmax(axis=0), np.arange(len(spots))]
    return Spots(frames, spots.dark, spots.copies).select(likeness.max(axis=0) >= min_likeness)


def _stretch(module_steps: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 2, 2): what stretches a square of any rotation to the measured chords."""
    chords = module_steps * np.linalg.norm(DIRECTIONS, axis=1)
    xx, xy, yy = _ELLIPSE_FIT @ chords.T**-2
    values, vectors = np.linalg.eigh(np.array([[xx, xy], [xy, yy]]).transpose(2, 0, 1))
    longest = 1.2 * chords.max(axis=1, keepdims=True)
    # On average, a chord through a square is a tenth longer than its side.
    lengths = np.maximum(values, longest**-2) ** -0.5 / 1.1
    return np.asarray(vectors * lengths[:, None] @ vectors.transpose(0, 2, 1))
