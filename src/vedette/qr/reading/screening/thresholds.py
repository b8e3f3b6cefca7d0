"""Two ways to tell dark pixels from light ones."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

_BLOCK = 4
_WINDOW_BLOCKS = 5
_BLACK_LEVEL = 8
_LOG_SCALE = 255 / np.log1p(255 / _BLACK_LEVEL)
_LOGARITHM = np.rint(_LOG_SCALE * np.log1p(np.arange(256) / _BLACK_LEVEL)).astype(np.uint8)
# Just under the mean, so that the noise of a plain surface stays on one side of it.
_THRESHOLD = np.rint(0.985 * _BLACK_LEVEL * np.expm1(np.arange(256) / _LOG_SCALE)).astype(np.uint8)

_NEAR_PIXELS = 5
_NOISE = 4


def darker_than_area(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Below the geometric mean around, which a lamp beside a dim code hardly moves."""
    blocks = _LOGARITHM.take(np.asarray(Image.fromarray(pixels).reduce(_BLOCK)))
    means = Image.fromarray(blocks).filter(ImageFilter.BoxBlur(_WINDOW_BLOCKS // 2))
    thresholds = _THRESHOLD.take(np.asarray(means)).repeat(_BLOCK, axis=1)[:, : pixels.shape[1]]
    dark = np.empty(pixels.shape, dtype=np.bool_)
    for row in range(_BLOCK):
        rows = pixels[row::_BLOCK]
        np.less(rows, thresholds[: len(rows)], out=dark[row::_BLOCK])
    return dark


def darker_than_neighbours(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Below the pixels close by, which keeps open the rings that blur has all but closed."""
    # Rows are taken as one long line, which is much faster and only spoils the outermost pixels.
    line, reach = pixels.ravel(), _NEAR_PIXELS // 2
    sums = line.astype(np.uint16)
    for step in (pixels.shape[1], 1):
        single, sums = sums, sums.copy()
        for shift in range(step, reach * step + 1, step):
            sums[shift:] += single[:-shift]
            sums[:-shift] += single[shift:]
    own = np.multiply(line, _NEAR_PIXELS**2, dtype=np.uint16, out=single)
    own += _NOISE * _NEAR_PIXELS**2
    return np.asarray(own < sums).reshape(pixels.shape)
