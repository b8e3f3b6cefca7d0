"""Straightened views of parts of a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Points
from vedette.qr.reading.pyramid import Pyramid

SAMPLES = 4
"""Along one side of a module, in a flattened code."""
LIGHT_MODULES = 2.5
"""The scale on which light is evened out."""

Values = NDArray[np.float32]


def surroundings(
    pyramid: Pyramid, centre: Points, axes: Points, *, reach: float, samples: int, dark: bool
) -> NDArray[np.uint8]:
    """The square within `reach` modules of a point, dark on light, at `samples` a module."""
    copy = pyramid.copy_for(np.linalg.norm(axes, axis=1).min())
    first = centre + (0.5 / samples - reach) * axes.sum(axis=0)
    matrix = np.vstack([axes / samples, first]).T / pyramid.factors[copy] - (0, 0, 0.5)
    size, flags = (round(2 * reach * samples),) * 2, cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
    view = cv2.warpAffine(pyramid.copy(copy), matrix, size, None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(view if dark else cv2.bitwise_not(view), dtype=np.uint8)


def flatten(pyramid: Pyramid, grid: Points, *, dark: bool) -> Values:
    """A code seen square on and evenly lit, `SAMPLES` a module: about 1 for ink, -1 for paper."""
    size = len(grid)
    side = min(np.hypot(*(grid[0, -1] - grid[0, 0])), np.hypot(*(grid[-1, 0] - grid[0, 0])))
    copy = pyramid.copy_for(side / size)
    # One more module all round, so that the outer ones are interpolated like the rest.
    padded = np.empty((size + 2, size + 2, 2), dtype=np.float32)
    padded[1:-1, 1:-1] = grid / pyramid.factors[copy] - 0.5
    padded[[0, -1], 1:-1] = 2 * padded[[1, -2], 1:-1] - padded[[2, -3], 1:-1]
    padded[:, [0, -1]] = 2 * padded[:, [1, -2]] - padded[:, [2, -3]]
    x, y = (_enlarge(padded[..., axis])[SAMPLES:-SAMPLES, SAMPLES:-SAMPLES] for axis in range(2))
    sampled = cv2.remap(pyramid.copy(copy), x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    grey = sampled.astype(np.float32)
    grey -= _local_mean(grey)
    grey /= _local_mean(abs(grey)) + np.float32(0.3)
    return -grey if dark else grey


def centres(flat: Values) -> Values:
    """(size, size): the middle of each module of a flattened code."""
    return np.asarray(cv2.resize(flat, None, fx=1 / SAMPLES, fy=1 / SAMPLES))


def smooth(values: Values, sigma: float) -> Values:
    """A Gaussian blur."""
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma, borderType=cv2.BORDER_REFLECT))


def _local_mean(flat: Values) -> Values:
    modules = cv2.resize(flat, None, fx=1 / SAMPLES, fy=1 / SAMPLES, interpolation=cv2.INTER_AREA)
    return _enlarge(smooth(np.asarray(modules), LIGHT_MODULES))


def _enlarge(values: Values) -> Values:
    return np.asarray(cv2.resize(values, None, fx=SAMPLES, fy=SAMPLES))
