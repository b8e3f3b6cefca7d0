"""Examples as batches of tensors."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from vedette.qr.checker import arrays
from vedette.qr.judging.context.features import FACTS, TOKEN_BYTES, tensors
from vedette.training.loop import Batch
from vedette.training.recipes.qr.context.examples import Example
from vedette.training.recipes.qr.context.network import HAS_PICTURE, Eye
from vedette.training.recipes.qr.context.stickers import Crop, looked_at, stacked

UNKNOWN = -1

_BORROWED_SHARE = 0.15
_NO_LINK_SHARE = 0.1
_MIN_STEPS, _BATCH = 60, 128


class Pool:
    """Examples, from which epochs are drawn. The eye is settled, so it looks at each picture once.

    In an epoch, some rows without a picture borrow one of `crops`: how a poster looks has nothing
    to do with what it says.
    """

    def __init__(self, examples: Sequence[Example], crops: Sequence[Crop], eye: Eye) -> None:
        own = [row for row, example in enumerate(examples) if example.view.picture]
        pictures = [crop.pixels for crop in crops] + [examples[row].view.picture for row in own]
        self._patches = looked_at(eye, stacked(pictures))[0].bfloat16() if pictures else None
        truths = [crop.covered for crop in crops] + [examples[row].covered for row in own]
        self._covered, self._crops = _numbers([*truths, None]), len(crops)
        self._picture = np.full(len(examples), -1)
        self._picture[own] = len(crops) + np.arange(len(own))
        self._views = [example.view._replace(picture=b"") for example in examples]
        self._tokens = np.array([len(view.words) // TOKEN_BYTES for view in self._views])
        self.columns = {"lure": _numbers([example.lure for example in examples])}
        """What each batch carries along, by row."""

    def epoch(self, seed: Sequence[int]) -> tuple[int, Iterator[Batch]]:
        """The count of shuffled batches, each of roughly like lengths, and those batches."""
        random, count = np.random.default_rng(seed), len(self._views)
        picture = self._picture.copy()
        if self._crops:
            borrowing = (picture < 0) & (random.random(count) < _BORROWED_SHARE)
            picture[borrowing] = random.integers(self._crops, size=int(borrowing.sum()))
        rows = np.lexsort((random.random(count), self._tokens // 6, picture < 0))
        size = min(_BATCH, max(count // _MIN_STEPS, 8))
        starts = random.permutation(np.arange(0, count, size))

        def batches() -> Iterator[Batch]:
            for start in starts:
                part = rows[start : start + size]
                batch = self._batch(part, picture[part])
                kept = torch.tensor(random.random((len(part), 1)) > _NO_LINK_SHARE)
                batch["facts"][:, FACTS.index("has_link")] *= kept[:, 0]
                yield batch | {"link": batch["link"] * kept}

        return len(starts), batches()

    def in_order(self) -> Iterator[Batch]:
        """Every example once."""
        rows = np.arange(len(self._views))
        parts = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
        return (self._batch(part, self._picture[part]) for part in parts)

    def _batch(self, rows: NDArray[np.intp], picture: NDArray[np.intp]) -> dict[str, Tensor]:
        inputs = arrays(tensors([self._views[row] for row in rows.tolist()]))
        batch = {name: torch.tensor(inputs[name]) for name in ("words", "link", "facts")}
        batch["facts"][:, HAS_PICTURE] = torch.tensor(picture >= 0)
        if self._patches is not None and (picture >= 0).any():
            batch["patches"] = self._patches[picture].float()
        carried = {name: column[rows] for name, column in self.columns.items()}
        return batch | carried | {"covered": self._covered[picture]}


def _numbers(truths: Sequence[bool | None]) -> Tensor:
    return torch.tensor([UNKNOWN if truth is None else int(truth) for truth in truths])
