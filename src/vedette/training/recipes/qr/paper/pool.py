"""Rows as tensors. What is large or slow to make lies on disk, and outlives a kill."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from numpy.typing import DTypeLike, NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from vedette.core.errors import InputError
from vedette.training.loop import mixed_precision
from vedette.training.recipes.qr.paper.inputs import (
    PICTURE_PIXELS,
    Encoder,
    Pixels,
    link_symbols,
    read_pixels,
)
from vedette.training.recipes.qr.paper.text import FrozenText
from vedette.training.recipes.qr.pictures import Seen
from vedette.training.recipes.qr.table import refuse

_TEXTS_AT_ONCE = 32


def store_pictures(rows: Sequence[Seen], path: Path) -> Pixels:
    """(rows, side, side, 3). Refuses them all if any is unreadable."""

    def fill(pictures: Pixels) -> None:
        problems = []
        for number, row in enumerate(rows):
            try:
                pictures[number] = read_pixels(row.picture)
            except InputError as error:
                problems.append(f"{row.picture}: {error}")
        refuse("Some pictures cannot be used", problems)

    return _stored(path, (len(rows), PICTURE_PIXELS, PICTURE_PIXELS, 3), np.uint8, fill)


def _stored(
    path: Path, shape: tuple[int, ...], dtype: DTypeLike, fill: Callable[[NDArray[Any]], None]
) -> NDArray[Any]:
    if not path.exists():
        partial = path.with_suffix(".partial")
        fill(np.memmap(partial, dtype, "w+", shape=shape))
        partial.replace(path)
    return np.memmap(path, dtype, "r", shape=shape)


class Pool:
    """Holds the encoded rows, and at `path` what the frozen layers make of their words."""

    def __init__(
        self,
        rows: Sequence[Seen],
        pictures: Pixels,
        encoder: Encoder,
        frozen: FrozenText,
        path: Path,
    ) -> None:
        self.phishing = np.array([row.phishing for row in rows])
        self._pictures = pictures
        payloads = [row.sighting.payload for row in rows]
        self._links = np.array([link_symbols(payload) for payload in payloads], np.uint8)
        self._reputations = np.array([encoder.reputation(payload) for payload in payloads])
        self._tokens = [torch.from_numpy(encoder.tokens(row.sighting.text)) for row in rows]
        self._starts = np.cumsum([0, *map(len, self._tokens)])
        shape = (int(self._starts[-1]), frozen.width)
        self._states = _stored(path, shape, np.float16, lambda into: self._freeze(frozen, into))

    def batch(self, rows: Sequence[int], *, for_teacher: bool) -> dict[str, Tensor]:
        """The network's arguments. The words are frozen states for a teacher, or else tokens."""
        words, mask = _padded(
            [
                torch.tensor(self._states[self._span(row)]).float()
                if for_teacher
                else self._tokens[row]
                for row in rows
            ]
        )
        return {
            "picture": torch.tensor(self._pictures[list(rows)]),
            "words": words,
            "mask": mask,
            "link": torch.tensor(self._links[list(rows)]).long(),
            "reputation": torch.tensor(self._reputations[list(rows)]),
        }

    def by_length(self, rows: Sequence[int]) -> Iterator[list[int]]:
        """Batches that need little padding."""
        order = sorted(rows, key=lambda row: len(self._tokens[row]))
        return (order[i : i + _TEXTS_AT_ONCE] for i in range(0, len(order), _TEXTS_AT_ONCE))

    def _span(self, row: int) -> slice:
        return slice(self._starts[row], self._starts[row + 1])

    def _freeze(self, frozen: FrozenText, into: NDArray[np.float16]) -> None:
        device = PartialState().device
        frozen.to(device)
        for rows in self.by_length(range(len(self._tokens))):
            tokens, mask = _padded([self._tokens[row] for row in rows])
            with mixed_precision(device):
                states = frozen(tokens.to(device), mask.to(device)).half().cpu()
            for row, padded, real in zip(rows, states, mask, strict=True):
                into[self._span(row)] = padded[real].numpy()
        frozen.cpu()


def _padded(texts: list[Tensor]) -> tuple[Tensor, Tensor]:
    padded = pad_sequence(texts, batch_first=True)
    return padded, torch.arange(padded.shape[1]) < torch.tensor([[len(text)] for text in texts])
