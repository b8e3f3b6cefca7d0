"""What a finder pattern looks like, and how samples of a picture differ from that."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Frames, Points
from vedette.qr.reading.layout import FINDER_MODULES

SAMPLES = 2
"""Along one side of a module."""
SIDE = FINDER_MODULES * SAMPLES
POINTS: Points = (np.indices((SIDE, SIDE)).T.reshape(-1, 2) - (SIDE - 1) / 2) / SAMPLES
"""(SIDE * SIDE, 2): where a finder is sampled, in modules from its centre, row by row."""

_SQUARE, _ROUNDED, _ROUND = np.inf, 4, 2
_MAX_MOVE = np.array([[0.5], [0.15], [0.15]])
_DAMPING = 0.7


def pattern(
    points: Points = POINTS, *, shape: float = _SQUARE, spread: float = 0.0, blur: float = 0.45
) -> NDArray[np.float64]:
    """Darkness from -1 to 1, where ink has spread and edges are blurred by so many modules."""
    radius = np.linalg.norm(points, ord=shape, axis=-1)
    edges = ((1.5 + spread, -1), (2.5 - spread, 1), (3.5 + spread, -1))
    return np.asarray(sum(sign * np.tanh((radius - at) / blur) for at, sign in edges))


_LIGHTING = np.column_stack([np.ones(len(POINTS)), POINTS]).T
_LIGHT_BASIS = np.linalg.qr(_LIGHTING.T)[0].astype(np.float32)


def _looks() -> NDArray[np.float32]:
    """Patterns to compare with, the round one first, less what uneven light could explain."""
    squares = [(0, 0.3), (0.25, 0.3), (-0.25, 0.3), (-0.45, 0.3), (0, 0.7), (0.2, 0.6), (-0.2, 0.6)]
    looks = np.array(
        [pattern(shape=shape, blur=0.3) for shape in (_ROUND, _ROUNDED)]
        + [pattern(spread=spread, blur=blur) for spread, blur in squares]
    )
    looks -= looks @ _LIGHT_BASIS @ _LIGHT_BASIS.T
    return np.asarray(looks.T / np.linalg.norm(looks, axis=1), dtype=np.float32)


def _regression() -> NDArray[np.float32]:
    """Splits samples into the pattern, changes of look and light, and six small movements."""
    ideal, step = pattern(), 0.2
    looks = [pattern(spread=0.2), pattern(shape=_ROUND), pattern(blur=0.9)]
    slopes = [(pattern(POINTS + d) - pattern(POINTS - d)) / (2 * step) for d in step * np.eye(2)]
    moves = [slope * term for term in _LIGHTING for slope in slopes]
    return np.linalg.pinv(np.vstack([ideal, looks - ideal, _LIGHTING, moves])).astype(np.float32)


_LOOKS, _REGRESSION = _looks(), _regression()


def darkness(grey: NDArray[np.number], dark: NDArray[np.bool_]) -> NDArray[np.float32]:
    """(..., n, SIDE * SIDE) grey samples, turned so that the core of each finder is high."""
    return np.asarray(grey * (1 - 2 * dark[:, None].astype(np.float32)), dtype=np.float32)


def likeness(darkness: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The correlation of (..., SIDE * SIDE) samples with a square and with a round finder."""
    unlit = darkness - darkness @ _LIGHT_BASIS @ _LIGHT_BASIS.T
    fits = unlit @ _LOOKS / np.sqrt(np.einsum("...i,...i", unlit, unlit) + 1e-3)[..., None]
    return fits[..., 1:].max(axis=-1), fits[..., 0]


def settle(
    frames: Frames, darkness_in: Callable[[Frames], NDArray[np.float32]], *, steps: int
) -> Frames:
    """Shift, turn and stretch (n, 3, 2) frames until the pattern explains what they hold."""
    for _ in range(steps):
        weights = darkness_in(frames) @ _REGRESSION
        moves = (weights[:, -6:] / np.maximum(weights[:, :1], 0.5)).reshape(-1, 3, 2)
        frames = frames - _DAMPING * moves.clip(-_MAX_MOVE, _MAX_MOVE) @ frames[:, 1:]
    return frames
