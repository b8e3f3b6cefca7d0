"""Teaches the eye what a code on top of another looks like."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS
from vedette.qr.reading.surroundings import surroundings
from vedette.training.loop import Batch, Epoch, Schedule, Task, fit
from vedette.training.metrics import low_alarm_recall
from vedette.training.recipes.qr.context.network import Eye
from vedette.training.recipes.qr.context.settings import Settings
from vedette.training.recipes.qr.posters.drawing.poster import TEMPLATES, draw
from vedette.training.recipes.qr.posters.generator import LEAST_PEEKING
from vedette.training.recipes.qr.posters.scenes import Cell, Stage

_BATCH = 64
_SHIFT_PIXELS = 2


class Crop(NamedTuple):
    """The surroundings of one code."""

    pixels: bytes
    covered: bool


def drawn_crops(stage: Stage, split: str, count: int, random: Random) -> Iterator[Crop]:
    """Half of them stickers. Nobody reads their words, which makes them quick."""
    for _ in range(count):
        content = stage.scene(Cell.STICKER, random).content
        if random.random() < 0.5:
            content = replace(content, covered_payload="")
        drawn = draw(content, random.choice(TEMPLATES[split]), random.getrandbits(32))
        a, b, c, d = ((round(x), round(y)) for x, y in drawn.corners)
        if not 0 < drawn.peeking < LEAST_PEEKING:
            yield Crop(surroundings(drawn.image, (a, b, c, d)), drawn.peeking > 0)


def stacked(pictures: Sequence[bytes]) -> Tensor:
    """(pictures, side, side) bytes."""
    side = SURROUNDINGS_PIXELS
    return torch.tensor(np.frombuffer(b"".join(pictures), np.uint8).reshape(-1, side, side))


def looked_at(eye: nn.Module, pictures: Tensor) -> tuple[Tensor, Tensor]:
    """The eye's patches and logits for any number of pictures."""
    device = next(eye.parameters()).device
    with torch.no_grad():
        patches, logits = zip(
            *(eye(part.to(device)) for part in torch.split(pictures, 256)), strict=True
        )
    return torch.cat(patches).cpu(), torch.cat(logits)[:, 0].cpu()


def fit_eye(
    train: Sequence[Crop],
    validation: Sequence[Crop],
    settings: Settings,
    checkpoint: Path,
    on_epoch: Callable[[Epoch], None],
) -> tuple[Eye, list[Epoch]]:
    """A settled eye, and its history."""
    pictures, held_out = (stacked([c.pixels for c in crops]) for crops in (train, validation))
    covered = torch.tensor([float(crop.covered) for crop in train])
    truth = np.array([crop.covered for crop in validation])

    def batches(epoch: int) -> tuple[int, Iterator[Batch]]:
        random = torch.Generator().manual_seed(settings.seed * 1000 + epoch)
        parts = torch.split(torch.randperm(len(train), generator=random), _BATCH)
        return len(parts), (
            {"picture": _varied(pictures[rows], random), "covered": covered[rows]} for rows in parts
        )

    def loss(eye: nn.Module, batch: Batch) -> Tensor:
        logits = eye(batch["picture"])[1][:, 0].float()
        return functional.binary_cross_entropy_with_logits(logits, batch["covered"])

    def validate(eye: nn.Module) -> float:
        return low_alarm_recall(looked_at(eye, held_out)[1].double().numpy(), truth)

    torch.manual_seed(settings.seed)
    eye = Eye().to(memory_format=torch.channels_last)  # type: ignore[call-overload]  # torch omits it
    schedule = Schedule(settings.sticker_epochs, 4e-3, weight_decay=0.05, seed=settings.seed)
    history = fit(eye, Task(batches, loss, validate), schedule, checkpoint, on_epoch)
    return eye.settle(), history


def _varied(pictures: Tensor, random: torch.Generator) -> Tensor:
    """Turned, mirrored, shifted, blurred, relit, inverted or cut off, as real photos are."""

    def chance(*shape: int) -> Tensor:
        return torch.rand(shape or (len(pictures), 1, 1), generator=random)

    grey = (pictures / 255).rot90(int(chance(1) * 4), (1, 2))
    grey = torch.where(chance() < 0.5, grey.flip(2), grey)
    shift = (chance(2) * 2 * _SHIFT_PIXELS - _SHIFT_PIXELS).round().int().tolist()
    grey = grey.roll(shift, (1, 2))
    blurred = functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
    grey = torch.lerp(grey, blurred, (chance() * 3 - 2).clamp(min=0))
    grey = grey ** (2 ** (chance() * 1.4 - 0.7))
    grey = torch.where(chance() < 0.05, 1 - grey, grey)
    grey = grey + (chance(1, *grey.shape[1:]) - 0.5) * chance() * 0.12
    edge = (chance() < 0.15) * chance() * 0.18 * SURROUNDINGS_PIXELS
    return torch.where(torch.arange(SURROUNDINGS_PIXELS) < edge, 1.0, grey) * 255
