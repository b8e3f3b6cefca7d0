"""A linear model of the runs of one to three word pieces that a text holds."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vedette.essay.attribution import Logits
from vedette.essay.windows import Numbers, window_places

BLOCK_PIECES = 512
"""A phrase counts once in a block of up to so many, however often it is repeated there."""

_MULTIPLIER = 40_503


def phrases_in(pieces: Numbers, rows: int) -> Iterator[tuple[Numbers, Numbers]]:
    """For each block: its places, and the (3, length) table rows of the runs that end there."""
    padded = np.pad(pieces, (2, 0))
    two = (pieces + 1) * _MULTIPLIER + padded[1:-1]
    three = two * _MULTIPLIER + padded[:-2]
    hashes = np.stack([pieces, two, three]) % rows
    for places in window_places(len(pieces), BLOCK_PIECES):
        yield places, hashes[:, places]


def phrase_logits(pieces: Numbers, weights: NDArray[np.floating]) -> Logits:
    """One for each piece. The repeats of a phrase share its weight."""
    logits = np.empty(len(pieces))
    for places, found in phrases_in(pieces, len(weights)):
        _, which, repeats = np.unique(found, return_inverse=True, return_counts=True)
        logits[places] = (weights[found] / repeats[which]).sum(0)
    return logits
