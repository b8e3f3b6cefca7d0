"""The commands that make and measure DDoS bundles."""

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
from vedette.core.text import printable

_DATA = "CICFlowMeter tables with Label, a captures.csv, or a folder that holds them."


def add_training(app: typer.Typer) -> None:
    """Register them among the DDoS commands."""
    app.command()(train)
    add_tune(app, "ddos", _DATA)
    add_evaluate(app, "ddos", _DATA)
    app.command()(samples)


def train(
    data: Annotated[list[Path], Argument(metavar="DATA", help=_DATA, exists=True)],
    out: Out,
    preset: Preset = "default",
    model: BaseBundle = None,
    settings: SettingsFile = None,
    notes: Notes = None,
) -> None:
    """Train a bundle. A model for which DATA has nothing is kept. The default preset resumes."""
    from vedette.training.recipes.ddos.material import read_material
    from vedette.training.recipes.ddos.settings import PaperSettings, Settings
    from vedette.training.settings import read_settings

    with needs_extra("train"):
        from vedette.training.recipes.ddos import recipe
        from vedette.training.recipes.ddos.paper import recipe as paper

    if preset == "paper":
        if model or notes:
            raise typer.BadParameter("The paper preset takes only DATA, --out and --settings.")
        published = read_settings(settings, PaperSettings) if settings else PaperSettings()
        paper.train(read_material(data, tell).tables, out, published, tell)
    else:
        chosen = read_settings(settings, Settings) if settings else Settings()
        words = read_notes(notes)
        recipe.train(read_material(data, tell), out, chosen, tell, model, words)
    announce_bundle(out)


def samples(
    out: Annotated[Path, Option(metavar="DIR", help="Where the captures and captures.csv go.")],
    count: Annotated[int, Option(min=1, metavar="N", help="Captures of each kind.")] = 1,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed writes the same.")] = 0,
) -> None:
    """Write labelled synthetic captures: each vector, and honest traffic that resembles one."""
    from vedette.training.recipes.ddos.synthetic.samples import write_samples

    write_samples(out, count, seed)
    typer.echo(f"The captures are in {printable(str(out))}.")
