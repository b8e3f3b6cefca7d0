"""Windows to learn from: drawn evenly over kinds of writing, with slips and mixed authorship."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from vedette.essay.windows import Numbers, Speller
from vedette.training.loop import Batch
from vedette.training.recipes.essay.essays import Essay
from vedette.training.recipes.essay.noise import with_slips
from vedette.training.recipes.essay.settings import Settings

_UNOPPOSED_WEIGHT = 0.2
_MOST_SLIPS = 0.15
_LONG_ESSAY_WORDS = 500


def draw_weights(essays: Sequence[Essay]) -> list[float]:
    """Small sources and paraphrases count for more, and a domain's two classes weigh the same.

    Otherwise the genre would stand in for the label. For that reason, a domain in which only
    machines write counts for little.
    """
    cells = Counter((e.source, e.domain, e.variant, e.machine) for e in essays)
    weights = [
        min(len(e.words), _LONG_ESSAY_WORDS) ** 0.5
        / cells[e.source, e.domain, e.variant, e.machine] ** 0.25
        for e in essays
    ]
    totals: defaultdict[tuple[str, bool], float] = defaultdict(float)
    for essay, weight in zip(essays, weights, strict=True):
        totals[essay.domain, essay.machine] += weight

    def balance(essay: Essay) -> float:
        other = totals[essay.domain, not essay.machine] / totals[essay.domain, essay.machine]
        return other**0.5 if other else _UNOPPOSED_WEIGHT if essay.machine else 1.0

    return [weight * balance(essay) for essay, weight in zip(essays, weights, strict=True)]


class Examples:
    """Batches of `pieces` (batch, length + 2) and `machine` (batch, length), without padding."""

    def __init__(
        self,
        essays: Sequence[Essay],
        speller: Speller,
        settings: Settings,
        emphasis: Sequence[float] = (1.0,),
    ) -> None:
        self._essays, self._speller, self._settings = essays, speller, settings
        self._weights = np.cumsum(np.multiply(draw_weights(essays), emphasis)).tolist()
        self._alike: defaultdict[tuple[str, bool], list[Essay]] = defaultdict(list)
        for essay in essays:
            for kin in (f"group {essay.group}", f"domain {essay.domain}", ""):
                self._alike[kin, essay.machine].append(essay)
        pieces = min(sum(len(essay.words) for essay in essays), settings.epoch_pieces)
        self._steps = -(-pieces // settings.batch_pieces)

    def epoch(self, number: int) -> tuple[int, Iterator[Batch]]:
        """How many batches it has, and the batches."""
        rng = random.Random(f"{self._settings.seed} {number}")
        return self._steps, (self._batch(rng) for _ in range(self._steps))

    def _batch(self, rng: random.Random) -> Batch:
        longest = self._settings.window_pieces
        length = rng.choice([longest * 2 // 3, longest, longest])
        count = max(self._settings.batch_pieces // length, 1)
        essays = rng.choices(self._essays, cum_weights=self._weights, k=count)
        pieces, machine = zip(*(self._window(essay, length, rng) for essay in essays), strict=True)
        return {
            "pieces": torch.from_numpy(self._speller.framed(np.stack(pieces))),
            "machine": torch.from_numpy(np.stack(machine)),
        }

    def _window(self, essay: Essay, length: int, rng: random.Random) -> tuple[Numbers, Numbers]:
        settings = self._settings
        slips = rng.uniform(0, _MOST_SLIPS) if rng.random() < settings.noisy_share else 0
        mixed = rng.random() < settings.mixed_share
        pieces: list[Numbers] = []
        machine: list[Numbers] = []
        while (left := length - sum(map(len, pieces))) > 0:
            wanted = rng.randint(length // 8, length * 3 // 4) if mixed else left
            words = _stretch(essay.words, wanted, rng, whole_sentences=mixed or bool(pieces))
            pieces.append(self._speller.spell(with_slips(words, slips, rng) or words).ids)
            machine.append(np.full(len(pieces[-1]), essay.machine, np.int64))
            # A change of subject must not give away a change of author, so some joins keep it.
            essay = self._like(essay, essay.machine ^ (mixed and rng.random() < 0.7), rng)
        return np.concatenate(pieces)[:length], np.concatenate(machine)[:length]

    def _like(self, essay: Essay, machine: bool, rng: random.Random) -> Essay:
        kins = (f"group {essay.group}", f"domain {essay.domain}", "")
        return rng.choice(next(filter(None, (self._alike[kin, machine] for kin in kins))))


def _stretch(
    words: Sequence[str], count: int, rng: random.Random, *, whole_sentences: bool
) -> Sequence[str]:
    """About `count` words in a row. The opening and the close are drawn as often as the rest."""
    spare = max(len(words) - count, 0)
    start = min(max(rng.randint(-count // 3, spare + count // 3), 0), spare)
    end = start + count
    if whole_sentences:
        start, end = (_sentence_start(words, at) for at in (start, end))
    return words[start:end] or words[:count]


def _sentence_start(words: Sequence[str], near: int) -> int:
    after = range(near, min(near + 40, len(words)))
    return next((at for at in after if at == 0 or words[at - 1][-1] in ".!?"), near)
