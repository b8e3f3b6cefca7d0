"""From an exported network to a bundle: calibrate, set thresholds, count false alarms."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, stats

from vedette import __version__
from vedette.core.bundle import CARD_FILE, write_bundle
from vedette.essay.attribution import Pooling, essay_logit
from vedette.essay.model import (
    NETWORK_FILE,
    PHRASE_TYPE,
    PHRASES_FILE,
    TOKENIZER_FILE,
    Calibration,
    WordReader,
)
from vedette.essay.results import FalseAlarms
from vedette.essay.windows import Speller
from vedette.inference import Network
from vedette.training.metrics import Labels, Scores, threshold_at
from vedette.training.progress import Tell
from vedette.training.recipes.essay.card import write_card
from vedette.training.recipes.essay.essays import MIN_WORDS, Essay, Material

_SMALLEST_GROUP = 30
"""Fewer essays than this say little about a source."""
_HELD_OUT = "held out from training"
_NOT_HELD_OUT = "these also set the threshold, so expect more"
_JUST_ABOVE = 1e-2
_DOUBT = 0.05
_UNCLEAR_SHARE = 0.05
"""Of people, and of any source of learners, about so many get more than "no signs"."""


@dataclass(frozen=True)
class Trained:
    """What a preset hands over."""

    onnx: bytes
    phrases: Scores
    tokenizer: str
    window_pieces: int
    pooling: Pooling
    provenance: Mapping[str, Any]
    false_alarm_share: float | None
    """Of all people, and of each source of learners. None sets the threshold at a logit of 0."""


def finish(trained: Trained, material: Material, out: Path, notes: str, tell: Tell) -> None:
    """Write the bundle. Every figure in it comes from the exported network."""
    tell("Calibrating")
    phrases, speller = trained.phrases.astype(PHRASE_TYPE), Speller(trained.tokenizer)
    reader = WordReader(Network(trained.onnx), phrases, speller, trained.window_pieces)

    def logits_of(essays: Sequence[Essay]) -> Scores:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            each = threads.map(reader.logits, [essay.words for essay in essays])
            return np.array([essay_logit(logits, trained.pooling) for logits in each])

    validation = material.validation
    logits, machine = logits_of(validation), np.array([essay.machine for essay in validation])
    if trained.false_alarm_share is None:
        calibration, review, unclear = Calibration(1.0, 0.0), 0.0, 0.0
    else:
        calibration = calibrate(logits, machine)
        review = worst_group_threshold(validation, logits, trained.false_alarm_share)
        safe = assured_threshold(logits[~machine], trained.false_alarm_share)
        review = max(review, safe, calibration.midpoint)
        unclear = worst_group_threshold(validation, logits, _UNCLEAR_SHARE)
        unclear = min(unclear, calibration.midpoint)

    # The threshold is fixed by now. Test essays only say how often it is wrong.
    if honest := [essay for essay in material.test if not essay.machine]:
        alarms = count_false_alarms(honest, logits_of(honest) >= review, _HELD_OUT)
    else:
        honest = [essay for essay in validation if not essay.machine]
        alarms = count_false_alarms(honest, logits[~machine] >= review, _NOT_HELD_OUT)
    tell(f"It flags {alarms.flagged:,} of {alarms.essays:,} human essays ({alarms.measured_on})")
    manifest = {
        "window_pieces": trained.window_pieces,
        "min_words": MIN_WORDS,
        "pooling": asdict(trained.pooling),
        "calibration": asdict(calibration),
        "thresholds": {"review": calibration.score(review), "unclear": calibration.score(unclear)},
        "false_alarms": asdict(alarms),
        "provenance": {"vedette": __version__, "sources": material.sources, **trained.provenance},
    }
    files = {
        NETWORK_FILE: trained.onnx,
        PHRASES_FILE: phrases.tobytes(),
        TOKENIZER_FILE: trained.tokenizer.encode(),
        CARD_FILE: write_card(manifest, notes).encode(),
    }
    write_bundle("essay", out, files, manifest)


def calibrate(logits: Scores, machine: Labels) -> Calibration:
    """Platt's fit, with both classes weighing the same."""
    counts = np.where(machine, machine.sum(), (~machine).sum())
    # Platt's targets stop short of 0 and 1, so that a few essays cannot prove certainty.
    targets = np.where(machine, counts + 1, 1) / (counts + 2)

    def loss(curve: Scores) -> float:
        margins = np.exp(curve[0]) * (logits - curve[1])
        return float(np.sum((np.logaddexp(0, margins) - targets * margins) / counts))

    log_slope, midpoint = optimize.minimize(loss, [0.0, np.median(logits)], method="Nelder-Mead").x
    return Calibration(float(np.exp(log_slope)), float(midpoint))


def worst_group_threshold(essays: Sequence[Essay], logits: Scores, share: float) -> float:
    """The lowest logit that at most `share` of people reach, and of any source of learners."""
    human = [row for row, essay in enumerate(essays) if not essay.machine]
    groups = [human, *_learners(essays)]
    return max(threshold_at(logits[rows], share) for rows in groups) + _JUST_ABOVE


def assured_threshold(honest: Scores, share: float) -> float:
    """The lowest logit that, with 95% confidence, at most `share` of such people reach.

    With too few of them to be that sure, it lies above them all.
    """
    count = len(honest)
    allowed = int((stats.binom.cdf(np.arange(1, count), count, share) <= _DOUBT).sum())
    return float(np.sort(honest)[-1 - allowed]) + _JUST_ABOVE


def count_false_alarms(honest: Sequence[Essay], flagged: Labels, measured_on: str) -> FalseAlarms:
    """The rate, with its one-sided Clopper-Pearson bound."""
    count = int(flagged.sum())
    upper = stats.binomtest(count, len(honest), alternative="less").proportion_ci().high
    worst = max((float(flagged[rows].mean()) for rows in _learners(honest)), default=None)
    return FalseAlarms(count, len(honest), count / len(honest), float(upper), worst, measured_on)


def _learners(essays: Sequence[Essay]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, essay in enumerate(essays):
        if essay.learner and not essay.machine:
            rows[essay.source].append(row)
    return [found for found in rows.values() if len(found) >= _SMALLEST_GROUP]
