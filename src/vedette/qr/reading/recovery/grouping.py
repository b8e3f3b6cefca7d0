"""Which finder patterns may belong to one code."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from vedette.qr.reading.layout import FINDER_MODULES, VERSIONS, size_of
from vedette.qr.reading.recovery.finders import Finder
from vedette.qr.reading.recovery.placement import Placement

_NEIGHBOURS = 8
_MIN_SPAN, _MAX_SPAN = 11, 1.6 * size_of(VERSIONS[-1])
"""Modules from one finder's centre to another's."""
_MAX_SCALE_RATIO = 1.9
_MAX_TRIPLE_STRAIN = 0.8
_MAX_PAIR_STRAIN = 0.45
_MIN_TRIPLE_LIKENESS = 0.74
_MIN_PAIR_LIKENESS = 0.8


class Neighbours:
    """How each finder sees the others. Strain is how badly some disagree, from 0."""

    def __init__(self, finders: Sequence[Finder]) -> None:
        self._finders = finders
        centres = np.reshape([finder.centre for finder in finders], (-1, 2))
        axes = np.reshape([finder.axes for finder in finders], (-1, 2, 2))
        # offsets[i, j] is where j lies in the modules of i, which undoes the slant of the view.
        offsets = (centres - centres[:, None]) @ np.linalg.inv(axes)
        lengths = np.linalg.norm(offsets, axis=2) + 1e-9
        self._spans = np.sqrt(lengths * lengths.T)
        self._angles = np.arctan2(offsets[..., 1], offsets[..., 0])
        askew = abs((self._angles + np.pi / 4) % (np.pi / 2) - np.pi / 4)
        askew[[finder.round for finder in finders]] = 0
        self._askew = (askew + askew.T) / 2

        scales = np.log([finder.module_pixels for finder in finders])
        unequal = abs(scales - scales[:, None])
        doubt = np.array([1 - finder.likeness for finder in finders])
        self._flaws = (unequal + doubt + doubt[:, None]) / 3
        dark = np.array([finder.dark for finder in finders])
        related = (dark == dark[:, None]) & (self._spans > _MIN_SPAN) & (self._spans < _MAX_SPAN)
        related &= np.maximum(unequal, abs(np.log(lengths / lengths.T)) / 2) < np.log(
            _MAX_SCALE_RATIO
        )
        nearest = np.argsort(self._spans * (1 + 3 * self._askew))
        self._near = [row[related[i, row]][:_NEIGHBOURS].tolist() for i, row in enumerate(nearest)]

    def triples(self) -> list[Placement]:
        """Three finders in a right angle, the best first."""
        found = []
        for i, near in enumerate(self._near):
            spans, angles = self._spans[i], self._angles[i]
            flaws = self._flaws[i] + self._askew[i] / 4
            for j, k in combinations(near, 2):
                turn, uneven = angles[k] - angles[j], abs(np.log(spans[j] / spans[k]))
                strain = abs(np.cos(turn)) + 1.5 * uneven + flaws[j] + flaws[k]
                if strain < _MAX_TRIPLE_STRAIN and self._likeness(i, j, k) >= _MIN_TRIPLE_LIKENESS:
                    corners = (
                        [(0, 0), (1, 0), (0, 1)] if np.sin(turn) > 0 else [(0, 0), (0, 1), (1, 0)]
                    )
                    found.append((strain, self._place((i, j, k), corners, min(spans[j], spans[k]))))
        return [placement for _, placement in sorted(found, key=lambda each: each[0])]

    def pairs(self) -> list[Placement]:
        """Two finders along a side or across a diagonal, the best first."""
        found = []
        for i, j in sorted(
            {(min(i, j), max(i, j)) for i, row in enumerate(self._near) for j in row}
        ):
            askew, span = self._askew[i, j], self._spans[i, j]
            strain = min(askew, np.pi / 4 - askew) + 2 * self._flaws[i, j]
            if strain >= _MAX_PAIR_STRAIN or self._likeness(i, j) < _MIN_PAIR_LIKENESS:
                continue
            if askew >= np.pi / 8:
                found.append((strain, self._place((i, j), [(1, 0), (0, 1)], span / 2**0.5)))
            elif span < _MAX_SPAN / 2**0.5:
                found.append((strain, self._place((i, j), [(0, 0), (1, 0)], span)))
                found.append((strain, self._place((j, i), [(0, 0), (1, 0)], span)))
        return [placement for _, placement in sorted(found, key=lambda each: each[0])]

    def _likeness(self, *members: int) -> float:
        return sum(self._finders[member].likeness for member in members) / len(members)

    def _place(
        self, members: Sequence[int], corners: list[tuple[int, int]], span: float
    ) -> Placement:
        finders = tuple(self._finders[member] for member in members)
        return Placement(finders, corners, float(span) + FINDER_MODULES)
