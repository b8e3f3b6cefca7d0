"""An essay bundle: from words to a calibrated score and the passages behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vedette.core.bundle import Bundle, open_bundle
from vedette.core.errors import BundleError
from vedette.essay.attribution import Logits, Pooling, discounted, essay_logit, runs
from vedette.essay.phrases import phrase_logits
from vedette.essay.results import FalseAlarms
from vedette.essay.windows import Speller, window_places
from vedette.inference import Network

NETWORK_FILE, PHRASES_FILE, TOKENIZER_FILE = "pieces.onnx", "phrases.bin", "tokenizer.json"
PHRASE_TYPE = np.dtype("<f2")


@dataclass(frozen=True)
class Stretch:
    """Whole sentences that read like a machine's."""

    first_word: int
    end_word: int
    score: float


@dataclass(frozen=True)
class Judgement:
    """What the model makes of an essay."""

    score: float
    """The chance that a machine wrote it, if half of all essays were a machine's."""
    passages: tuple[Stretch, ...]


class WordReader:
    """Gives each word a logit, however long the essay."""

    def __init__(
        self, network: Network, phrases: NDArray[np.floating], speller: Speller, window_pieces: int
    ) -> None:
        self._phrases = phrases
        self._network, self._speller, self._window_pieces = network, speller, window_pieces

    def logits(self, words: Sequence[str]) -> Logits:
        """One for each word, of which there must be some."""
        pieces = self._speller.spell(words)
        places = window_places(len(pieces.ids), self._window_pieces)
        logits = np.empty(len(pieces.ids))
        # One window at a time stays in the cache, and its rounding depends on no other.
        for place, window in zip(places, self._speller.framed(pieces.ids[places]), strict=True):
            logits[place] = self._network.run({"pieces": window[None]})[0][0]
        logits += phrase_logits(pieces.ids, self._phrases)
        sums: Logits = np.add.reduceat(logits, np.cumsum(pieces.counts) - pieces.counts)
        return sums / pieces.counts


class EssayModel:
    """Judges running prose. It knows nothing of files, and does not abstain."""

    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        manifest = bundle.manifest
        try:
            self.review_from = float(manifest["thresholds"]["review"])
            self.unclear_from = float(manifest["thresholds"]["unclear"])
            self.min_words = int(manifest["min_words"])
            self.false_alarms = FalseAlarms(**manifest["false_alarms"])
            self._pooling = Pooling(**manifest["pooling"])
            self._calibration = Calibration(**manifest["calibration"])
            window_pieces = int(manifest["window_pieces"])
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"{bundle.folder} is damaged; copy or train it again.") from error
        network = Network(bundle.read(NETWORK_FILE), threads=threads)
        speller = Speller(bundle.read(TOKENIZER_FILE).decode())
        phrases = np.frombuffer(bundle.read(PHRASES_FILE), PHRASE_TYPE)
        self._reader = WordReader(network, phrases, speller, window_pieces)

    @classmethod
    def load(cls, folder: Path | None = None, threads: int = 1) -> Self:
        """The bundle in `folder`, or the shipped one."""
        return cls(open_bundle("essay", folder), threads)

    def judge(self, words: Sequence[str]) -> Judgement:
        """Score at least one word of prose."""
        logits = self._reader.logits(words)
        passages = []
        for first, end in runs(words, logits - self._calibration.midpoint, self._pooling):
            if (mean := logits[first:end].mean()) >= self._calibration.midpoint:
                score = self._calibration.score(discounted(mean, end - first, self._pooling))
                passages.append(Stretch(first, end, score))
        score = self._calibration.score(essay_logit(logits, self._pooling))
        return Judgement(score, tuple(passages))


@dataclass(frozen=True)
class Calibration:
    """A logistic curve from the network's logits to chances."""

    slope: float
    midpoint: float

    def score(self, logit: float) -> float:
        """The chance that goes with a mean logit."""
        return float(0.5 + 0.5 * np.tanh(self.slope * (logit - self.midpoint) / 2))
