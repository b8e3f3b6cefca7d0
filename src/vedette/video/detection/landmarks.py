"""A view's lasting edges, by which a camera is recognised in any light."""

import cv2
import numpy as np

from vedette.video.detection.frames import Array

_CELL = 4
_FAINT = 150.0
SAME_VIEW = 0.3


def edge_map(picture: Array) -> Array:
    """The direction of the edges in each 8-pixel cell, as (rows, columns, 2).

    Angles are doubled, so that an edge keeps its value when its dark and light sides swap.
    """
    half = cv2.pyrDown(picture).astype(np.float32)
    half *= 50 / max(float(half.std()), 5.0)
    x, y = cv2.Sobel(half, -1, 1, 0), cv2.Sobel(half, -1, 0, 1)
    cells = (half.shape[1] // _CELL, half.shape[0] // _CELL)
    xx, yy, xy = (
        cv2.resize(product, cells, interpolation=cv2.INTER_AREA)
        for product in (x * x, y * y, x * y)
    )
    edges: Array = np.dstack([xx - yy, 2 * xy]) / (xx + yy + _FAINT)[:, :, None]
    edges -= edges.mean(axis=(0, 1))
    return edges


def likeness(one: Array, other: Array) -> float:
    """The correlation of two edge maps: near 1 for one view, near 0 for two."""
    return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))


def detail(picture: Array) -> float:
    """How far 8-pixel cells differ from their neighbours, which noise hardly adds to."""
    cells = cv2.resize(picture, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    return float(np.abs(cv2.Laplacian(cells, cv2.CV_32F)).mean())
