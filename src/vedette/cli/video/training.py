"""The command that makes a bundle from labelled clips."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli.progress import tell
from vedette.cli.training_options import (
    Notes,
    Out,
    Preset,
    SettingsFile,
    announce_bundle,
    read_notes,
)
from vedette.core.extras import needs_extra, training_extras

DATA_HELP = "A folder of clips with labels.csv, which lists their abnormal ranges."


def train(
    data: Annotated[Path, Argument(metavar="DATA", help=DATA_HELP, exists=True)],
    out: Out,
    preset: Preset = "default",
    detector: Annotated[
        Path | None,
        Option(metavar="FILE", help="Take boxes from this ONNX YOLO or DETR, not from movement."),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="Keep this bundle's camera, from `video learn`.")
    ] = None,
    settings: SettingsFile = None,
    notes: Notes = None,
) -> None:
    """Train TMA-Net on labelled clips, and distil it for `scan`. An interrupted run resumes."""
    from vedette.training.recipes.video.card import UNUSED
    from vedette.training.recipes.video.material import read_material
    from vedette.training.recipes.video.settings import PaperSettings, Settings
    from vedette.training.settings import read_settings

    kind = PaperSettings if preset == "paper" else Settings
    chosen = read_settings(settings, kind) if settings else kind()
    if detector:
        chosen = replace(chosen, detector=str(detector))
    clips = read_material(data)
    with needs_extra(training_extras("video")):
        from vedette.training.recipes.video import recipe

    words = read_notes(notes)
    student = recipe.train(clips, out, chosen, tell, model, words).manifest["student"]
    figures = student["validation"]
    typer.echo(
        f"On the validation clips the student flags {figures['recall']:.0%} of abnormal frames "
        f"and {figures['false_alarms']:.1%} of normal ones (AUC {figures['auc']:.1%})."
    )
    if not student["used"]:
        typer.echo(UNUSED)
    announce_bundle(out)
