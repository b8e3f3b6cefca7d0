"""The default preset: from labelled data to a bundle."""

import hashlib
import shutil
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from vedette import __version__
from vedette.core.bundle import CARD_FILE, Bundle, open_bundle, write_bundle
from vedette.ddos.arrays import Array
from vedette.ddos.detection import windows
from vedette.ddos.flows import features
from vedette.ddos.model import FLOWS, WINDOWS, logits
from vedette.ddos.results import DETECTOR
from vedette.inference import Network
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.export import to_onnx
from vedette.training.loop import telling
from vedette.training.metrics import threshold_at
from vedette.training.progress import Tell
from vedette.training.recipes.ddos.card import write_card
from vedette.training.recipes.ddos.fitting import fit_flows, fit_windows
from vedette.training.recipes.ddos.flow_examples import split_examples
from vedette.training.recipes.ddos.material import FlowTable, Material
from vedette.training.recipes.ddos.novelty import with_novelty
from vedette.training.recipes.ddos.scenes import Recordings, scene
from vedette.training.recipes.ddos.settings import Settings
from vedette.training.recipes.ddos.window_examples import window_examples

_VALIDATION_SCENES = 0.2


@dataclass(frozen=True)
class Part:
    """One network of a bundle, with its entry in the manifest."""

    onnx: bytes
    entry: dict[str, Any]
    history: list[dict[str, Any]]


def train(
    material: Material,
    out: Path,
    settings: Settings,
    tell: Tell,
    base: Path | None = None,
    notes: str = "",
) -> Bundle:
    """Train the window model if there are captures, and the flow model if there are tables.

    The other is taken from `base`, or from the shipped bundle.
    """
    captures = [capture for capture in material.captures if capture.split != "test"]
    tables, recordings = material.tables, Recordings.of(captures)
    parts = {
        name: kept_part(base, name)
        for name, data in ((WINDOWS, captures), (FLOWS, tables))
        if not data
    }
    checkpoints = checkpoint_folder(out, (settings, _digest(material)))
    if tables:
        parts[FLOWS] = _flow_part(tables, recordings, settings, checkpoints / "flows.pt", tell)
    if captures:
        parts[WINDOWS] = _window_part(recordings, settings, checkpoints / "windows.pt", tell)
    bundle = save(out, parts, "default", notes)
    shutil.rmtree(checkpoints)
    return bundle


def kept_part(base: Path | None, name: str) -> Part:
    """A network of an existing bundle."""
    bundle = open_bundle(DETECTOR, base)
    history = bundle.manifest["provenance"]["curves"][name]
    return Part(bundle.read(f"{name}.onnx"), bundle.manifest[name], history)


def save(out: Path, parts: dict[str, Part], preset: str, notes: str) -> Bundle:
    """Write both networks, with their card."""
    curves = {name: part.history for name, part in parts.items()}
    manifest = {
        **{name: part.entry for name, part in parts.items()},
        "provenance": {"vedette": __version__, "preset": preset, "curves": curves},
    }
    files = {f"{name}.onnx": part.onnx for name, part in parts.items()}
    return write_bundle(
        DETECTOR, out, files | {CARD_FILE: write_card(manifest, notes).encode()}, manifest
    )


def exported(network: nn.Module, name: str, example: Array) -> bytes:
    """The networks are too small to gain from quantising."""
    with warnings.catch_warnings():
        # The recurrent layer starts from zeros of any batch's size, and checks only fixed widths.
        warnings.filterwarnings("ignore", "Exporting a model to ONNX with a batch_size")
        warnings.filterwarnings("ignore", "Converting a tensor")
        return to_onnx(network, {name: torch.from_numpy(example[:2])}, {name: ["batch"]}, ())


def _window_part(recordings: Recordings, settings: Settings, checkpoint: Path, tell: Tell) -> Part:
    tell(f"Mixing {settings.scenes:,} scenes")
    training, validation = (
        window_examples(scene([settings.seed, part, number], recordings) for number in range(count))
        for part, count in enumerate(
            (settings.scenes, max(50, round(settings.scenes * _VALIDATION_SCENES)))
        )
    )
    network, history = fit_windows(
        training, validation, settings, checkpoint, telling(WINDOWS, tell)
    )
    onnx = exported(network, WINDOWS, validation.sequences)
    answers = logits(Network(onnx), WINDOWS, validation.sequences)
    threshold = max(0, threshold_at(answers[~validation.attack], settings.window_false_alarm_share))
    entry = {
        "features": list(windows.FEATURES),
        **_measured(answers, validation.attack, threshold),
        "sources": {
            "real honest captures": len(recordings.honest),
            "real attack captures": len(recordings.attacks),
            "scenes, mostly synthetic": settings.scenes,
        },
        "settings": asdict(settings),
    }
    return Part(onnx, entry, [asdict(epoch) for epoch in history])


def _flow_part(
    tables: Sequence[FlowTable],
    recordings: Recordings,
    settings: Settings,
    checkpoint: Path,
    tell: Tell,
) -> Part:
    training, validation = split_examples(
        tables, recordings, synthetic=settings.synthetic_flows, seed=settings.seed
    )
    network, history = fit_flows(training, validation, settings, checkpoint, telling(FLOWS, tell))
    onnx = exported(network, FLOWS, validation.features)
    answers, honest = logits(Network(onnx), FLOWS, validation.features), ~validation.attack
    _, table, sizes = np.unique(validation.source[honest], return_inverse=True, return_counts=True)
    passed, weights = 1 - settings.flow_false_alarm_share, 1 / sizes[table]
    threshold = float(np.quantile(answers[honest], passed, weights=weights, method="inverted_cdf"))
    threshold = max(0, threshold)
    guarded = with_novelty(network, training, validation, threshold, settings.flow_novelty_share)
    if guarded is not network:
        tell("No attack in the tables uses real connections, so unusual ones will be flagged")
        onnx = exported(guarded, FLOWS, validation.features)
        answers = logits(Network(onnx), FLOWS, validation.features)
    kinds = np.where(training.attack, ", attack rows", ", honest rows")
    entry = {
        "features": list(features.FEATURES),
        **_measured(answers, validation.attack, threshold),
        "sources": dict(sorted(Counter((training.source + kinds).tolist()).items())),
        "settings": asdict(settings),
    }
    return Part(onnx, entry, [asdict(epoch) for epoch in history])


def _measured(answers: Array, attack: Array, threshold: float) -> dict[str, Any]:
    # Just above, so that an honest row which sets the threshold stays below it on any CPU.
    threshold += 1e-3
    flagged = answers >= threshold
    shares = {"recall": flagged[attack].mean(), "false_alarms": flagged[~attack].mean()}
    return {"threshold": threshold, "validation": {name: float(s) for name, s in shares.items()}}


def _digest(material: Material) -> str:
    digest = hashlib.sha256(ascii(material.captures).encode())
    for capture in material.captures:
        digest.update(capture.content)
    for table in material.tables:
        for column in (table.labels, table.splits, *table.columns.values()):
            digest.update(column.tobytes())
    return digest.hexdigest()
