"""Sampled frames as arrays, and their split by whole clips."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vedette.core.errors import DataError

Array = NDArray[Any]

NOT_ENCODED = -1
_SPLIT_DRAWS = 200


@dataclass(frozen=True)
class Examples:
    """One row for each frame. Boxes are padded to one number, with the real ones first."""

    crops: Array
    """uint8 (frames, boxes, side, side, channels), for the student."""
    places: Array
    present: Array
    """bool (frames, boxes)."""
    abnormal: Array
    clip: Array
    """The name of each frame's clip."""
    group: Array
    frame: Array
    feature_row: Array
    """Into `features`, or NOT_ENCODED."""
    features: Array
    """float16 (encoded frames, boxes, modalities, width). A selection of rows shares it whole."""

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Array) -> "Examples":
        names = (field.name for field in fields(self) if field.name != "features")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    @property
    def encoded(self) -> Array:
        """Which frames went through the ViT."""
        return np.asarray(self.feature_row != NOT_ENCODED)

    @property
    def occupied(self) -> Array:
        """Which frames have a box. The others cannot be judged, and count as normal."""
        return np.asarray(self.present[:, 0])


def split(
    examples: Examples, share: float, seed: int, held: Sequence[str] = ()
) -> tuple[Examples, Examples]:
    """Training and validation frames that have a box, with both classes on each side.

    Validation takes the groups `held` or, without any, about `share` of all.
    """
    examples = examples[examples.occupied]
    groups, owner = np.unique(examples.group, return_inverse=True)
    counts = np.zeros((len(groups), 2))
    np.add.at(counts, (owner, examples.abnormal.astype(int)), examples.encoded)
    random = np.random.default_rng(seed)
    size = max(1, round(share * len(groups)))
    draws = (random.permutation(len(groups)) < size + n % 2 for n in range(_SPLIT_DRAWS))
    usable = [
        chosen
        for chosen in ([np.isin(groups, held)] if held else draws)
        if counts[chosen].sum(0).all() and counts[~chosen].sum(0).all()
    ]
    if not usable:
        normal, abnormal = (counts > 0).sum(0)
        raise DataError(
            "Training and validation each need clips of their own with normal and with abnormal "
            f"movement. Of the sampled frames, normal ones are in {normal} recordings and abnormal "
            f"ones in {abnormal}. Label more clips, lower sample_seconds, or change the splits."
        )
    best = min(usable, key=lambda c: np.abs(counts[c].sum(0) / counts.sum(0) - share).max())
    return examples[~best[owner]], examples[best[owner]]
