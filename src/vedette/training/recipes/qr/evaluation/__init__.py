"""What a bundle says about labelled links, texts and pictures, rules included."""

from collections.abc import Sequence
from pathlib import Path

from vedette.core.errors import DataError
from vedette.training.evaluation.outcomes import Outcomes
from vedette.training.progress import Tell
from vedette.training.recipes.qr.evaluation.links import link_outcomes
from vedette.training.recipes.qr.evaluation.models import open_model
from vedette.training.recipes.qr.evaluation.sightings import picture_outcomes, text_outcomes
from vedette.training.recipes.qr.material import read_material
from vedette.training.recipes.qr.table import L


def outcomes(data: Path, split: str, model: Path | None, tell: Tell) -> list[Outcomes]:
    """The rows of one split, or all rows of a table without splits."""
    bundle, material, name = open_model(model), read_material([data], tell), data.name or data
    sets = []
    if links := _of_split(material.links, split, data):
        tell(f"Checking {len(links):,} links")
        sets += link_outcomes(links, bundle.checker, f"Links in {name}")
    if texts := _of_split(material.texts, split, data):
        if not (pairs := [text for text in texts if text.url]):
            raise DataError(f"The texts in {data} need a url column, with the link of each.")
        tell(f"Checking the {len(pairs):,} of {len(texts):,} texts that have a link")
        sets.append(text_outcomes(pairs, bundle, f"Texts with their links in {name}"))
    if seen := _of_split(material.seen, split, data):
        tell(f"Checking {len(seen):,} codes in pictures")
        sets += picture_outcomes(seen, bundle, f"Pictures in {name}")
    return sets


def _of_split(rows: Sequence[L], split: str, data: Path) -> Sequence[L]:
    splits = sorted({row.split for row in rows} - {""})
    if splits and split not in splits:
        raise DataError(f"{data} has no split {split!r}; it has {', '.join(splits)}.")
    return [row for row in rows if row.split == split] if splits else rows
