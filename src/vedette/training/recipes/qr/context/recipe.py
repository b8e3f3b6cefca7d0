"""The context model, from labelled texts and pictures to its part of a bundle.

From scratch: an eye, a teacher, a student distilled from it. Otherwise the base bundle's student
goes on learning, beside synthetic scenes that keep it from forgetting.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vedette.core.errors import DataError
from vedette.qr.judging.context.impressions import COVER, WORDS
from vedette.training.loop import Epoch, Schedule
from vedette.training.progress import Tell
from vedette.training.recipes.qr.context import examples, stickers, weights
from vedette.training.recipes.qr.context.batches import Pool
from vedette.training.recipes.qr.context.calibration import (
    Judged,
    calibrate_context,
    judged,
    lifted_figures,
)
from vedette.training.recipes.qr.context.fitting import answers_of, fit_fusion
from vedette.training.recipes.qr.context.network import ContextNetwork, Fusion, Shape
from vedette.training.recipes.qr.context.settings import Settings
from vedette.training.recipes.qr.lists import Lists
from vedette.training.recipes.qr.material import Material, Seen
from vedette.training.recipes.qr.pictures import SYNTHETIC
from vedette.training.recipes.qr.posters.scenes import Stage
from vedette.training.recipes.qr.table import require_both_labels
from vedette.training.recipes.qr.texts import LabelledText
from vedette.training.recipes.qr.trained import Trained, count_sources

_STUDENT_WIDTH, _TEACHER_WIDTH = 64, 96
_SPLITS = ("train", "val")
_LEAST_ROWS = 5
_SCENES_PER_ROW = 10
_REAL_REPEATS = 5
"""Real photos are few beside the drawn ones, and show far more kinds of harmless clutter."""
_VALIDATION_SHARE = 1 / 3
_DECAY, _EPSILON = 0.05, 1e-4


@dataclass
class Work:
    """Where a run keeps its checkpoints and curves, and whom it tells."""

    checkpoints: Path
    tell: Tell
    curves: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def report(self, name: str, measure: str) -> Callable[[Epoch], None]:
        """What to call after each epoch."""
        return lambda epoch: self.tell(
            f"{name}, epoch {epoch.number}: loss {epoch.loss:.3f}, "
            f"validation {measure} {epoch.validation:.1%}"
        )


def check_context(material: Material, lists: Lists) -> None:
    """Refuse material that `train_context` could not learn from, before any work starts."""
    what = "The train split of the texts and pictures"
    require_both_labels(_rows_of(material, "train"), _LEAST_ROWS, what)
    if not material.links:
        raise DataError("Texts need links beside them: add a url column, or a table of links.")
    for split in _SPLITS:
        examples.stages_of(split, material, lists)


def train_context(
    material: Material, link: Trained, base: Trained, lists: Lists, settings: Settings, work: Work
) -> Trained:
    """`material` has links, and every row a split. Test rows are never looked at."""
    random = {split: Random(f"{settings.seed} {split}") for split in _SPLITS}
    seen = {split: [s for s in material.seen if s.split == split] for split in _SPLITS}
    stages = {split: examples.stages_of(split, material, lists) for split in seen}
    given = len(material.texts) + len(material.seen)
    count = (
        settings.scenes if settings.from_scratch else min(settings.scenes, given * _SCENES_PER_ROW)
    )
    work.tell(f"Preparing {count:,} synthetic scenes and {len(seen['train']):,} codes in pictures")
    learned = [*examples.crossed_scenes(stages["train"], count, random["train"]), *seen["train"]]
    held_out = [
        *examples.natural_scenes(
            stages["val"], int(settings.scenes * _VALIDATION_SHARE), random["val"]
        ),
        *seen["val"],
    ]
    train, validation = (
        examples.examples_of(rows, lists.knowledge) for rows in (learned, held_out)
    )

    covers = np.empty(0)
    stages_said: dict[str, Tensor] = {}
    if settings.from_scratch:
        shape = Shape(settings.context_bits, _STUDENT_WIDTH, layers=1)
        crops = {
            split: _crops(stages[split][0], split, seen[split], settings, work) for split in seen
        }
        network, stages_said = _from_scratch(train, validation, crops, shape, settings, work)
        bare = stickers.stacked([crop.pixels for crop in crops["val"] if not crop.covered])
        covers = stickers.looked_at(network.eye, bare)[1].double().numpy()
    else:
        shape = Shape(**base.provenance["shape"])
        network = weights.imported(base.onnx, shape, settings.context_dropout)
        pools = [Pool(rows, [], network.eye) for rows in (train, validation)]
        _fit("context", network.fusion, pools, settings, work)

    work.tell("Exporting, quantising and calibrating the context model")
    onnx = weights.exported(network)
    final = judged(onnx, link, held_out, lists.knowledge)
    calibration = calibrate_context(final, covers)
    if not settings.from_scratch:
        # The eye has not changed, and its threshold came from far more codes.
        calibration["covered_from"] = base.manifest["context"]["covered_from"]
    rows = _rows_of(material, *_SPLITS)
    provenance = {
        "shape": asdict(shape),
        "sources": count_sources((row.source, row.phishing) for row in rows),
        "synthetic_scenes": count,
        "settings": {one.name: getattr(settings, one.name) for one in fields(Settings)},
        "validation": {
            name: lifted_figures(_with_logits(final, logits))
            for name, logits in stages_said.items()
        }
        | {"8-bit student": lifted_figures(final)},
        "continues": None if settings.from_scratch else base.provenance,
    }
    return Trained(onnx, {"context": calibration}, provenance, work.curves)


def _rows_of(material: Material, *splits: str) -> list[LabelledText | Seen]:
    rows: list[LabelledText | Seen] = [*material.texts, *material.seen]
    return [row for row in rows if row.split in splits]


def _crops(
    stage: Stage, split: str, seen: Sequence[Seen], settings: Settings, work: Work
) -> list[stickers.Crop]:
    count = settings.stickers if split == "train" else int(settings.stickers * _VALIDATION_SHARE)
    work.tell(f"Drawing {count:,} more codes for the {split} split")
    given = [
        stickers.Crop(row.sighting.surroundings, row.covered)
        for row in seen
        if row.covered is not None
        for _ in range(1 if row.source.startswith(SYNTHETIC) or split == "val" else _REAL_REPEATS)
    ]
    random = Random(f"{settings.seed} {split} stickers")
    return [*given, *stickers.drawn_crops(stage, split, count, random)]


def _from_scratch(
    train: Sequence[examples.Example],
    validation: Sequence[examples.Example],
    crops: dict[str, list[stickers.Crop]],
    shape: Shape,
    settings: Settings,
    work: Work,
) -> tuple[ContextNetwork, dict[str, Tensor]]:
    """The network, and what its teacher and its unquantised self say of `validation`."""
    report = work.report("eye", "recall at low false-alarm rates")
    checkpoint = work.checkpoints / "eye.pt"
    eye, history = stickers.fit_eye(crops["train"], crops["val"], settings, checkpoint, report)
    work.curves["eye"] = list(map(asdict, history))
    pools = [Pool(train, crops["train"], eye), Pool(validation, [], eye)]

    torch.manual_seed(settings.seed)
    teacher = Fusion(Shape(shape.bits, _TEACHER_WIDTH, layers=2), settings.context_dropout)
    student = Fusion(shape, settings.context_dropout)
    _fit("teacher", teacher, pools, settings, work)
    pools[0].columns["taught"] = answers_of(teacher, pools[0])[:, WORDS]
    _fit("student", student, pools, settings, work)
    said = {"teacher": answers_of(teacher, pools[1]), "student": answers_of(student, pools[1])}
    return ContextNetwork(eye, student), said


def _with_logits(rows: Judged, fused: Tensor) -> Judged:
    logits = rows.logits.copy()
    logits[:, :COVER] = np.where(np.isnan(logits[:, :COVER]), np.nan, fused.numpy())
    return rows._replace(logits=logits)


def _fit(name: str, network: Fusion, pools: Sequence[Pool], settings: Settings, work: Work) -> None:
    schedule = Schedule(
        settings.context_epochs, settings.context_rate, _DECAY, settings.seed, _EPSILON
    )
    checkpoint, report = work.checkpoints / f"{name}.pt", work.report(name, "AUC of the words")
    history = fit_fusion(network, pools[0], pools[1], schedule, checkpoint, report)
    work.curves[name] = list(map(asdict, history))
