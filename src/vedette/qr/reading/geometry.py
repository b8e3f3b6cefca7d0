"""Plane geometry of codes and lines of text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vedette.qr.reading.found import Corners

Points = NDArray[np.float64]
"""(..., 2): x and y, where the top left corner of the picture is (0, 0)."""
Frames = NDArray[np.float64]
"""(..., 3, 2): a centre, then one module along each of two axes that turn clockwise."""


def to_corners(points: ArrayLike) -> Corners:
    """Four points, rounded to whole pixels."""
    a, b, c, d = ((round(x), round(y)) for x, y in np.asarray(points).tolist())
    return a, b, c, d


def rows_of(outlines: Sequence[ArrayLike]) -> list[list[int]]:
    """Indices of outlines in reading order: rows from the top, each from the left."""
    boxes = [(*np.min(outline, axis=0), *np.max(outline, axis=0)) for outline in outlines]
    rows: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda i: boxes[i][1] + boxes[i][3]):
        _, top, _, bottom = boxes[index]
        if rows and (top + bottom) / 2 < boxes[rows[-1][0]][3]:
            rows[-1].append(index)
        else:
            rows.append([index])
    return [sorted(row, key=lambda i: boxes[i][0]) for row in rows]


def contains(outline: Points, points: Points) -> NDArray[np.bool_]:
    """Whether each point is inside a convex outline, whichever way that winds."""
    sides = np.roll(outline, -1, axis=0) - outline
    offsets = points[..., None, :] - outline
    turns = sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0]
    return np.asarray((turns >= 0).all(axis=-1) | (turns <= 0).all(axis=-1))


def rotations(radians: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 2, 2): for each angle, the rows are where the x and y axes turn to."""
    cos, sin = np.cos(radians), np.sin(radians)
    return np.array([(cos, sin), (-sin, cos)]).transpose(2, 0, 1)
