"""From each word's logit to the essay's, and to the passages that stand out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float64]

_SENTENCE_ENDS = (".", "!", "?", '."', '!"', '?"', ".'", ".)")
_LONGEST_SENTENCE_WORDS = 60
"""Some writers use no full stop."""


@dataclass(frozen=True)
class Pooling:
    """How words add up. A bundle's manifest holds these."""

    stretch_words: int
    """An essay is judged by its most machine-like stretch, of at least this many words..."""
    stretch_share: float
    """...and at least this share of it."""
    switch_cost: float
    """The sum of word logits that it takes to believe in a change of author."""


def essay_logit(logits: Logits, pooling: Pooling) -> float:
    """The mean over the most machine-like long stretch."""
    length = min(max(pooling.stretch_words, int(pooling.stretch_share * len(logits))), len(logits))
    sums = np.concatenate([[0], np.cumsum(logits)])
    return discounted(np.max(sums[length:] - sums[:-length]) / length, length, pooling)


def discounted(mean: float, words: int, pooling: Pooling) -> float:
    """A mean logit, drawn towards zero if it rests on fewer words than a full stretch."""
    return float(mean * np.sqrt(min(words / pooling.stretch_words, 1)))


def runs(words: Sequence[str], logits: Logits, pooling: Pooling) -> list[tuple[int, int]]:
    """The first and end word of each run of sentences that seem to have one author."""
    starts = _sentence_starts(words)
    evidence = np.add.reduceat(logits, starts).tolist()
    # Viterbi for two states needs only how far the machine's best path leads the human's.
    leads, lead = [], 0.0
    for sentence in evidence:
        lead = min(max(lead, -pooling.switch_cost), pooling.switch_cost) + sentence
        leads.append(lead)
    machine, cuts = lead > 0, [len(words)]
    for next_start, lead in zip(starts[:0:-1], leads[-2::-1], strict=True):
        if abs(lead) > pooling.switch_cost and (lead > 0) != machine:
            machine = not machine
            cuts.append(next_start)
    return list(pairwise([0, *reversed(cuts)]))


def _sentence_starts(words: Sequence[str]) -> list[int]:
    starts = [0]
    for after, word in enumerate(words[:-1], start=1):
        if word.endswith(_SENTENCE_ENDS) or after - starts[-1] >= _LONGEST_SENTENCE_WORDS:
            starts.append(after)
    return starts
