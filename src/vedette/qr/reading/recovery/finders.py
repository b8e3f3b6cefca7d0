"""Fit the shape of a finder pattern to likely places, and keep those that it explains."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Frames, Points
from vedette.qr.reading.pyramid import Pyramid
from vedette.qr.reading.recovery.views import surroundings
from vedette.qr.reading.screening import template
from vedette.qr.reading.screening.spots import Spots

_STEPS = 7
_MIN_LIKENESS = 0.62
_MIN_ROUND_LIKENESS = 0.8

_REACH_MODULES = 46
_MIN_PARTNER_LIKENESS = 0.4
_MAX_PARTNERS = 8


@dataclass(frozen=True, eq=False)
class Finder:
    """One of the three squares in a code's corners."""

    centre: Points
    axes: NDArray[np.float64]
    """(2, 2): each row is one module along a side, in pixels, turning clockwise."""
    dark: bool
    round: bool
    """Whether it lacks corners, so that its axes may point anywhere."""
    likeness: float
    """Correlation with the ideal pattern, up to 1."""

    @property
    def module_pixels(self) -> float:
        (a, b), (c, d) = self.axes.tolist()
        return float(abs(a * d - b * c) ** 0.5)


def fit_finders(pyramid: Pyramid, spots: Spots) -> list[Finder]:
    """The distinct finder patterns among the spots, the clearest first."""
    if not spots:
        return []

    def darkness(frames: Frames) -> NDArray[np.float32]:
        x, y = pyramid.on_sheet(frames, spots.copies, template.POINTS)
        grey = cv2.remap(pyramid.pixels, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return template.darkness(np.asarray(grey), spots.dark)

    frames = template.settle(spots.frames, darkness, steps=_STEPS)
    as_square, as_round = template.likeness(darkness(frames))
    is_round = as_round > np.maximum(as_square, _MIN_ROUND_LIKENESS)
    likeness = np.where(is_round, as_round, as_square)
    return distinct(
        Finder(frames[i, 0], frames[i, 1:], spots.dark[i], is_round[i], likeness[i])
        for i in np.flatnonzero(likeness >= _MIN_LIKENESS)
    )


def find_partners(pyramid: Pyramid, finder: Finder) -> list[Finder]:
    """Finders near one and shaped like it, which were too blurred or slanted to give a spot."""
    reach, samples = _REACH_MODULES, template.SAMPLES
    view = surroundings(
        pyramid, finder.centre, finder.axes, reach=reach, samples=samples, dark=finder.dark
    )
    light = -template.pattern().reshape(template.SIDE, -1).astype(np.float32)
    match = cv2.matchTemplate(view.astype(np.float32), light, cv2.TM_CCOEFF_NORMED)
    peaks = (match >= _MIN_PARTNER_LIKENESS) & (match == cv2.dilate(match, np.ones((9, 9))))
    places = np.argwhere(peaks)[np.argsort(-match[peaks])[:_MAX_PARTNERS], ::-1]
    centres = finder.centre + ((places + template.SIDE / 2) / samples - reach) @ finder.axes
    frames = np.array([(centre, *finder.axes) for centre in centres])
    copies = np.full(len(frames), pyramid.copy_for(finder.module_pixels))
    return fit_finders(pyramid, Spots(frames, np.full(len(frames), finder.dark), copies))


def distinct(finders: Iterable[Finder]) -> list[Finder]:
    """The clearest finder at each place, the clearest first."""
    finders = sorted(finders, key=lambda finder: -finder.likeness)
    centres = np.array([finder.centre for finder in finders])
    kept, free = [], np.ones(len(finders), dtype=np.bool_)
    for index, finder in enumerate(finders):
        if free[index]:
            kept.append(finder)
            free &= np.hypot(*(centres - finder.centre).T) > 2 * finder.module_pixels
    return kept
