"""The list files that go into a bundle, and what training reads from them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vedette.core.bundle import Bundle, open_bundle
from vedette.core.errors import DataError
from vedette.qr.judging.brands import Brand
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.lists import LISTS_FILE, POPULARITY_FILE, brands_of
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.results import DETECTOR


@dataclass(frozen=True)
class Lists:
    """The files by name, and their content."""

    files: Mapping[str, bytes]
    knowledge: Knowledge
    brands: list[Brand]
    sources: list[dict[str, str]]


def read_lists(folder: Path | None, base: Bundle | None = None) -> Lists:
    """The lists in `folder`, or else those of `base`, or else the shipped ones."""
    read = (lambda name: (folder / name).read_bytes()) if folder else None
    try:
        files = {
            name: (read or (base or open_bundle(DETECTOR)).read)(name)
            for name in (LISTS_FILE, POPULARITY_FILE)
        }
    except OSError as error:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}.") from error
    knowledge, content = load_knowledge(files.__getitem__), json.loads(files[LISTS_FILE])
    return Lists(files, knowledge, brands_of(content), content["sources"])
