"""Bring out a pattern of colours that are equally bright, and so vanish in grey."""

import math

import numpy as np
from PIL import Image

_LUMINANCE = np.array([0.299, 0.587, 0.114], dtype=np.float32)
_SAMPLES = 160 * 160
_BLOCK = 6
_MIN_STEP = 40
"""Between neighbouring samples, in the channel that changes most."""
_MAX_GREY_SHARE = 0.15
_MIN_STEP_SHARE = 0.25


def hidden_contrast(image: Image.Image) -> Image.Image | None:
    """A grey picture that separates such colours, if some patch is chequered with them."""
    if image.mode != "RGB" or min(image.size) <= _BLOCK:
        return None
    scale = min(1.0, math.sqrt(_SAMPLES / (image.width * image.height)))
    columns, rows = (max(1, int(side * scale - 1) // _BLOCK) for side in image.size)
    sample = image.resize((columns * _BLOCK + 1, rows * _BLOCK + 1), Image.Resampling.NEAREST)
    colours = np.asarray(sample).transpose(2, 0, 1).astype(np.float32, order="C")
    steps = np.array([colours[:, 1:, :-1], colours[:, :-1, 1:]]) - colours[:, :-1, :-1]
    sizes = abs(steps).max(axis=1)
    hidden = sizes >= _MIN_STEP
    hidden &= abs(np.einsum("c,acyx->ayx", _LUMINANCE, steps)) <= _MAX_GREY_SHARE * sizes
    if not hidden.any():
        return None
    # A code changes both across and down, which the edge of a shape does not.
    shares = hidden.reshape(2, rows, _BLOCK, columns, _BLOCK).mean(axis=(2, 4)).min(axis=0)
    if shares.max() < _MIN_STEP_SHARE:
        return None
    hidden &= (shares >= _MIN_STEP_SHARE).repeat(_BLOCK, axis=0).repeat(_BLOCK, axis=1)
    direction = np.linalg.svd(np.moveaxis(steps, 1, -1)[hidden], full_matrices=False)[2][0]
    weights = direction / abs(direction).sum()
    return image.convert("L", (*weights.tolist(), -255 * float(weights.clip(max=0).sum())))
