"""How the networks of the default preset learn."""

import copy
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from scipy import stats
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

Loss = Callable[[nn.Module, Batch], Tensor]

_HELD_BATCHES = 50
_SMOOTHING = 0.02
_PHRASE_BATCHES_IN_ONE = 6


class Course:
    """The pretrained encoder and the essays, ready for any number of fits."""

    def __init__(self, material: Material, settings: Settings) -> None:
        self._encoder, self.tokenizer = load_encoder(settings.encoder, dropout=False)
        self._material, self._speller = material, Speller(self.tokenizer)
        _, batches = Examples(material.validation, self._speller, settings).epoch(0)
        self._held = list(islice(batches, _HELD_BATCHES))

    def fit(
        self, settings: Settings, checkpoints: Path | None, on_epoch: Callable[[str, Epoch], None]
    ) -> tuple[Blend, dict[str, list[Epoch]]]:
        """The joined network, and each part's learning curve."""
        curves: dict[str, list[Epoch]] = {}

        emphasis = [1.0] * len(self._material.train)

        def teach(name: str, network: nn.Module, loss: Loss, epochs: int, own: Settings) -> None:
            # Each part sees other windows, so the student also meets what its teacher has not.
            own = replace(own, seed=own.seed * 3 + len(curves))
            examples = Examples(self._material.train, self._speller, own, emphasis)
            curves[name] = fit(
                network,
                Task(examples.epoch, loss, partial(_area, self._held)),
                Schedule(epochs, own.learning_rate, own.weight_decay, own.seed),
                checkpoints and checkpoints / f"{name}.pt",
                partial(on_epoch, name),
            )

        torch.manual_seed(settings.seed)
        teacher = Tagger(copy.deepcopy(self._encoder))
        # Fixed embeddings save time, and keep unseen words near seen ones.
        teacher.embeddings.requires_grad_(False)
        by_labels = partial(_label_loss, settings.human_weight)
        teach("teacher", teacher, by_labels, settings.teacher_epochs, settings)
        student = teacher.thinned(settings.layers)
        gentle = replace(settings, learning_rate=settings.learning_rate / 2)
        teach("student", student, partial(_taught_loss, teacher), settings.student_epochs, gentle)
        # The phrases are so cheap that each of their epochs covers all the essays.
        whole = replace(
            settings,
            epoch_pieces=sys.maxsize,
            batch_pieces=settings.batch_pieces * _PHRASE_BATCHES_IN_ONE,
            learning_rate=settings.phrase_rate,
            weight_decay=0.0,
        )
        teach("phrases", phrases := Phrases(), by_labels, settings.phrase_epochs, whole)
        emphasis = self._difficulty(phrases)
        teach("polished student", student, by_labels, settings.polish_epochs, settings)
        return Blend(student, phrases, settings.phrase_share), curves

    def _difficulty(self, phrases: Phrases) -> list[float]:
        """From 1 to 10 for each training essay, by how hard the phrases find it."""
        essays = self._material.train
        spelled = (self._speller.framed(self._speller.spell(e.words).ids[None]) for e in essays)
        with torch.no_grad():
            logits = np.array([phrases(torch.from_numpy(ids)).mean().item() for ids in spelled])
        machine, ranks = np.array([essay.machine for essay in essays]), np.empty(len(essays))
        for rows, sign in ((machine, -1), (~machine, 1)):
            ranks[rows] = stats.rankdata(sign * logits[rows]) / rows.sum()
        return list(1 + 9 * ranks**2)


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


def _area(held: Sequence[Batch], network: nn.Module) -> float:
    device = next(network.parameters()).device
    with mixed_precision(device):
        logits = torch.cat([network(batch["pieces"].to(device)).flatten() for batch in held])
    machine = torch.cat([batch["machine"].flatten() for batch in held]).bool()
    return area_under_curve(logits.double().cpu().numpy(), machine.numpy())
