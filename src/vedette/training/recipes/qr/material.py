"""Everything labelled that the user gives: links, texts and pictures, checked before any work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path

from vedette.core.errors import DataError
from vedette.core.inputs import walk
from vedette.qr.judging.knowledge import Knowledge
from vedette.training.progress import Tell
from vedette.training.recipes.qr.link.examples import assign_splits
from vedette.training.recipes.qr.pictures import PICTURES_FILE, Seen, picture_of, read_pictures
from vedette.training.recipes.qr.table import (
    LINKS_FILE,
    LabelledLink,
    is_phishing,
    link_of,
    parsed,
    refuse,
    with_split,
)
from vedette.training.recipes.qr.texts import TEXTS_FILE, LabelledText, text_of
from vedette.training.tables import read_rows

__all__ = ["Material", "Seen", "read_material", "with_splits"]

_TABLES = (LINKS_FILE, TEXTS_FILE, PICTURES_FILE)


@dataclass(frozen=True)
class Material:
    """Any of the three may be empty."""

    links: list[LabelledLink] = field(default_factory=list)
    texts: list[LabelledText] = field(default_factory=list)
    seen: list[Seen] = field(default_factory=list)
    """The codes in the pictures."""


def read_material(paths: Sequence[Path], tell: Tell) -> Material:
    """Read tables, folders that hold them, and folders of pictures sorted by label."""
    material = Material()
    pictures: list[tuple[Path, list[Seen]]] = []
    for path in paths:
        if not path.is_dir():
            pictures += _read_table(path, material)
        elif tables := _tables_in(path):
            pictures += chain.from_iterable(_read_table(table, material) for table in tables)
        elif rows := list(_sorted_pictures(path)):
            pictures.append((path, rows))
        else:
            raise DataError(
                f"{path} holds none of {', '.join(_TABLES)}, "
                "nor pictures in folders named phishing and honest."
            )
    # Last, so that a slip in a table is told at once.
    for folder, rows in pictures:
        material.seen.extend(read_pictures(rows, folder, tell))
    return material


def with_splits(material: Material, knowledge: Knowledge) -> Material:
    """The same, with a split for every row."""
    return Material(
        assign_splits(material.links, knowledge),
        with_split(material.texts, attrgetter("group")),
        with_split(material.seen, attrgetter("group")),
    )


def _tables_in(folder: Path) -> list[Path]:
    here = [folder / name for name in _TABLES if (folder / name).is_file()]
    return here or [table for name in _TABLES for table in sorted(folder.glob(f"*/{name}"))]


def _read_table(path: Path, material: Material) -> list[tuple[Path, list[Seen]]]:
    """Add links and texts to `material`, and return the pictures that are still to be read."""
    rows = list(read_rows(path, ("label",)))
    if not rows:
        raise DataError(f"{path} has no rows.")
    columns = {name for _, cells in rows for name in cells}
    if "file" in columns:
        return [(path.parent, parsed(path, rows, partial(picture_of, path.parent)))]
    if "text" in columns:
        material.texts.extend(row for row in parsed(path, rows, text_of) if row and row.text)
    elif "url" in columns:
        material.links.extend(parsed(path, rows, link_of))
    else:
        raise DataError(f"{path} needs a column named url, text or file beside label.")
    return []


def _sorted_pictures(folder: Path) -> Iterator[Seen]:
    folders = sorted(path for path in folder.iterdir() if path.is_dir() and _is_users(path.name))
    others = [below.name for below in folders if not _is_label(below.name)]
    if others and len(others) < len(folders):
        refuse(f"{folder} has folders that are named neither phishing nor honest", others)
    for below in [] if others else folders:
        for file in walk([below]):
            name = file if isinstance(file, str) else file.name
            if _is_users(Path(name).name):
                yield picture_of(Path(), {"file": name, "label": below.name})


def _is_users(name: str) -> bool:
    """File managers leave their own files among pictures."""
    return not name.startswith(".") and name.lower() not in ("thumbs.db", "desktop.ini", "__macosx")


def _is_label(name: str) -> bool:
    try:
        is_phishing(name)
    except ValueError:
        return False
    return True
