"""Where the modules of a code lie, given two or three of its finders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Points, rotations
from vedette.qr.reading.layout import FINDER_MODULES
from vedette.qr.reading.recovery.finders import Finder

_ALL_TURNS = rotations(np.radians(np.arange(360)))
_CROSS = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * 3.0
"""The points of each finder that the grid must meet, in modules from its centre."""
_CROSS_WEIGHTS = np.array([3, 1, 1, 1, 1])
_STIFFNESS = 0.15
_BEND_STIFFNESS = np.array([0, 0, 0, 10, 10, 10, 10, 10])


@dataclass(frozen=True)
class Placement:
    """A guess at a code. With two finders, which way is up is still open."""

    finders: tuple[Finder, ...]
    corners: Sequence[tuple[int, int]]
    """The corner that each finder stands in, as 0 or 1 across and down."""
    size: float
    """About how many modules lie along a side."""

    @property
    def dark(self) -> bool:
        """Whether the code is dark on light."""
        return self.finders[0].dark

    @property
    def turns(self) -> list[int]:
        """The quarter turns, as `numpy.rot90` counts them, that may bring the code upright."""
        free_corners = [(1, 1), (0, 1), (0, 0), (1, 0)]
        return [turn for turn, corner in enumerate(free_corners) if corner not in self.corners]

    def anchors(self, size: int) -> NDArray[np.intp]:
        """(finders, 2): the column and row of each finder's middle module."""
        return np.where(self.corners, size - 1 - FINDER_MODULES // 2, FINDER_MODULES // 2)

    def grid(self, size: int) -> Points:
        """(size, size, 2): each module's centre, by a perspective that bends to fit the finders."""
        module = self.finders[0].module_pixels
        origin = self._crosses.mean(axis=0)
        source = ((self.anchors(size)[:, None] + _CROSS) / size - 0.5).reshape(-1, 2)
        target = (self._crosses - origin) / (size * module)
        weights = np.tile(_CROSS_WEIGHTS, len(self.finders))[:, None]
        stiffness = _STIFFNESS / (size * module)

        plane = np.column_stack([source, np.ones(len(source))]) * weights
        depth = -target.T.reshape(-1, 1) * np.tile(plane[:, :2], (2, 1))
        terms = np.hstack([np.kron(np.eye(2), plane), depth])
        solved = _ridge(terms, (target * weights).T.ravel(), stiffness * (np.arange(8) >= 6))
        matrix = np.append(solved, 1).reshape(3, 3)
        misfit = (target - _project(source, matrix)) * weights
        bend = _ridge(_bends(source) * weights, misfit, stiffness * _BEND_STIFFNESS)

        modules = np.indices((size, size)).T / size - 0.5
        places = _project(modules, matrix) + _bends(modules) @ bend
        return np.asarray(origin + size * module * places)

    @cached_property
    def _crosses(self) -> Points:
        """`_CROSS` of every finder in pixels, each turned to face the others."""
        centres, corners = np.array([each.centre for each in self.finders]), np.array(self.corners)
        crosses = []
        for finder, corner in zip(self.finders, corners, strict=True):
            turned = _ALL_TURNS[:: 1 if finder.round else 90] @ finder.axes
            others = (centres - finder.centre) @ np.linalg.inv(turned)
            axes = turned[(others * (corners - corner)).sum(axis=(1, 2)).argmax()]
            crosses.append(finder.centre + _CROSS @ axes)
        return np.vstack(crosses)


def _ridge(terms: Points, values: Points, penalties: NDArray[np.floating]) -> NDArray[np.float64]:
    normal = terms.T @ terms + np.diag(penalties**2 + 1e-12)
    return np.asarray(np.linalg.solve(normal, terms.T @ values), dtype=np.float64)


def _project(points: Points, matrix: NDArray[np.float64]) -> Points:
    projected = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(projected[..., :2] / np.maximum(projected[..., 2:], 0.1))


def _bends(points: Points) -> NDArray[np.float64]:
    """The terms of a bend; the cubes narrow both ends of a code on a bottle."""
    x, y = points[..., 0], points[..., 1]
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, x * x * x, y * y * y], axis=-1)
