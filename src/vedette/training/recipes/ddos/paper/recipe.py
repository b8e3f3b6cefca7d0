"""The paper preset: selection, SMOTE, a 70:30 split and plain SGD."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from vedette.core.bundle import Bundle
from vedette.core.errors import DataError
from vedette.core.outputs import make_folder
from vedette.ddos.arrays import Array
from vedette.ddos.flows.columns import NUMBERS
from vedette.ddos.flows.features import feature_matrix
from vedette.ddos.model import FLOWS, WINDOWS, logits
from vedette.inference import Network
from vedette.training.progress import Tell
from vedette.training.recipes.ddos.material import FlowTable
from vedette.training.recipes.ddos.paper.network import PaperNetwork, Scaler
from vedette.training.recipes.ddos.paper.selection import PUBLISHED, select
from vedette.training.recipes.ddos.paper.smote import smote
from vedette.training.recipes.ddos.recipe import Part, exported, kept_part, save
from vedette.training.recipes.ddos.settings import PaperSettings

_RATE, _BATCH, _TEST_SHARE = 0.001, 128, 0.3


def train(tables: Sequence[FlowTable], out: Path, settings: PaperSettings, tell: Tell) -> Bundle:
    """A bundle with the published flow model, and the shipped window model.

    The figures on the protocol's own test rows are in the manifest, under `flows.test`.
    """
    if len(tables) != 1:
        raise DataError("The paper preset takes one labelled flow table.")
    table, random = tables[0], np.random.default_rng(settings.seed)
    make_folder(out)
    names = [
        n for n in (PUBLISHED if settings.published_features else NUMBERS) if n in table.columns
    ]
    # Rows with an infinite or empty cell are dropped.
    table = table[np.logical_and.reduce([np.isfinite(table.columns[name]) for name in names])]
    values, attack = feature_matrix(table.columns, names), table.attack
    test = np.zeros(len(table), bool)
    if settings.leak_free:
        test = (
            table.splits == "test"
            if (table.splits == "test").any()
            else random.random(len(table)) < _TEST_SHARE
        )
    if len(np.unique(attack[~test])) < 2:
        raise DataError(f"{table.name} needs both BENIGN and attack rows to train on.")
    if not settings.published_features:
        kept = select(values[~test], attack[~test])
        names, values = [names[column] for column in kept], values[:, kept]
        tell(f"Selected: {', '.join(names)}")
    real, held = int((~test).sum()), (values[test], attack[test])
    values, attack = smote(values[~test], attack[~test], random)
    if not settings.leak_free:
        test = random.random(len(values)) < _TEST_SHARE
        held, values, attack = (values[test], attack[test]), values[~test], attack[~test]
    torch.manual_seed(settings.seed)
    scaler, network = Scaler(torch.from_numpy(values), settings.scaling), PaperNetwork(len(names))
    history = _fit(
        network, scaler(torch.from_numpy(values)), torch.from_numpy(attack).float(), settings, tell
    )
    onnx = exported(nn.Sequential(scaler, network), FLOWS, values)
    measured = figures(logits(Network(onnx), FLOWS, held[0]) >= 0, held[1])
    tell(
        "On the test rows: " + ", ".join(f"{name} {value:.4%}" for name, value in measured.items())
    )
    entry = {
        "features": names,
        "threshold": 0.0,
        "test": measured,
        "sources": {f"{table.name}, rows before SMOTE": real},
        "settings": asdict(settings),
    }
    return save(
        out, {WINDOWS: kept_part(None, WINDOWS), FLOWS: Part(onnx, entry, history)}, "paper", ""
    )


def _fit(
    network: PaperNetwork, values: Tensor, attack: Tensor, settings: PaperSettings, tell: Tell
) -> list[dict[str, float]]:
    """Constant-rate SGD to the last epoch, with no clipping and no choice of the best one."""
    weights, history = list(network.parameters()), []
    for epoch in range(1, settings.epochs + 1):
        order, total = torch.randperm(len(values)), 0.0
        network.train()
        for batch, truth in zip(
            torch.split(values[order], _BATCH), torch.split(attack[order], _BATCH), strict=True
        ):
            loss = binary_cross_entropy_with_logits(network(batch), truth)
            for weight, slope in zip(weights, torch.autograd.grad(loss, weights), strict=True):
                weight.data.sub_(slope, alpha=_RATE)
            total += loss.item() * len(batch) / len(values)
        with torch.no_grad():
            sample = order[:20_000]
            accuracy = float(
                ((network.eval()(values[sample]) >= 0) == attack[sample]).float().mean()
            )
        history.append({"number": epoch, "loss": total, "validation": accuracy})
        tell(f"Epoch {epoch}: loss {total:.5f}, training accuracy {accuracy:.3%}")
    return history


def figures(flagged: Array, attack: Array) -> dict[str, float]:
    """Those of the published table."""
    passed, false, missed, found = np.bincount(attack * 2 + flagged, minlength=4).astype(float)
    root = np.sqrt((found + false) * (found + missed) * (passed + false) * (passed + missed))
    recall, specificity = found / max(found + missed, 1), passed / max(passed + false, 1)
    return {
        "accuracy": (found + passed) / max(len(attack), 1),
        "F1": 2 * found / max(2 * found + false + missed, 1),
        "balanced accuracy": (recall + specificity) / 2,
        "MCC": (found * passed - false * missed) / max(root, 1),
    }
