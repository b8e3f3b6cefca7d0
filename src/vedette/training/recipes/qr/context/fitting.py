"""Fits a fusion network, to the labels alone or to a teacher as well."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from vedette.qr.judging.context.features import FACTS
from vedette.qr.judging.context.impressions import WORDS
from vedette.training.distillation import distillation_loss
from vedette.training.loop import Batch, Epoch, Schedule, Task, fit
from vedette.training.metrics import area_under_curve
from vedette.training.recipes.qr.context.batches import UNKNOWN, Pool
from vedette.training.recipes.qr.context.network import HAS_PICTURE, PATCH_WIDTH, Fusion

_HAS_INPUT = [FACTS.index("has_words"), HAS_PICTURE]


def logits_of(network: nn.Module, batch: Batch) -> Tensor:
    """(batch, 2): for the words, and for the picture."""
    facts = batch["facts"]
    patches = batch.get("patches", facts.new_zeros(len(facts), 0, PATCH_WIDTH))
    logits: Tensor = network(batch["words"], batch["link"], patches, facts)
    return logits.float()


def answers_of(network: nn.Module, pool: Pool) -> Tensor:
    """The logits for a whole pool."""
    device = next(network.parameters()).device
    with torch.no_grad():
        batches = ({k: v.to(device) for k, v in batch.items()} for batch in pool.in_order())
        return torch.cat([logits_of(network, batch).cpu() for batch in batches])


def fit_fusion(
    network: Fusion,
    train: Pool,
    validation: Pool,
    schedule: Schedule,
    checkpoint: Path,
    on_epoch: Callable[[Epoch], None],
) -> list[Epoch]:
    """If `train` carries the column `taught`, the words are learned from those logits too."""

    def validate(network: nn.Module) -> float:
        lure = validation.columns["lure"].numpy() != 0
        return area_under_curve(answers_of(network, validation)[:, WORDS].double().numpy(), lure)

    task = Task(lambda epoch: train.epoch((schedule.seed, epoch)), _loss, validate)
    return fit(network, task, schedule, checkpoint, on_epoch)


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    logits = logits_of(network, batch)
    truths = torch.stack([batch["lure"], batch["covered"]], 1)
    present = batch["facts"][:, _HAS_INPUT] > 0
    known = present & (truths != UNKNOWN)
    total = logits.new_zeros(())
    for column, rows in enumerate(known.T):
        classes, labels = _two_classes(logits[rows, column]), truths[rows, column]
        if column == WORDS and "taught" in batch and rows.any():
            taught = _two_classes(batch["taught"][rows])
            total = total + distillation_loss(classes, taught, labels) * rows.sum()
        else:
            total = total + functional.cross_entropy(classes, labels, reduction="sum")
    # Of a user's own phishing picture, all that is known is that something gives it away.
    somehow = logits.masked_fill(~present, -30)[batch["lure"] == UNKNOWN].logsumexp(1)
    return (total + functional.softplus(-somehow).sum()) / len(logits)


def _two_classes(logits: Tensor) -> Tensor:
    return torch.stack([torch.zeros_like(logits), logits], 1)
