"""Go from spots to codes, with a bounded amount of work."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from vedette.qr.reading.decoding import read_plainly
from vedette.qr.reading.found import Code, Corners, Found
from vedette.qr.reading.geometry import to_corners
from vedette.qr.reading.ownership import owned
from vedette.qr.reading.pyramid import Pyramid
from vedette.qr.reading.recovery.attempt import attempt
from vedette.qr.reading.recovery.finders import Finder, distinct, find_partners, fit_finders
from vedette.qr.reading.recovery.grouping import Neighbours
from vedette.qr.reading.recovery.placement import Placement
from vedette.qr.reading.recovery.views import SAMPLES, surroundings
from vedette.qr.reading.screening.spots import Spots

_MAX_FINDERS = 600
_MAX_LONE_FINDERS = 3
_MIN_LONE_LIKENESS = 0.74
_SMALL_CODE_MODULES = 24
"""The reach around a lone finder that takes in any Micro QR code."""

_PATIENCE = 60
"""What fruitless placements may cost in all; one that is dismissed at a glance costs 1."""
_PATIENCE_PER_FINDER = 8
"""On a sheet of codes, the finders of neighbours form many false placements."""
_CLEAR_LIKENESS = 0.85
_FAILURE_COST = 10
_UNREAD_COST = 3
_ORDINARY_SIZE = 50
"""A larger placement costs more, by its area."""


class Search:
    """The finders that no code accounts for yet, and what became of the others."""

    def __init__(self, pyramid: Pyramid, known: Sequence[Corners]) -> None:
        self._finders: list[Finder] = []
        self._codes: list[Code] = []
        self._unread: list[Corners] = []
        self._pyramid = pyramid
        self._outlines = list(known)
        self._tried: set[tuple[Finder, ...]] = set()
        self._patience: float = _PATIENCE

    def run(self, spots: Spots) -> Found:
        """Try whole sets of finders first, then make the most of those left over."""
        self._add_finders(fit_finders(self._pyramid, spots)[:_MAX_FINDERS])
        clear = sum(finder.likeness >= _CLEAR_LIKENESS for finder in self._finders)
        self._patience += _PATIENCE_PER_FINDER * clear
        if len(self._finders) > 2:
            self._try_placements(Neighbours(self._finders).triples())
        for finder in self._lone_finders():
            self._add_finders(find_partners(self._pyramid, finder))
        if len(self._finders) > 1:
            neighbours = Neighbours(self._finders)
            self._try_placements(neighbours.triples() + neighbours.pairs())
        for finder in self._lone_finders():
            self._try_alone(finder)
        return Found(tuple(self._codes), tuple(self._unread))

    def _add_finders(self, finders: list[Finder]) -> None:
        self._finders = distinct(self._finders + _outside(finders, self._outlines))

    def _lone_finders(self) -> Iterable[Finder]:
        """The clearest few, unless they are accounted for by the time their turn comes."""
        clear = [each for each in self._finders if each.likeness >= _MIN_LONE_LIKENESS]
        return (each for each in clear[:_MAX_LONE_FINDERS] if each in self._finders)

    def _try_placements(self, placements: Iterable[Placement]) -> None:
        for placement in placements:
            if self._patience <= 0:
                return
            if placement.finders in self._tried or set(placement.finders) - set(self._finders):
                continue
            self._tried.add(placement.finders)
            result = attempt(self._pyramid, placement)
            effort = max(1.0, (placement.size / _ORDINARY_SIZE) ** 2)
            if result and result.code:
                self._codes.append(result.code)
                self._claim(result.code.corners, placement.finders)
            elif result and result.certain:
                self._unread.append(result.outline)
                self._claim(result.outline, placement.finders)
                self._patience -= effort * _UNREAD_COST
            else:
                self._patience -= effort * (_FAILURE_COST if result else 1)

    def _try_alone(self, finder: Finder) -> None:
        """Let zxing-cpp look at a straightened view, for the kinds of code with one finder."""
        reach = _SMALL_CODE_MODULES
        view = surroundings(
            self._pyramid,
            finder.centre,
            finder.axes,
            reach=reach,
            samples=SAMPLES,
            dark=finder.dark,
        )
        codes, _ = read_plainly(np.asarray(cv2.normalize(view, view, 0, 255, cv2.NORM_MINMAX)))
        for code in codes:
            corners = to_corners(
                finder.centre + (np.array(code.corners) / SAMPLES - reach) @ finder.axes
            )
            if not _outside([finder], [corners]):
                self._codes.append(Code(code.payload, corners, code.part))
                self._claim(corners, [finder])
                return

    def _claim(self, outline: Corners, finders: Sequence[Finder]) -> None:
        self._outlines.append(outline)
        self._finders = _outside([each for each in self._finders if each not in finders], [outline])


def _outside(finders: list[Finder], outlines: Sequence[Corners]) -> list[Finder]:
    taken = owned(outlines, np.reshape([(each.centre, *each.axes) for each in finders], (-1, 3, 2)))
    return [finder for finder, is_taken in zip(finders, taken, strict=True) if not is_taken]
