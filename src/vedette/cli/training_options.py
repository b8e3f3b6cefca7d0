"""The options that every detector's `train` shares."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from vedette.core.text import printable

Out = Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where the bundle goes.")]
Preset = Annotated[
    Literal["default", "paper"], Option(help="What ships, or the method as published.")
]
BaseBundle = Annotated[
    Path | None, Option(metavar="DIR", help="Build on this bundle, not on the shipped one.")
]
SettingsFile = Annotated[
    Path | None, Option(metavar="FILE", help="JSON that overrides the recipe's settings.")
]
Notes = Annotated[
    Path | None,
    Option(metavar="FILE", exists=True, dir_okay=False, help="Markdown to add to the card."),
]


def read_notes(notes: Path | None) -> str:
    """The Markdown that `--notes` adds to the card."""
    return notes.read_text(encoding="utf-8", errors="replace") if notes else ""


def announce_bundle(out: Path, next_step: str = "Use it with --model.") -> None:
    """The last line of a command that writes a bundle."""
    typer.echo(f"The bundle is in {printable(str(out))}. {next_step}")
