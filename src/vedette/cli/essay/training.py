"""The commands that make and measure essay bundles."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli.evaluate import add_evaluate
from vedette.cli.progress import tell
from vedette.cli.training_options import (
    Notes,
    Out,
    Preset,
    SettingsFile,
    announce_bundle,
    read_notes,
)
from vedette.cli.tune import add_tune
from vedette.core.extras import needs_extra, training_extras

_DATA = "A CSV or Parquet table with text and label (0 human, 1 machine), or a folder of them."


def add_training(app: typer.Typer) -> None:
    """Register them among the essay commands."""
    app.command()(train)
    add_tune(app, "essay", _DATA)
    add_evaluate(app, "essay", _DATA)


def train(
    data: Annotated[list[Path], Argument(metavar="DATA", help=_DATA, exists=True)],
    out: Out,
    preset: Preset = "default",
    settings: SettingsFile = None,
    rows: Annotated[
        int | None, Option(min=2, metavar="N", help="Train on a sample of this many essays.")
    ] = None,
    notes: Notes = None,
) -> None:
    """Train a bundle. It downloads a pretrained encoder once. An interrupted run resumes."""
    from vedette.training.recipes.essay.essays import material_of, read_essays
    from vedette.training.recipes.essay.settings import PaperSettings, Settings
    from vedette.training.settings import read_settings

    with needs_extra(training_extras("essay")):
        from vedette.training.recipes.essay import recipe
        from vedette.training.recipes.essay.paper import recipe as paper

    words = read_notes(notes)
    if preset == "paper":
        published = read_settings(settings, PaperSettings) if settings else PaperSettings()
        paper.train(material_of(read_essays(data), rows=rows), out, published, words, tell)
    else:
        chosen = read_settings(settings, Settings) if settings else Settings()
        material = material_of(read_essays(data), chosen.leave_out, rows)
        recipe.train(material, out, chosen, words, tell)
    announce_bundle(out)
