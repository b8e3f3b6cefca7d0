"""Fine-tunes BERT on each essay's opening, for the lowest validation loss."""

import copy
import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vedette.essay.attribution import Pooling
from vedette.essay.windows import Speller
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.loop import Batch, Epoch, Plateau, Schedule, Task, fit, mixed_precision
from vedette.training.progress import Tell
from vedette.training.recipes.essay.essays import Essay, Material
from vedette.training.recipes.essay.finishing import Trained, finish
from vedette.training.recipes.essay.networks import Classifier, exported, load_encoder
from vedette.training.recipes.essay.settings import PaperSettings

_WEIGHT_DECAY = 0.01
_EARLY_STOPPING = Plateau(cut_after=3, stop_after=2)
"""The rate stays as it is: training stops before a cut is due."""
_WHOLE_ESSAY = Pooling(stretch_words=1, stretch_share=1.0, switch_cost=0.0)
_NO_PHRASES = np.zeros(1)


class Course:
    """The pretrained encoder and the spelled essays, ready for any number of fits."""

    def __init__(self, material: Material, settings: PaperSettings) -> None:
        self._encoder, self.tokenizer = load_encoder(settings.encoder)
        speller = Speller(self.tokenizer)
        self._train, self._validation = (
            _openings(essays, speller, settings.window_pieces)
            for essays in (material.train, material.validation)
        )

    def fit(
        self, settings: PaperSettings, checkpoint: Path | None, on_epoch: Callable[[Epoch], None]
    ) -> tuple[Classifier, list[Epoch]]:
        """An epoch's validation is its loss, negated."""
        torch.manual_seed(settings.seed)
        network = Classifier(copy.deepcopy(self._encoder))
        count, size = len(self._train["machine"]), settings.batch_size

        def batches(epoch: int) -> tuple[int, Iterator[Batch]]:
            order = random.Random(f"{settings.seed} {epoch}").sample(range(count), count)
            return -(-count // size), _batches(self._train, order, size)

        def validate(learner: nn.Module) -> float:
            device, rows = next(learner.parameters()).device, len(self._validation["machine"])
            total = 0.0
            for batch in _batches(self._validation, range(rows), size):
                with mixed_precision(device):
                    loss = _loss(learner, {name: part.to(device) for name, part in batch.items()})
                total += loss.item() * len(batch["machine"])
            return -total / rows

        rate, seed = settings.learning_rate, settings.seed
        schedule = Schedule(settings.epochs, rate, _WEIGHT_DECAY, seed, plateau=_EARLY_STOPPING)
        return network, fit(network, Task(batches, _loss, validate), schedule, checkpoint, on_epoch)


def train(material: Material, out: Path, settings: PaperSettings, notes: str, tell: Tell) -> None:
    """Write a bundle that `essay scan --model` runs. An interrupted run resumes."""
    checkpoints = checkpoint_folder(out, (settings, material.digest()))
    course = Course(material, settings)
    network, history = course.fit(
        settings,
        checkpoints / "bert.pt",
        lambda epoch: tell(f"Epoch {epoch.number}: validation loss {-epoch.validation:.4f}"),
    )
    curves = {"bert": list(map(asdict, history))}
    provenance = {"preset": "paper", "settings": asdict(settings), "curves": curves}
    trained = Trained(
        exported(network),
        _NO_PHRASES,
        course.tokenizer,
        settings.window_pieces,
        _WHOLE_ESSAY,
        provenance,
        None,
    )
    finish(trained, material, out, notes, tell)
    shutil.rmtree(checkpoints)


def _openings(essays: Sequence[Essay], speller: Speller, longest: int) -> Batch:
    rows = [
        torch.from_numpy(speller.framed(speller.spell(e.words[:longest]).ids[None, :longest])[0])
        for e in essays
    ]
    pieces = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
    machine = torch.tensor([essay.machine for essay in essays]).long()
    return {"pieces": pieces.clamp(min=0), "present": pieces >= 0, "machine": machine}


def _batches(rows: Batch, order: Sequence[int], size: int) -> Iterator[Batch]:
    for start in range(0, len(order), size):
        yield {name: column[list(order[start : start + size])] for name, column in rows.items()}


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    logits = network(batch["pieces"], batch["present"])[:, 0]
    return functional.binary_cross_entropy_with_logits(logits, batch["machine"].float())
