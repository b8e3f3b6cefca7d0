"""Synthetic mails and notices: honest business wording and QR lures, which collections lack."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files

from vedette.training.recipes.qr.posters.phrases import scenario_split
from vedette.training.recipes.qr.texts import LabelledText

SOURCE = "synthetic notices"


def synthetic_notices() -> Iterator[LabelledText]:
    """For training and validation only; no figure is measured on them."""
    for file in sorted(files(__package__).joinpath("wording").iterdir(), key=str):
        for number, (scenario, languages) in enumerate(
            tomllib.loads(file.read_text("utf-8")).items()
        ):
            split = "val" if scenario_split(number) == "val" else "train"
            lure, group = file.name.startswith("lures"), f"{file.name} {scenario}"
            for language, texts in languages.items():
                for text in texts:
                    yield LabelledText(text, lure, "", split, SOURCE, group, language)
