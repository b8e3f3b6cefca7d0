"""How each network of the default preset learns."""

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
from vedette.training.loop import Batch, Epoch, Schedule, Task, fit, mixed_precision
from vedette.training.metrics import area_under_curve
from vedette.training.recipes.essay.essays import Material
from vedette.training.recipes.essay.examples import Examples
from vedette.training.recipes.essay.networks import Blend, Phrases, Tagger, load_encoder
from vedette.training.recipes.essay.settings import Settings

_MASK = 103
_HELD_BATCHES = 20


class Course:
    """The pretrained encoder and the essays, ready for any number of fits."""

    def __init__(self, material: Material, settings: Settings) -> None:
        self._encoder, self.tokenizer = load_encoder(settings.encoder)
        self._material, self._speller = material, Speller(self.tokenizer)
        _, batches = Examples(material.validation, self._speller, settings).epoch(0)
        self._held = list(islice(batches, _HELD_BATCHES))

    def fit(
        self, settings: Settings, checkpoints: Path | None, on_epoch: Callable[[str, Epoch], None]
    ) -> tuple[Blend, dict[str, list[Epoch]]]:
        """The joined network, and each part's learning curve."""
        curves: dict[str, list[Epoch]] = {}

        def teach(name: str, network: nn.Module, epochs: int, teacher: Tagger | None) -> None:
            # Each part sees other windows, so the student also meets what its teacher has not.
            own = replace(settings, seed=settings.seed * 3 + len(curves))
            examples = Examples(self._material.train, self._speller, own)
            checkpoint = checkpoints and checkpoints / f"{name}.pt"
            curves[name] = fit_pieces(
                network,
                teacher,
                examples,
                self._held,
                own,
                epochs,
                checkpoint,
                partial(on_epoch, name),
            )

        torch.manual_seed(settings.seed)
        teacher, phrases = Tagger(copy.deepcopy(self._encoder)), Phrases()
        teacher.embeddings.word_embeddings.requires_grad_(not settings.frozen)
        teach("teacher", teacher, settings.teacher_epochs, None)
        student = teacher.thinned(settings.layers)
        teach("student", student, settings.epochs, teacher)
        teach("phrases", phrases, settings.phrase_epochs, None)
        return Blend(student, phrases, settings.phrase_share), curves


def fit_pieces(
    network: nn.Module,
    teacher: nn.Module | None,
    examples: Examples,
    held: Sequence[Batch],
    settings: Settings,
    epochs: int,
    checkpoint: Path | None,
    on_epoch: Callable[[Epoch], None],
) -> list[Epoch]:
    """Learn each piece's author, and from `teacher`'s answers too if there is one."""

    def loss(student: nn.Module, batch: Batch) -> Tensor:
        pieces, machine = batch["pieces"], batch["machine"].flatten()
        hidden = torch.rand(pieces.shape, device=pieces.device) < settings.hidden_share
        logits = student(pieces.masked_fill(hidden, _MASK)).flatten()
        if teacher is None:
            soft = machine + (0.5 - machine) * settings.smoothing_share
            return functional.binary_cross_entropy_with_logits(logits, soft)
        with torch.no_grad():
            taught = teacher.to(pieces.device)(pieces).flatten()
        return distillation_loss(_two_classes(logits), _two_classes(taught), machine)

    schedule = Schedule(epochs, settings.learning_rate, settings.weight_decay, settings.seed)
    task = Task(examples.epoch, loss, lambda learner: _area(learner, held))
    return fit(network, task, schedule, checkpoint, on_epoch)


def _two_classes(logits: Tensor) -> Tensor:
    return torch.stack([torch.zeros_like(logits), logits], 1)


def _area(network: nn.Module, held: Sequence[Batch]) -> float:
    device = next(network.parameters()).device
    with mixed_precision(device):
        logits = torch.cat([network(batch["pieces"].to(device)).flatten() for batch in held])
    machine = torch.cat([batch["machine"].flatten() for batch in held]).bool()
    return area_under_curve(logits.double().cpu().numpy(), machine.numpy())
