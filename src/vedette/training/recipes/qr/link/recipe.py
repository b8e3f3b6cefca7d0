"""The link model, from labelled links to its part of a bundle: train, export, calibrate."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vedette.core.errors import DataError
from vedette.inference import Network
from vedette.qr.checker import arrays
from vedette.qr.judging.case import prepare
from vedette.qr.judging.findings import Weight
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.tensors import numbered, tensors
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM, Label
from vedette.training.calibration import calibrate
from vedette.training.export import to_onnx
from vedette.training.loop import Epoch
from vedette.training.progress import Tell
from vedette.training.recipes.qr.link import examples
from vedette.training.recipes.qr.link.batches import Pool
from vedette.training.recipes.qr.link.fitting import (
    build_members,
    catching_up,
    fit_blend,
    fit_member,
)
from vedette.training.recipes.qr.link.network import LINK, LinkNetwork
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink, require_both_labels
from vedette.training.recipes.qr.trained import Trained, count_sources

# The false alarms allowed are 1% and 0.1%. WARNING uses two thirds of its allowance. BLOCK uses one
# third, because only a handful of validation rows lie that far out, too few to aim more closely.
FALSE_ALARM_RATES = {0.02: 0.5, 0.1: 0.15, 0.25: 0.04, WARNING_FROM: 0.0067, BLOCK_FROM: 0.00033}

_MIN_TRAINING_ROWS, _MIN_VALIDATION_ROWS = 20, 5
_CATCH_UP_DRAWS = 3.0
_LINKS_PER_RUN = 64
_FREE_AXES = {
    "host": ("batch", "host_length"),
    "tail": ("batch", "tail_length"),
    "suffix": ("batch",),
    "facts": ("batch",),
}


def split_links(links: Sequence[LabelledLink], knowledge: Knowledge) -> list[LabelledLink]:
    """Give every row a split, and refuse splits that are too small."""
    links = examples.assign_splits(links, knowledge)
    training, validation = ([k for k in links if k.split == name] for name in ("train", "val"))
    require_both_labels(training, _MIN_TRAINING_ROWS, "The train split")
    require_both_labels(validation, _MIN_VALIDATION_ROWS, "The validation split")
    return links


def train_link(
    links: Sequence[LabelledLink],
    knowledge: Knowledge,
    settings: Settings,
    honest_hosts: Sequence[str],
    checkpoints: Path,
    tell: Tell,
) -> Trained:
    """Train on `split_links`. Test rows only keep their domains out of `honest_hosts`."""
    training, validation = ([k for k in links if k.split == name] for name in ("train", "val"))
    tell(f"Preparing {len(training):,} training and {len(validation):,} validation links")
    real = examples.labelled_examples(training, knowledge, settings)
    synthetic = examples.synthetic_examples(training, knowledge, settings, variety=4)
    per_epoch = settings.honest_hosts_share * sum(not example.phishing for example in real)
    presumed = examples.presumed_examples(honest_hosts, links, knowledge, per_epoch)
    natural = [k for k in validation if k.source not in settings.popular_by_construction]
    held_out = examples.labelled_examples(natural, knowledge, settings)
    if any(len({example.phishing for example in part}) < 2 for part in (real, held_out)):
        raise DataError(
            "Too few rows are web links on ordinary sites; the model learns from those."
        )
    # Without these, the blend would learn again what the synthetic links untaught the members.
    held_out += examples.synthetic_examples(natural, knowledge, settings, variety=1)
    learned = real + synthetic + presumed
    suffixes = examples.suffix_vocabulary(learned)
    network, curves = _fit(learned, held_out, suffixes, settings, checkpoints, tell)

    tell("Exporting, quantising and calibrating")
    sample = arrays(tensors([example.view for example in held_out[:2]], {}))
    onnx = to_onnx(network, {k: torch.tensor(v) for k, v in sample.items()}, _FREE_AXES)
    honest = [link.url for link in natural if not link.phishing]
    manifest = {
        "calibration": _calibration(Network(onnx), suffixes, honest, knowledge),
        "abused_suffixes": examples.abused_suffixes(real),
        "suffixes": suffixes,
    }
    provenance = {
        "false_alarm_rates": {
            Label.WARNING: FALSE_ALARM_RATES[WARNING_FROM],
            Label.BLOCK: FALSE_ALARM_RATES[BLOCK_FROM],
        },
        "sources": count_sources((k.source, k.phishing) for k in training + validation),
        "synthetic_links": len(synthetic),
        "presumed_honest_hosts": len(presumed),
        "settings": {field.name: getattr(settings, field.name) for field in fields(Settings)},
    }
    return Trained(onnx, manifest, provenance, curves)


def _fit(
    learned: list[examples.Example],
    held_out: list[examples.Example],
    suffixes: Sequence[str],
    settings: Settings,
    checkpoints: Path,
    tell: Tell,
) -> tuple[LinkNetwork, dict[str, list[dict[str, Any]]]]:
    members = build_members(len(suffixes), settings)
    pool, validation = Pool(learned, suffixes), Pool(held_out, suffixes)
    curves = {}
    for name, member in members.items():

        def report(epoch: Epoch, name: str = name, last: int = member.schedule.epochs) -> None:
            tell(
                f"{name}, epoch {epoch.number} of {last}: loss {epoch.loss:.3f}, "
                f"validation recall at low false-alarm rates {epoch.validation:.1%}"
            )

        history = fit_member(member, pool, validation, checkpoints / f"{name}.pt", report)
        curves[name] = [asdict(epoch) for epoch in history]
    torch.manual_seed(settings.seed)
    network = LinkNetwork({name: member.network for name, member in members.items()})
    fit_blend(network, validation)
    if settings.catch_up:
        # The thresholds need only the honest validation rows, and those stay unseen.
        newest = [replace(e, draws=_CATCH_UP_DRAWS * e.draws) for e in held_out if e.phishing]
        pool = Pool(learned + newest, suffixes)
        for name, member in members.items():
            tell(f"{name}: catching up with the newest phishing")
            checkpoint = checkpoints / f"{name}-catch-up.pt"
            fit_member(catching_up(member), pool, validation, checkpoint, lambda _: None)
    return network, curves


def _calibration(
    model: Network, suffixes: Sequence[str], honest: Sequence[str], knowledge: Knowledge
) -> dict[str, list[float]]:
    """What the rules flag uses up the same allowance as what the final ONNX file does."""
    cases = [prepare(url, knowledge) for url in honest]
    owners = [row for row, case in enumerate(cases) for link in case.links if link.view]
    views = [link.view for case in cases for link in case.links if link.view]
    logits = np.full(len(cases), -np.inf)
    for start in range(0, len(views), _LINKS_PER_RUN):
        rows = slice(start, start + _LINKS_PER_RUN)
        inputs = arrays(tensors(views[rows], numbered(suffixes)))
        np.maximum.at(logits, owners[rows], model.run(inputs)[0][:, LINK])
    findings = ([*c.findings, *(f for link in c.links for f in link.findings)] for c in cases)
    weights = np.array([max((f.weight for f in found), default=0) for found in findings])
    floors = np.select(
        [weights == Weight.BLOCK, weights == Weight.WARNING], [BLOCK_FROM, WARNING_FROM]
    )
    return calibrate(logits, floors, FALSE_ALARM_RATES)
