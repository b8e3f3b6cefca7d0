"""What is usual at a camera: how fast things go where, how they move, and what they look like."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from vedette.video.detection.bodies import LOOKS, OUTLINES, Bodies
from vedette.video.detection.frames import STEP_SECONDS, Array, Size

_BRISK = 0.9  # each cue is zero at this quantile of the normal footage
# Log speed is linear in the row (nearer is faster) and in how level the heading is (the ground is
# foreshortened). Until the footage says otherwise, a camera is taken to look down at a slant.
_USUAL_PERSPECTIVE = np.array([0, 1.5, 0.4])
_FORESHORTENING = 3.0
_PRIOR_POINTS = 4000
_MIN_POINTS = 100
_FITTED_POINTS = 6000
_PLACE_CELL = 8
_PLACE_BLUR_CELLS = 1.5
_POINTS_PER_CELL = 4
_WELL_VISITED_SECONDS = 60.0


class Cues(NamedTuple):
    """How far each row is beyond the usual, as (n,) arrays."""

    speed: Array  # log of the speed over a brisk one for the place and heading
    glide: Array  # standard deviations less wobble
    place: Array  # log of how much rarer movement is there
    look: Array  # standard deviations


@dataclass(frozen=True, eq=False)
class Habits:
    """A camera's statistics. With hardly any movement to learn from, only places tell."""

    perspective: Array  # (3,) coefficients of a brisk log speed; zeros if unknown
    spread: Array  # () brisk log speed less the median one
    gait: Array  # (2,) a low log wobble, and one over its standard deviation
    rarity: Array  # (rows, columns) the place cue
    look_mean: Array  # (LOOKS,)
    look_whitening: Array  # (LOOKS, LOOKS)
    look_limit: Array  # ()
    outline_whitening: Array  # (LOOKS, LOOKS), zero beyond the outlines
    outline_limit: Array  # ()

    @property
    def deserted(self) -> bool:
        """Whether the normal footage had hardly any movement."""
        return not self.perspective.any()

    def at_any_sharpness(self) -> "Habits":
        """These habits, less the looks that change with the resolution."""
        return replace(self, look_whitening=self.outline_whitening, look_limit=self.outline_limit)

    def within(self, watched: Array) -> "Habits":
        """Nobody was counted in the pixels that were not watched, so they are not rare places."""
        if self.deserted:
            return self
        middle = _PLACE_CELL // 2
        cells = watched[middle::_PLACE_CELL, middle::_PLACE_CELL]
        return replace(self, rarity=self.rarity * cells)

    def cues(self, bodies: Bodies) -> Cues:
        """Compare bodies with the usual."""
        looks = _lengths((bodies.looks - self.look_mean) @ self.look_whitening)
        speeds = bodies.log_speeds - _terms(bodies, self.rarity.shape[0]) @ self.perspective
        return Cues(
            np.zeros_like(speeds) if self.deserted else speeds,
            (self.gait[0] - bodies.log_wobbles) * self.gait[1],
            self.rarity[_cells(bodies)],
            np.maximum(looks - self.look_limit, 0),
        )


def fit_habits(bodies: Bodies, frames: int, size: Size) -> Habits:
    """The habits shown by all the bodies in so many frames of normal footage."""
    visits = np.zeros((size[1] // _PLACE_CELL, size[0] // _PLACE_CELL))
    np.add.at(visits, _cells(bodies), STEP_SECONDS / _POINTS_PER_CELL)
    visits = cv2.GaussianBlur(visits, (0, 0), _PLACE_BLUR_CELLS) * 2 * np.pi * _PLACE_BLUR_CELLS**2
    if len(bodies) < _MIN_POINTS:
        nothing = np.zeros(())
        no_looks = np.zeros(LOOKS), *(np.zeros((LOOKS, LOOKS)), nothing) * 2
        return Habits(
            np.zeros(3), nothing, np.zeros(2), _rarity(visits, _WELL_VISITED_SECONDS), *no_looks
        )
    sample = bodies.every(len(bodies) // _FITTED_POINTS + 1)
    terms = _terms(sample, len(visits))
    perspective = _brisk_fit(terms, sample.log_speeds, (_PRIOR_POINTS / len(bodies)) ** 2)
    seldom = float(np.quantile(visits[_cells(sample)], 1 - _BRISK))
    wobbles = sample.log_wobbles
    mean = sample.looks.mean(axis=0)
    return Habits(
        perspective,
        np.asarray(np.median(terms @ perspective - sample.log_speeds)),
        np.array([np.quantile(wobbles, 1 - _BRISK), 1 / max(float(wobbles.std()), 0.3)]),
        _rarity(visits, min(seldom, frames * STEP_SECONDS / 2)),
        mean,
        *_whitened(sample.looks - mean, LOOKS),
        *_whitened(sample.looks - mean, OUTLINES),
    )


def _whitened(looks: Array, count: int) -> tuple[Array, Array]:
    """The matrix that whitens the first `count` of these centred looks, and their usual length."""
    spread = np.cov(looks[:, :count].T) + 1e-3 * np.eye(count)
    whitening = np.pad(np.linalg.cholesky(np.linalg.inv(spread)), (0, LOOKS - count))
    return whitening, np.asarray(np.quantile(_lengths(looks @ whitening), _BRISK))


def _rarity(visits: Array, usual_seconds: float) -> Array:
    """A second is added everywhere, so that short footage calls no place rare."""
    rarity: Array = np.log((min(usual_seconds, _WELL_VISITED_SECONDS) + 1) / (visits + 1))
    return rarity.clip(0)


def _brisk_fit(terms: Array, log_speeds: Array, prior_weight: float) -> Array:
    """Quantile regression by reweighted least squares, its slopes drawn towards the usual."""
    targets = log_speeds - terms @ _USUAL_PERSPECTIVE
    penalty = np.diag([0, 1, 1]) * prior_weight * len(targets)
    weights = np.ones(len(targets))
    for _ in range(25):
        weighted = terms.T * weights
        change = np.linalg.solve(weighted @ terms + penalty, weighted @ targets)
        errors = targets - terms @ change
        weights = np.where(errors > 0, _BRISK, 1 - _BRISK) / np.maximum(np.abs(errors), 0.02)
    fitted: Array = _USUAL_PERSPECTIVE + change
    return fitted


def _terms(bodies: Bodies, rows: int) -> Array:
    nearness = bodies.places[:, 1] / (rows * _PLACE_CELL) - 0.5
    # Equal speeds on the ground lie on an ellipse in the picture: 1 is across, and -1 is away.
    stretch = 1 + (_FORESHORTENING**2 - 1) * bodies.headings[:, 1] ** 2
    levelness = 1 - np.log(stretch) / np.log(_FORESHORTENING)
    return np.column_stack([np.ones(len(bodies)), nearness, levelness])


def _cells(bodies: Bodies) -> tuple[Array, Array]:
    x, y = bodies.places.astype(int).T // _PLACE_CELL
    return y, x


def _lengths(rows: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return lengths
