"""Words as the network reads them: word pieces, in windows of equal length."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import cast

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Numbers = NDArray[np.int64]

_MAX_REMEMBERED_WORDS = 300_000
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")
"""Dropped, since a PDF does not tell whether one at the end of a line belongs to its word."""


@dataclass(frozen=True)
class Pieces:
    """A run of words, spelled in the encoder's vocabulary."""

    ids: Numbers
    counts: Numbers
    """How many pieces each word has: at least one."""


class Speller:
    """Spells words in pieces. Most words recur, so each is spelled once."""

    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A student's "[SEP]" is text.
        self._tokenizer.encode_special_tokens = True
        self._start, self._end = self._tokenizer.encode("").ids
        self._known: dict[str, list[int]] = {}

    def spell(self, words: Sequence[str]) -> Pieces:
        """The pieces of `words`. A word that the vocabulary drops whole becomes the end mark."""
        if len(self._known) > _MAX_REMEMBERED_WORDS:
            self._known = {}
        known = self._known
        if new := list(set(words).difference(known)):
            joined = [_INNER_HYPHEN.sub("", word) for word in new]
            found = self._tokenizer.encode(joined, is_pretokenized=True, add_special_tokens=False)
            pieces: list[list[int]] = [[] for _ in new]
            for word, piece in zip(found.word_ids, found.ids, strict=True):
                pieces[cast(int, word)].append(piece)
            known.update(zip(new, (ids or [self._end] for ids in pieces), strict=True))
        spelled = [known[word] for word in words]
        return Pieces(
            np.fromiter(chain.from_iterable(spelled), np.int64),
            np.fromiter(map(len, spelled), np.int64, len(spelled)),
        )

    def framed(self, windows: Numbers) -> Numbers:
        """(windows, length) pieces, with the encoder's marks before and after each window."""
        framed = np.empty((len(windows), windows.shape[1] + 2), np.int64)
        framed[:, 0], framed[:, 1:-1], framed[:, -1] = self._start, windows, self._end
        return framed


def window_places(pieces: int, longest: int) -> Numbers:
    """(windows, length) positions that cover all `pieces`. The few spare ones overlap."""
    count = -(-pieces // longest)
    length = -(-pieces // count)
    starts = np.linspace(0, pieces - length, count).round().astype(np.int64)
    return starts[:, None] + np.arange(length)
