"""The published training of the teacher, and the distillation of the student."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from torch import Tensor, nn
from torch.nn import functional

from vedette.training.distillation import distillation_loss
from vedette.training.loop import Batch, Epoch, Plateau, Schedule, Task, fit, mixed_precision
from vedette.training.progress import Tell
from vedette.training.recipes.qr.paper.network import Shield
from vedette.training.recipes.qr.paper.pool import Pool
from vedette.training.recipes.qr.paper.settings import Settings

_PLATEAU = Plateau(cut_after=5, stop_after=10)
_LABEL_SMOOTHING = 0.1


@dataclass(frozen=True)
class Course:
    """What teacher and student both learn from. The splits are row numbers of `pool`."""

    pool: Pool
    training: range
    validation: range
    settings: Settings
    tell: Tell


@torch.no_grad()
def logits_of(network: nn.Module, pool: Pool, rows: range, *, teacher: bool) -> Tensor:
    """(rows, 2), on the CPU. The network stays on the device that it came on."""
    home, device = next(network.parameters()).device, PartialState().device
    network.to(device).eval()
    logits = torch.empty(len(pool.phishing), 2)
    with mixed_precision(device):
        for some in pool.by_length(rows):
            batch = pool.batch(some, for_teacher=teacher)
            logits[some] = network(**{k: v.to(device) for k, v in batch.items()}).float().cpu()
    network.to(home)
    return logits[list(rows)]


def train_teacher(teacher: Shield, course: Course, checkpoint: Path) -> list[Epoch]:
    """On the labels, smoothed."""

    def loss(logits: Tensor, rows: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(logits.float(), labels, label_smoothing=_LABEL_SMOOTHING)

    return _fit(teacher, course, loss, checkpoint, teacher=True)


def distil(student: Shield, lessons: Tensor, course: Course, checkpoint: Path) -> list[Epoch]:
    """`lessons` holds the teacher's logits for each row of the pool."""

    def loss(logits: Tensor, rows: Tensor, labels: Tensor) -> Tensor:
        return distillation_loss(logits, lessons.to(logits.device)[rows], labels)

    return _fit(student, course, loss, checkpoint, teacher=False)


def _fit(
    network: Shield,
    course: Course,
    loss: Callable[[Tensor, Tensor, Tensor], Tensor],
    checkpoint: Path,
    *,
    teacher: bool,
) -> list[Epoch]:
    pool, settings = course.pool, course.settings
    labels = torch.from_numpy(pool.phishing).long()
    epochs = settings.teacher_epochs if teacher else settings.student_epochs

    def labelled(rows: Sequence[int]) -> Batch:
        inputs = pool.batch(rows, for_teacher=teacher)
        return inputs | {"rows": torch.tensor(rows), "labels": labels[list(rows)]}

    def batches(epoch: int) -> tuple[int, Iterator[Batch]]:
        order = np.random.default_rng([settings.seed, epoch]).permutation(course.training)
        # The rows left over are spread, because batch norm cannot take a batch of one.
        steps = max(1, len(order) // settings.batch_size)
        return steps, (labelled(rows.tolist()) for rows in np.array_split(order, steps))

    def batch_loss(network: nn.Module, batch: Batch) -> Tensor:
        inputs = dict(batch)
        rows, truth = inputs.pop("rows"), inputs.pop("labels")
        return loss(network(**inputs), rows, truth)

    def validate(network: nn.Module) -> float:
        logits = logits_of(network, pool, course.validation, teacher=teacher)
        return -functional.cross_entropy(logits, labels[list(course.validation)]).item()

    def report(epoch: Epoch) -> None:
        course.tell(
            f"{'teacher' if teacher else 'student'}, epoch {epoch.number} of {epochs}: "
            f"loss {epoch.loss:.3f}, validation cross-entropy {-epoch.validation:.3f}"
        )

    schedule = Schedule(
        epochs,
        settings.learning_rate,
        settings.weight_decay,
        settings.seed,
        plateau=_PLATEAU,
        plain_adam=True,
    )
    return fit(network, Task(batches, batch_loss, validate), schedule, checkpoint, report)
