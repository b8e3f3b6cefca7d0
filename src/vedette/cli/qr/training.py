"""Runs `train`."""

from pathlib import Path

import typer

from vedette.cli.extras import needs_extra
from vedette.cli.lines import read_lines
from vedette.cli.text import printable
from vedette.qr.checker import MAX_PAYLOAD_CHARACTERS
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.table import read_links
from vedette.training.settings import read_settings


def train(
    data: Path,
    out: Path,
    settings: Path | None,
    lists: Path | None,
    honest_hosts: Path | None,
    notes: Path | None,
) -> None:
    """Train a bundle, with progress on standard error."""
    chosen = read_settings(settings, Settings) if settings else Settings()
    with needs_extra("train"):
        links = read_links(data)
        from vedette.training.recipes.qr import recipe

    recipe.train(
        links,
        out,
        settings=chosen,
        lists=recipe.read_lists(lists),
        honest_hosts=list(
            read_lines(str(honest_hosts), MAX_PAYLOAD_CHARACTERS) if honest_hosts else ()
        ),
        notes=notes.read_text(encoding="utf-8", errors="replace") if notes else "",
        tell=lambda message: typer.echo(message, err=True),
    )
    typer.echo(f"The bundle is in {printable(str(out))}. Use it with --model.")
