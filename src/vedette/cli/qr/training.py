"""The commands that make and measure QR bundles."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vedette.cli.evaluate import add_evaluate
from vedette.cli.progress import tell
from vedette.cli.training_options import (
    BaseBundle,
    Notes,
    Out,
    Preset,
    SettingsFile,
    announce_bundle,
    read_notes,
)
from vedette.cli.tune import add_tune
from vedette.core.extras import needs_extra

_LINKS = "Parquet or CSV with the columns url and label, or a folder with urls.parquet."
_DATA = "Labelled links, texts or pictures: tables, or folders that hold them."


def add_training(app: typer.Typer) -> None:
    """Register them among the QR commands."""
    app.command()(train)
    add_tune(app, "qr", _LINKS)
    add_evaluate(app, "qr", _DATA)
    app.command()(posters)


def train(
    data: Annotated[list[Path], Argument(metavar="DATA", help=_DATA)],
    out: Out,
    preset: Preset = "default",
    model: BaseBundle = None,
    settings: SettingsFile = None,
    lists: Annotated[
        Path | None, Option(metavar="DIR", help="Lists to use in place of the shipped ones.")
    ] = None,
    honest_hosts: Annotated[
        Path | None, Option(metavar="FILE", help="More honest hosts to learn from, one a line.")
    ] = None,
    notes: Notes = None,
) -> None:
    """Train a bundle. A model for which DATA has nothing is kept. An interrupted run resumes."""
    from vedette.cli.lines import read_lines
    from vedette.qr.judging.judge import MAX_PAYLOAD_CHARACTERS
    from vedette.training.recipes.qr.material import read_material
    from vedette.training.recipes.qr.settings import Settings
    from vedette.training.settings import read_settings

    if preset == "paper":
        if model or lists or honest_hosts or notes:
            raise typer.BadParameter("The paper preset takes only DATA, --out and --settings.")
        with needs_extra("pretrained"):
            from vedette.training.recipes.qr.paper import recipe as paper

            paper.train(read_material(data, tell).seen, out, settings, tell)
        announce_bundle(out, "Measure it with evaluate --model.")
        return

    chosen = read_settings(settings, Settings) if settings else Settings()
    hosts = list(read_lines(str(honest_hosts), MAX_PAYLOAD_CHARACTERS)) if honest_hosts else []
    with needs_extra("train"):
        material = read_material(data, tell)
        from vedette.training.recipes.qr import recipe

        recipe.train(
            material,
            out,
            settings=chosen,
            base=model,
            lists=lists,
            honest_hosts=hosts,
            notes=read_notes(notes),
            tell=tell,
        )
    announce_bundle(out)


def posters(
    data: Annotated[
        list[Path], Argument(metavar="DATA", help="Labelled links, and labelled texts if any.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the pictures and pictures.csv go.")],
    count: Annotated[int, Option(min=0, metavar="N", help="Pictures in all splits.")] = 8000,
    adversarial: Annotated[
        int, Option(min=0, metavar="N", help="Pictures in each of the four adversarial sets.")
    ] = 2000,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed draws the same.")] = 0,
) -> None:
    """Draw synthetic labelled posters, signs, letters and mails for train and evaluate."""
    from vedette.core.text import printable
    from vedette.training.recipes.qr.material import read_material

    with needs_extra("train"):
        from vedette.training.recipes.qr.posters.generator import generate

        generate(read_material(data, tell), out, count, adversarial, seed, tell)
    typer.echo(f"The pictures are in {printable(str(out))}.")
