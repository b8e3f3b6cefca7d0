"""The default preset: teach a deep encoder, distil it, and join it with a model of phrases."""

import shutil
from dataclasses import asdict
from pathlib import Path

from vedette.essay.attribution import Pooling
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.progress import Tell
from vedette.training.recipes.essay.essays import Material
from vedette.training.recipes.essay.finishing import Trained, finish
from vedette.training.recipes.essay.fitting import Course
from vedette.training.recipes.essay.networks import exported
from vedette.training.recipes.essay.settings import Settings


def train(material: Material, out: Path, settings: Settings, notes: str, tell: Tell) -> None:
    """Write a bundle. An interrupted run resumes."""
    checkpoints = checkpoint_folder(out, (settings, material.digest()))
    tell("Weighing the phrases")
    course = Course(material, settings)
    network, curves = course.fit(settings, checkpoints, tell)
    provenance = {
        "preset": "default",
        "settings": asdict(settings),
        "curves": {name: list(map(asdict, history)) for name, history in curves.items()},
    }
    pooling = Pooling(settings.stretch_words, settings.stretch_share, settings.switch_cost)
    trained = Trained(
        exported(network),
        course.phrases * settings.phrase_weight,
        course.tokenizer,
        settings.window_pieces,
        pooling,
        provenance,
        settings.false_alarm_share,
    )
    finish(trained, material, out, notes, tell)
    shutil.rmtree(checkpoints)
