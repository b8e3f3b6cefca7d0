"""Describes what moves: each point by the average of the points that move with it.

Averaging over a body's worth of points keeps a swinging foot from passing for a runner, and needs
no outline of each person, which a crowd does not give.
"""

from dataclasses import dataclass, fields

import numpy as np

from vedette.video.detection.frames import Array
from vedette.video.detection.front import View

LOOKS = 4
OUTLINES = 2  # the first looks, which blur leaves alone
# Points move together if they lie within one unit of each other on these scales.
_REACH_PIXELS = np.array([10, 16], np.float32)
_REACH_HEADING = 0.7
_REACH_LOG_SPEED = 0.5
_MIN_POINTS = 3
_PATCH = np.arange(-3, 4)


@dataclass(frozen=True)
class Bodies:
    """One row for each point that has company. All are float32."""

    places: Array  # (n, 2) x and y in pixels
    headings: Array  # (n, 2) unit vectors
    log_speeds: Array  # (n,) of pixels a second
    supports: Array  # (n,) how many fully followed points the row is worth
    log_wobbles: Array  # (n,)
    energies: Array  # (n,) motion energy
    looks: Array  # (n, LOOKS): level and slanting edges, fineness, and energy for the contrast

    def __len__(self) -> int:
        return len(self.places)

    @classmethod
    def joined(cls, parts: "list[Bodies]") -> "Bodies":
        """The rows of all parts."""
        columns = ([getattr(part, f.name) for part in (NO_BODIES, *parts)] for f in fields(cls))
        return cls(*map(np.concatenate, columns))

    def every(self, step: int) -> "Bodies":
        """Each `step`th row."""
        return Bodies(*(getattr(self, field.name)[::step] for field in fields(self)))


NO_BODIES = Bodies(
    *(np.zeros(shape, np.float32) for shape in ((0, 2), (0, 2), 0, 0, 0, 0, (0, LOOKS)))
)


def describe(view: View) -> Bodies:
    """What moves in the view."""
    points = view.points
    if len(points.places) < _MIN_POINTS:
        return NO_BODIES
    speeds = np.hypot(*points.velocities.T)
    headings, log_speeds = points.velocities / speeds[:, None], np.log(speeds)
    x, y = points.places.astype(int).T
    energies = view.energy[y, x]
    looks = _looks(view.picture, x, y, energies, np.sign(headings[:, 0]))
    together = _within_one(
        np.column_stack(
            [
                points.places / _REACH_PIXELS,
                headings / _REACH_HEADING,
                log_speeds / _REACH_LOG_SPEED,
            ]
        )
    )
    own = [headings, log_speeds, points.ages, np.log(points.wobbles + 0.01), energies, *looks]
    sums = together @ np.column_stack([np.ones_like(speeds), *own])
    kept = sums[:, 0] >= _MIN_POINTS
    sums = sums[kept]
    means = sums / sums[:, :1]
    return Bodies(
        points.places[kept],
        means[:, 1:3] / np.hypot(means[:, 1:2], means[:, 2:3]),
        means[:, 3],
        sums[:, 4].copy(),
        means[:, 5],
        means[:, 6],
        means[:, 7:],
    )


def _within_one(rows: Array) -> Array:
    """(n, n) float32: 1 where two rows are less than one apart."""
    halves = (rows * rows).sum(axis=1) / 2
    products = np.column_stack([rows, -halves]) @ np.column_stack([rows, np.ones_like(halves)]).T
    return np.greater(products, halves - 0.5, out=products)  # type: ignore[no-any-return]  # numpy leaves `out` untyped


def _looks(picture: Array, x: Array, y: Array, energies: Array, sides: Array) -> list[Array]:
    """The texture around each point, in measures that brightness and contrast leave alone."""
    height, width = picture.shape
    centres = y.clip(3, height - 4) * width + x.clip(3, width - 4)
    offsets = (_PATCH[:, None] * width + _PATCH)[:, :, None]
    patches = picture.take(offsets + centres).astype(np.float32)
    left, right = patches[1:-1, :-2], patches[1:-1, 2:]
    above, below = patches[:-2, 1:-1], patches[2:, 1:-1]
    across, down = right - left, below - above
    bend = left + right + above + below - 4 * patches[1:-1, 1:-1]
    xx, yy, xy, bends = (
        np.einsum("ijk,ijk->k", one, other) / 25
        for one, other in ((across, across), (down, down), (across, down), (bend, bend))
    )
    contrast = xx + yy + 20
    return [
        (yy - xx) / contrast,
        2 * xy * sides / contrast,
        np.log((bends + 2) / contrast) / 2,
        np.log((energies + 1) / np.sqrt(contrast)),
    ]
