"""Pull a grid onto a code's modules, however the paper is curved or creased.

Light and dark only change at the borders between modules. In a flattened code the edges thus
repeat once a module, and the phase of that repetition tells how far the grid is off at each place.
"""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Points
from vedette.qr.reading.layout import FINDER_MODULES, layout_of, version_of
from vedette.qr.reading.pyramid import Pyramid
from vedette.qr.reading.recovery.views import SAMPLES, Values, smooth, surroundings

_PHASE_MODULES = 0.9
_STIFFNESS = 0.02
_ANCHOR_WEIGHT = 2.0
_ONE_CYCLE = np.exp(2j * np.pi * np.arange(1, SAMPLES + 1) / SAMPLES).astype(np.complex64)

_CORNER_MODULES = 11
_QUIET_MODULES = 2
_CORNER_SEARCH_MODULES = 4

Phases = NDArray[np.complex64]


def rhythm(flat: Values, sizes: Sequence[int]) -> NDArray[np.float64]:
    """How strongly, from 0 to 1, the edges repeat as they would in a code of each size."""
    size = len(flat) // SAMPLES
    # The finders' centres are in place whatever the size.
    cycles = (np.array(sizes) - FINDER_MODULES) / (size - FINDER_MODULES) / SAMPLES
    waves = np.exp(2j * np.pi * np.outer(np.arange(len(flat)), cycles)).astype(np.complex64)
    power = (abs(_edges(flat) @ waves) ** 2).sum(axis=(0, 1))
    return np.asarray(power / (power.max() + 1e-9), dtype=np.float64)


def snap(
    flat: Values, grid: Points, anchors: NDArray[np.intp], *, degree: int, crease_modules: float
) -> Points:
    """A better grid: bent by a polynomial that spares the (n, 2) anchors, then locally."""
    in_rows, in_columns = _edges(flat).reshape(2, len(grid), len(grid), SAMPLES) @ _ONE_CYCLE
    phases = np.ascontiguousarray(np.dstack([in_rows, in_columns.T]))
    shift = np.zeros(phases.shape)
    if degree:
        local = _smooth_phases(phases, _PHASE_MODULES)
        shift = np.dstack([_unwrap(local[..., axis], anchors, degree) for axis in range(2)])
        phases *= np.exp(-2j * np.pi * shift.astype(np.float32))
    shift += np.angle(_smooth_phases(phases, crease_modules)) / (2 * np.pi)
    down, across = np.gradient(grid, axis=(0, 1))
    return np.asarray(grid + shift[..., :1] * across + shift[..., 1:] * down)


def pin_far_corner(pyramid: Pyramid, grid: Points, *, dark: bool) -> Points:
    """A flat grid through an upright one's finders, stretched to fit the corner that has none.

    That corner shows by its alignment pattern and its quiet zone, even under heavy blur.
    """
    size, inset = len(grid), FINDER_MODULES // 2
    share = (np.arange(size) - inset) / (size - FINDER_MODULES)
    origin, right, below = grid[inset, inset], grid[inset, -1 - inset], grid[-1 - inset, inset]
    grid = origin + share[:, None] * (right - origin) + share[:, None, None] * (below - origin)
    known = layout_of(version_of(size)).fixed[-_CORNER_MODULES:, -_CORNER_MODULES:]
    light = np.pad(-known.astype(np.float32), (0, _QUIET_MODULES), constant_values=1)
    expected = smooth(light.repeat(SAMPLES, axis=0).repeat(SAMPLES, axis=1), SAMPLES / 3)
    middle = size - _CORNER_MODULES + len(light) // 2
    centre = grid[middle, middle]
    axes = np.array([grid[middle, middle + 1], grid[middle + 1, middle]]) - centre
    reach = len(light) / 2 + _CORNER_SEARCH_MODULES
    view = surroundings(pyramid, centre, axes, reach=reach, samples=SAMPLES, dark=dark)
    match = cv2.matchTemplate(view.astype(np.float32), expected, cv2.TM_CCOEFF_NORMED)
    shift = np.array(cv2.minMaxLoc(match)[3]) / SAMPLES - _CORNER_SEARCH_MODULES
    pull = np.outer(share, share) / share[middle] ** 2
    return np.asarray(grid + pull[..., None] * (shift @ axes))


def _edges(flat: Values) -> Values:
    """(2, size, size * SAMPLES): the edges along each row of modules, and along each column."""
    clipped = np.clip(flat, -1.5, 1.5)
    both = np.array([clipped, clipped.T])
    energy = np.diff(both, append=both[..., -1:]) ** 2
    return np.asarray(energy.reshape(2, -1, SAMPLES, len(flat)).sum(axis=2))


def _unwrap(phase: Phases, anchors: NDArray[np.intp], degree: int) -> NDArray[np.float32]:
    """The smooth shift, in modules, that changes as the phase does and is 0 at the anchors."""
    surfaces, slopes = _polynomials(len(phase), degree)
    changes = np.append(phase[:, 1:] * phase[:, :-1].conj(), phase[1:] * phase[:-1].conj())
    weighted = slopes.T * (abs(changes) / (abs(changes).mean() + 1e-9))
    fixed = _ANCHOR_WEIGHT * surfaces[anchors[:, 1], anchors[:, 0]]
    normal = weighted @ slopes + fixed.T @ fixed + _STIFFNESS * np.eye(slopes.shape[1])
    terms = np.linalg.solve(normal, weighted @ np.angle(changes) / (2 * np.pi))
    return np.asarray(surfaces @ terms.astype(np.float32))


@lru_cache(maxsize=12)
def _polynomials(size: int, degree: int) -> tuple[Values, Values]:
    """(size, size, terms) surfaces, and their steps from each module to the right and down."""
    curves = np.polynomial.chebyshev.chebvander(np.linspace(-1, 1, size), degree).astype(np.float32)
    x, y = np.nonzero(np.add.outer(range(degree + 1), range(degree + 1)) <= degree)
    surfaces = curves[:, x] * curves[:, None, y]
    return surfaces, np.vstack([np.diff(surfaces, axis=a).reshape(-1, len(x)) for a in (1, 0)])


def _smooth_phases(phases: Phases, modules: float) -> Phases:
    return smooth(phases.view(np.float32), modules).view(np.complex64)
