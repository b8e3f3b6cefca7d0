"""Trains the teacher on ViT features, and the student on the teacher's answers and the labels."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vedette.training.distillation import distillation_loss
from vedette.training.loop import Batch, Epoch, Plateau, Schedule, Task, fit
from vedette.training.metrics import area_under_curve
from vedette.training.recipes.video.examples import Array, Examples
from vedette.training.recipes.video.network import TmaNet
from vedette.training.recipes.video.settings import Settings
from vedette.training.recipes.video.student import StudentNet, augmented

OnEpoch = Callable[[Epoch], None]

_SCORING_BATCH = 256
_STUDENT_BATCH = 64
_STUDENT_DECAY = 0.05
_LOSS_WEIGHT = 0.1
"""In validation. A few clips soon reach a full AUC, and the loss then tells the epochs apart."""


def fit_teacher(
    training: Examples,
    validation: Examples,
    settings: Settings,
    checkpoint: Path | None,
    on_epoch: OnEpoch,
) -> tuple[TmaNet, list[Epoch]]:
    """TMA-Net at its best epoch. On a plateau the rate falls tenfold, twice, and then it stops."""
    training, validation = training[training.encoded], validation[validation.encoded]
    torch.manual_seed(settings.seed)
    network = TmaNet(training.features.shape[-1], settings)

    def loss(model: nn.Module, batch: Batch) -> Tensor:
        return functional.cross_entropy(model(batch["features"], batch["present"]), batch["labels"])

    columns = _teacher_inputs(training) | {"labels": training.abnormal.astype(np.int64)}
    task = Task(
        _batches(columns, settings.batch, settings.seed),
        loss,
        lambda model: _merit(teacher_logits(model, validation), validation.abnormal),
    )
    plateau = Plateau(math.ceil(settings.patience / 3), settings.patience)
    schedule = Schedule(
        settings.epochs, settings.rate, settings.decay, settings.seed, plateau=plateau
    )
    return network, fit(network, task, schedule, checkpoint, on_epoch)


def fit_student(
    teacher: TmaNet | None,
    training: Examples,
    validation: Examples,
    settings: Settings,
    checkpoint: Path | None,
    on_epoch: OnEpoch,
) -> tuple[StudentNet, list[Epoch]]:
    """Frames that the teacher has seen are distilled; the others teach by their labels alone."""
    taught = training.encoded & (teacher is not None)
    answers = np.zeros(len(training), np.float32)
    if teacher is not None:
        answers[taught] = teacher_logits(teacher, training[taught])
    torch.manual_seed(settings.seed)
    network = StudentNet(settings.student_width)

    def loss(model: nn.Module, batch: Batch) -> Tensor:
        crops = augmented(batch["crops"]) if settings.augment else batch["crops"]
        logits = _pairs(model(crops, batch["places"], batch["present"]).amax(1).float())
        labels, known = batch["labels"], batch["taught"]
        total = functional.cross_entropy(logits[~known], labels[~known], reduction="sum")
        if count := int(known.sum()):
            lesson = _pairs(batch["answers"][known])
            total = total + count * distillation_loss(logits[known], lesson, labels[known])
        return total / len(labels)

    lessons = {"labels": training.abnormal.astype(np.int64), "taught": taught, "answers": answers}
    task = Task(
        _batches(student_inputs(training) | lessons, _STUDENT_BATCH, settings.seed),
        loss,
        lambda model: _merit(student_logits(model, validation), validation.abnormal),
    )
    schedule = Schedule(
        settings.student_epochs, settings.student_rate, _STUDENT_DECAY, settings.seed
    )
    return network, fit(network, task, schedule, checkpoint, on_epoch)


def teacher_logits(network: nn.Module, examples: Examples) -> Array:
    """The log odds that each frame is abnormal. All must be encoded, and have a box."""
    return np.diff(_outputs(network, _teacher_inputs(examples)))[:, 0]


def student_logits(network: nn.Module, examples: Examples) -> Array:
    """The log odds that each frame is abnormal. All must have a box."""
    return np.asarray(_outputs(network, student_inputs(examples)).max(axis=1))


def student_inputs(examples: Examples) -> dict[str, Array]:
    """By the names and in the order that the network takes them."""
    return {"crops": examples.crops, "places": examples.places, "present": examples.present}


def _teacher_inputs(examples: Examples) -> dict[str, Array]:
    return {"features": examples.features[examples.feature_row], "present": examples.present}


def _outputs(network: nn.Module, inputs: Mapping[str, Array]) -> Array:
    device = next(network.parameters()).device
    columns = (torch.split(torch.from_numpy(column), _SCORING_BATCH) for column in inputs.values())
    with torch.no_grad():
        parts = [network(*(t.to(device) for t in batch)) for batch in zip(*columns, strict=True)]
    return torch.cat(parts).double().cpu().numpy()


def _pairs(log_odds: Tensor) -> Tensor:
    return torch.stack([torch.zeros_like(log_odds), log_odds], 1)


def _batches(
    columns: Mapping[str, Array], size: int, seed: int
) -> Callable[[int], tuple[int, Iterable[Batch]]]:
    """Both classes are drawn equally often, however rare incidents are in the clips."""
    labels = columns["labels"]
    chances = 0.5 / np.bincount(labels)[labels]
    steps = math.ceil(len(labels) / size)

    def epoch(number: int) -> tuple[int, Iterable[Batch]]:
        drawn = np.random.default_rng([seed, number]).choice(len(labels), (steps, size), p=chances)
        return steps, ({n: torch.from_numpy(c[rows]) for n, c in columns.items()} for rows in drawn)

    return epoch


def _merit(logits: Array, abnormal: Array) -> float:
    losses = np.logaddexp(0, np.where(abnormal, -logits, logits))
    balanced = float(losses[abnormal].mean() + losses[~abnormal].mean()) / 2
    return area_under_curve(logits, abnormal) - _LOSS_WEIGHT * balanced
