"""Runs a bundle of the paper preset, for evaluation. It needs no torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vedette.core.bundle import Bundle
from vedette.core.errors import BundleError, DataError, InputError
from vedette.core.report import Level
from vedette.inference import Network
from vedette.qr.judging.sighting import Sighting
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM
from vedette.training.evaluation.outcomes import Answers
from vedette.training.metrics import Labels, Scores, area_under_curve, recall_at
from vedette.training.recipes.qr.paper.inputs import Encoder, Pixels, link_symbols, read_pixels
from vedette.training.recipes.qr.pictures import Seen

PRESET = "paper"
STUDENT_FILE = "student.onnx"
INPUTS = frozenset({"link", "words", "picture", "reputation"})

Feed = dict[str, NDArray[Any]]


class PaperModel:
    """The INT8 student, with the published thresholds and none of Vedette's rules."""

    def __init__(self, bundle: Bundle) -> None:
        if bundle.manifest.get("preset") != PRESET:
            raise BundleError(f"{bundle.folder} is not a bundle of the paper preset.")
        self.encoder = Encoder(bundle.read)
        self.network = Network(bundle.read(STUDENT_FILE))

    def answers(self, seen: Sequence[Seen], withheld: frozenset[str] = frozenset()) -> Answers:
        """An input that is withheld, or that a row lacks, is blank."""
        if unknown := withheld - INPUTS:
            raise ValueError(f"There is no input named {', '.join(sorted(unknown))}.")
        logits = np.zeros((len(seen), 2))
        # One at a time: dynamic INT8 would make a score depend on the rest of its batch.
        for number, row in enumerate(seen):
            try:
                pixels = read_pixels(None if "picture" in withheld else row.picture)
            except InputError as error:
                raise DataError(f"{row.picture}: {error}") from error
            logits[number] = self.network.run(feed(self.encoder, row.sighting, pixels, withheld))[0]
        scores = chances(logits)
        levels = np.array([Level.CLEAR.value, Level.REVIEW.value, Level.ALERT.value])
        return Answers(scores, levels[np.digitize(scores, [WARNING_FROM, BLOCK_FROM])])


def feed(
    encoder: Encoder, sighting: Sighting, pixels: Pixels, withheld: frozenset[str] = frozenset()
) -> Feed:
    """The student's inputs, as a batch of one."""
    tokens = encoder.tokens("" if "words" in withheld else sighting.text)
    inputs: Feed = {
        "picture": pixels,
        "words": tokens,
        "mask": np.ones(len(tokens), np.bool_),
        "link": link_symbols("" if "link" in withheld else sighting.payload),
        "reputation": encoder.reputation("" if "reputation" in withheld else sighting.payload),
    }
    return {name: value[None] for name, value in inputs.items()}


def chances(logits: NDArray[np.floating]) -> Scores:
    """The softmax's share for phishing, from (rows, 2)."""
    return np.exp(-np.logaddexp(0, (logits[:, 0] - logits[:, 1]).astype(np.float64)))


def figures(scores: Scores, phishing: Labels) -> dict[str, float]:
    """The published figures, at the published threshold, and two that need no threshold."""
    right = (scores >= WARNING_FROM) == phishing
    return {
        "accuracy": float(right.mean()),
        "recall": float(right[phishing].mean()),
        "specificity": float(right[~phishing].mean()),
        "auc": area_under_curve(scores, phishing),
        "recall_at_1_percent": recall_at(scores, phishing, 0.01),
    }
