"""Undo the blur that lets a module's neighbours bleed into it."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vedette.qr.reading.layout import layout_of, version_of
from vedette.qr.reading.recovery.views import LIGHT_MODULES, smooth
from vedette.qr.reading.symbol import Darkness

_ROUNDS = 10
_SHARPENING = 0.6
_DECISIVENESS = 2.5


def deblur(seen: Darkness) -> Darkness:
    """The modules that, blurred, best explain an upright code.

    Takes turns at fitting a 3 by 3 blur to a guess of the modules, and at improving the guess.
    The patterns that every code has keep both honest.
    """
    seen = np.ascontiguousarray(seen)
    size = len(seen)
    fixed = layout_of(version_of(size)).fixed
    with_quiet_zone = np.full((size + 2, size + 2), -1, dtype=np.float32)
    guess = with_quiet_zone[1:-1, 1:-1]
    guess[:] = np.tanh(4 * (seen - _SHARPENING * cv2.blur(seen, (3, 3))))
    neighbours = sliding_window_view(with_quiet_zone, (size, size))
    terms = np.ones((11, size * size), dtype=np.float32)
    ridge = np.eye(len(terms), dtype=np.float32)
    for _ in range(_ROUNDS):
        np.copyto(guess, fixed, where=fixed != 0)
        terms[:9] = neighbours.reshape(9, -1)
        # Evening out the light took the code's own local mean away as well.
        terms[9] = smooth(guess, LIGHT_MODULES).ravel()
        weights = np.linalg.solve(terms @ terms.T + ridge, terms @ seen.ravel())
        unexplained = seen - (weights @ terms).reshape(size, size)
        blur = weights[:9].reshape(3, 3)
        matched = blur[::-1, ::-1] / ((blur**2).sum() + 1e-6)
        estimate = guess + cv2.filter2D(unexplained, -1, matched, borderType=cv2.BORDER_CONSTANT)
        guess += (np.tanh(_DECISIVENESS * estimate) - guess) / 2
    return np.asarray(estimate, dtype=np.float32)
