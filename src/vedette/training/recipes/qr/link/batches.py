"""Examples as batches of tensors."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from vedette.qr.checker import arrays
from vedette.qr.judging.tensors import numbered, tensors
from vedette.training.loop import Batch
from vedette.training.recipes.qr.link.examples import Example
from vedette.training.recipes.qr.link.network import Hashing, Links

_UNKNOWN_SUFFIX_SHARE = 0.02
"""Hiding a suffix now and then teaches the model what to make of one that it has never seen."""
_MIN_STEPS, _MIN_BATCH = 100, 16
_HOST_LENGTHS, _TAIL_LENGTHS = (20, 32), (17, 41)
_HASHING = Hashing()


def links_of(batch: Batch) -> Links:
    """The part of a batch that the network takes."""
    return Links(*(batch[name] for name in Links._fields))


class Pool:
    """Examples, from which epochs are drawn."""

    def __init__(self, examples: Sequence[Example], suffixes: Sequence[str]) -> None:
        self._vocabulary = numbered(suffixes)
        self._views = [example.view for example in examples]
        self.phishing = np.array([example.phishing for example in examples])
        self._presumed = np.array([example.presumed for example in examples])
        self._draws = np.array([example.draws for example in examples])
        self._host_class = np.digitize([len(view.host) for view in self._views], _HOST_LENGTHS)
        self._tail_class = np.digitize([len(view.tail) for view in self._views], _TAIL_LENGTHS)

    def epoch(
        self, size: int, seed: Sequence[int], *, presumed: bool
    ) -> tuple[int, Iterator[Batch]]:
        """The count of shuffled batches, each of roughly like lengths, and those batches."""
        random = np.random.default_rng(seed)
        draws = self._draws if presumed else self._draws * ~self._presumed
        rows = np.repeat(np.arange(len(draws)), (draws + random.random(len(draws))).astype(int))
        keys = (random.random(len(rows)), self._host_class[rows], self._tail_class[rows])
        rows = rows[np.lexsort(keys)]
        size = min(size, max(len(rows) // _MIN_STEPS, _MIN_BATCH))
        starts = random.permutation(np.arange(0, len(rows), size))

        def batches() -> Iterator[Batch]:
            for start in starts:
                batch = self._batch(rows[start : start + size])
                known = random.random(len(batch["suffix"])) > _UNKNOWN_SUFFIX_SHARE
                yield batch | {"suffix": batch["suffix"] * torch.from_numpy(known)}

        return len(starts), batches()

    def in_order(self, size: int = 512) -> Iterator[Batch]:
        """Every example once."""
        rows = np.arange(len(self._views))
        return (self._batch(rows[start : start + size]) for start in range(0, len(rows), size))

    def _batch(self, rows: NDArray[np.intp]) -> dict[str, torch.Tensor]:
        inputs = arrays(tensors([self._views[row] for row in rows.tolist()], self._vocabulary))
        return {
            **_HASHING(*map(torch.tensor, inputs.values()))._asdict(),
            "phishing": torch.tensor(self.phishing[rows]).float(),
            "presumed": torch.tensor(self._presumed[rows]).float(),
        }
