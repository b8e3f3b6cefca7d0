"""Find where ring, gap, core, gap and ring follow each other as 1:1:3:1:1 in four directions."""

import numpy as np
from numpy.typing import NDArray

DIRECTIONS = np.array([(1, 0), (0, 1), (1, 1), (-1, 1)])
REACH = 16
"""Pixels looked at on each side of a core, which suits modules of 1 to 4 pixels."""

_MAX_CORE_PIXELS = 14
_MIN_CONTRAST = 3
_MIN_RELATIVE_CONTRAST = 0.03
_NO_MATCHES = np.empty((0, 7))
_ALONG = np.outer((-1, 1), np.arange(1, REACH + 1)).ravel()

Indices = NDArray[np.intp]


def match_runs(pixels: NDArray[np.uint8], dark: NDArray[np.bool_]) -> NDArray[np.float64]:
    """(n, 7): each match's x and y, 1 for a dark core, and its module in steps of `DIRECTIONS`."""
    stride = dark.shape[1]
    places = _match_rows(pixels, dark)
    if not len(places):
        return _NO_MATCHES
    down, below = _runs_through(dark, places, stride)
    places = np.sort((places + below // 2 * stride)[_in_proportion(down)].clip(0, dark.size - 1))
    if not len(places):
        return _NO_MATCHES
    # `np.unique` would load `numpy.ma`, which takes longer than scanning a mail.
    places = places[np.append(True, places[1:] != places[:-1])]
    around, beyond = _runs_through(dark, places, DIRECTIONS @ [[1], [stride]])
    y, x = np.divmod(places, stride)
    modules = (around[1:4].sum(axis=0) + around[2]) / 8
    matches = np.column_stack([x + beyond[0] / 2, y + beyond[1] / 2, dark.take(places), *modules])
    # With no quiet zone at all, the ring merges with the surroundings at both ends of a diagonal.
    fits = _in_proportion(around)
    open_ended = (around[[0, 4], 2:] > 2 * modules[2:]).all(axis=0)
    fits[2:] |= open_ended & _in_proportion(around[:, 2:], ring=False) & fits[:1:-1]
    return np.asarray(matches[fits.all(axis=0)])


def _match_rows(pixels: NDArray[np.uint8], dark: NDArray[np.bool_]) -> Indices:
    """The middle of each match in every second row, as an index into the flattened picture."""
    stride = dark.shape[1]
    rows = dark[::2].ravel()
    edges = np.flatnonzero(rows[1:] != rows[:-1])
    runs = np.minimum(np.diff(edges), 255).astype(np.uint8)
    core = runs[2:-2]
    likely = (core >= np.maximum(runs[1:-3], runs[3:-1])) & (core > 1) & (core <= _MAX_CORE_PIXELS)
    first = np.flatnonzero(likely)
    first = first[_in_proportion(runs.take(first + np.arange(5)[:, None]).astype(np.int16))]
    start, end, gap_end = (edges[first + offset] for offset in (2, 3, 4))
    middles = (start + end + 1) // 2
    places = middles + middles // stride * stride
    grey = pixels.take(places).astype(np.int16)
    contrast = abs(grey - pixels.take(places + (gap_end - start) // 2, mode="clip"))
    return np.asarray(places[contrast >= _MIN_CONTRAST + _MIN_RELATIVE_CONTRAST * grey])


def _runs_through(
    dark: NDArray[np.bool_], places: Indices, step: int | Indices
) -> tuple[NDArray[np.int16], Indices]:
    """The five runs on a line through each place, and twice the steps to the core's middle."""
    offsets = np.multiply.outer(step, _ALONG)
    samples = dark.take(places[:, None] + offsets, mode="clip")
    # Each half of the line becomes one number, whose set bits are where the colour changes.
    words = np.packbits(samples, axis=-1, bitorder="little").view("<u2")
    changes = words ^ (words << 1 | dark.take(places)[:, None])
    ends = []
    for _ in range(3):
        ends.append(np.bitwise_count(~changes & (changes - 1)).astype(np.int16))
        changes &= changes - 1
    core, gap, ring = ends[0], ends[1] - ends[0], ends[2] - ends[1]
    runs = [ring[..., 0], gap[..., 0], core[..., 0] + core[..., 1] + 1, gap[..., 1], ring[..., 1]]
    return np.array(runs), (core[..., 1] - core[..., 0]).astype(np.intp)


def _in_proportion(runs: NDArray[np.int16], *, ring: bool = True) -> NDArray[np.bool_]:
    """Whether five runs, along the first axis, are near 1:1:3:1:1.

    A run is measured with its neighbour, since ink and light spread into each other. One side of
    the ring may merge with the surroundings, as it does where there is no quiet zone.
    """
    ring_before, gap_before, core, gap_after, ring_after = runs
    # In eighths of a pixel.
    module = 2 * core + gap_before + gap_after
    slack = module * 5 // 8 + 5
    narrower_side = np.minimum(ring_before + gap_before, ring_after + gap_after)
    return np.asarray(
        (8 * abs(gap_before - gap_after) <= slack)
        & (abs(8 * core - 3 * module) <= slack)
        & (abs(8 * narrower_side - 2 * module) <= slack if ring else True)
        & (np.minimum(ring_before, ring_after) > 0)
        & (core > 1)
    )
