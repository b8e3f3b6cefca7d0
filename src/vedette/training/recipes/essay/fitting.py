"""How the teacher and the student of the default preset learn."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from vedette.essay.windows import Speller
from vedette.training.distillation import distillation_loss
from vedette.training.loop import Batch, Epoch, Schedule, Task, fit, mixed_precision, telling
from vedette.training.metrics import area_under_curve
from vedette.training.progress import Tell
from vedette.training.recipes.essay.essays import Material
from vedette.training.recipes.essay.examples import Examples
from vedette.training.recipes.essay.networks import Tagger, load_encoder
from vedette.training.recipes.essay.phrases import PhraseFit
from vedette.training.recipes.essay.settings import Settings

Loss = Callable[[nn.Module, Batch], Tensor]

_HELD_BATCHES = 50
_SMOOTHING = 0.02


class Course:
    """The pretrained encoder, the essays and their phrases, ready for any number of fits."""

    def __init__(self, material: Material, settings: Settings) -> None:
        self._encoder, self.tokenizer = load_encoder(settings.encoder, dropout=False)
        self._material, self._speller = material, Speller(self.tokenizer)
        _, batches = Examples(material.validation, self._speller, settings).epoch(0)
        self._held = list(islice(batches, _HELD_BATCHES))
        phrases = PhraseFit(material.train, self._speller)
        self.phrases, self._difficulty = phrases.weights(), phrases.difficulty()

    def fit(
        self, settings: Settings, checkpoints: Path | None, tell: Tell
    ) -> tuple[Tagger, dict[str, list[Epoch]]]:
        """The student, and the learning curve of each stage."""
        curves: dict[str, list[Epoch]] = {}

        def teach(
            name: str,
            network: nn.Module,
            loss: Loss,
            epochs: int,
            rate: float,
            emphasis: Sequence[float] = (1.0,),
        ) -> None:
            # Each stage sees other windows, so the student also meets what its teacher has not.
            own = replace(settings, seed=settings.seed * 4 + len(curves))
            examples = Examples(self._material.train, self._speller, own, emphasis)
            curves[name] = fit(
                network,
                Task(examples.epoch, loss, self.validate),
                Schedule(epochs, rate, own.weight_decay, own.seed),
                checkpoints and checkpoints / f"{name}.pt",
                telling(f"The {name}", tell),
            )

        torch.manual_seed(settings.seed)
        teacher, rate = Tagger(copy.deepcopy(self._encoder)), settings.learning_rate
        # Fixed embeddings save time, and keep unseen words near seen ones.
        teacher.embeddings.requires_grad_(False)
        by_labels = partial(_label_loss, settings.human_weight)
        teach("teacher", teacher, by_labels, settings.teacher_epochs, rate)
        student = teacher.thinned(settings.layers)
        teach("student", student, partial(_taught_loss, teacher), settings.student_epochs, rate / 2)
        brief, long, hard = student, copy.deepcopy(student), self._difficulty
        teach("brief polish", brief, by_labels, settings.polish_epochs, rate, hard)
        teach("long polish", long, by_labels, settings.long_polish_epochs, rate, hard)
        return brief.averaged_with(long), curves

    def validate(self, network: nn.Module) -> float:
        """The AUC over the word pieces of held-out windows."""
        device = next(network.parameters()).device
        with torch.no_grad(), mixed_precision(device):
            logits = torch.cat([network(b["pieces"].to(device)).flatten() for b in self._held])
        machine = torch.cat([batch["machine"].flatten() for batch in self._held]).bool()
        return area_under_curve(logits.double().cpu().numpy(), machine.numpy())


def _label_loss(human_weight: float, network: nn.Module, batch: Batch) -> Tensor:
    machine = batch["machine"]
    return functional.binary_cross_entropy_with_logits(
        network(batch["pieces"]),
        machine + (0.5 - machine) * _SMOOTHING,
        weight=machine + (1 - machine) * human_weight,
    )


def _taught_loss(teacher: Tagger, student: nn.Module, batch: Batch) -> Tensor:
    pieces = batch["pieces"]
    with torch.no_grad():
        taught = _two_classes(teacher.to(pieces.device)(pieces))
    return distillation_loss(_two_classes(student(pieces)), taught, batch["machine"].flatten())


def _two_classes(logits: Tensor) -> Tensor:
    return functional.pad(logits.reshape(-1, 1), (1, 0))
