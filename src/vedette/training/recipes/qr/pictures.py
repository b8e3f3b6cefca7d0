"""Labelled pictures, read as `scan` reads them."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from vedette.bulk.pool import Failure, run_isolated, usable_cores
from vedette.core.errors import InputError
from vedette.core.inputs import Input, read_file
from vedette.core.limits import DEFAULT_LIMITS
from vedette.qr.judging.sighting import Sighting
from vedette.qr.reading.text import TextReader
from vedette.qr.sightings import find_sightings
from vedette.training.progress import Tell
from vedette.training.recipes.qr.table import is_phishing, refuse, split_of

PICTURES_FILE = "pictures.csv"
READINGS_FILE = "readings.jsonl"
"""What `qr posters` read in its own pictures, by their hashes, so that nobody need do so again."""
SYNTHETIC = "synthetic"
"""How the name of a source of made-up pictures starts."""

_TELL_EVERY = 500


@dataclass(frozen=True, slots=True)
class Seen:
    """A labelled sighting."""

    sighting: Sighting
    phishing: bool
    split: str = "train"
    source: str = ""
    group: str = ""
    cell: str = ""
    """The kind of case."""
    picture: Path | None = None
    lure: bool | None = None
    """Whether the words give the fraud away, where that is known."""
    covered: bool | None = None
    """Whether another code shows beneath this one, where that is known."""


def picture_of(folder: Path, cells: dict[str, str]) -> Seen:
    """One row of a table of pictures, not yet read."""
    name, group = cells.get("file", ""), cells.get("group", "")
    if not name:
        raise ValueError("the file is empty")
    phishing = is_phishing(cells.get("label", ""))
    lure, covered = (
        is_phishing(cells[key]) if cells.get(key) else None if phishing else False
        for key in ("lure", "covered")
    )
    return Seen(
        Sighting(""),
        phishing,
        split_of(cells.get("split", "")),
        cells.get("source", ""),
        group,
        cells.get("cell", ""),
        folder / name.replace("\\", "/"),
        lure,
        covered,
    )


def read_pictures(rows: Sequence[Seen], folder: Path, tell: Tell) -> list[Seen]:
    """A row for each code. Refuses them all if any picture is unreadable or shows no code."""
    known = stored_readings(folder)
    readings: dict[str, list[Sighting] | str] = {}

    def unknown() -> Iterator[Input]:
        for row in rows:
            file = read_file(str(row.picture), DEFAULT_LIMITS.max_bytes)
            if isinstance(file.content, InputError):
                readings[file.name] = file.content.message
            elif found := known.get(hashlib.sha256(file.content).hexdigest()):
                readings[file.name] = found
            else:
                yield file

    for count, (name, _, reading) in enumerate(read_all(unknown()), start=1):
        readings[name] = reading
        if count % _TELL_EVERY == 0:
            tell(f"Read {count:,} pictures")
    problems = [f"{name}: {why}" for name, why in readings.items() if isinstance(why, str)]
    refuse("Some pictures cannot be used", problems)
    seen = []
    for row in rows:
        sightings = readings[str(row.picture)]
        assert not isinstance(sightings, str)
        # Two photos of one code must not lie in two splits.
        group = row.group or sightings[0].payload
        seen += [replace(row, sighting=one, group=group) for one in sightings]
    return seen


def read_all(files: Iterable[Input]) -> Iterator[tuple[str, str, list[Sighting] | str]]:
    """For each file: its name, its hash, and its codes or else what is wrong with it."""
    seconds = DEFAULT_LIMITS.max_seconds * 2
    for result in run_isolated(_read, files, workers=usable_cores(), seconds=seconds):
        yield (result.name, "", result.cause.message) if isinstance(result, Failure) else result


def _read(file: Input) -> tuple[str, str, list[Sighting] | str]:
    assert isinstance(file.content, bytes)
    digest = hashlib.sha256(file.content).hexdigest()
    try:
        found, _ = find_sightings(file.name, file.content, DEFAULT_LIMITS, (), _reader().read)
    except InputError as error:
        return file.name, digest, error.message
    return file.name, digest, [one.sighting for one in found] or "No code can be read in it."


@cache
def _reader() -> TextReader:
    return TextReader()


def stored_reading(digest: str, sightings: Sequence[Sighting]) -> str:
    """One line of READINGS_FILE."""
    codes = [
        (one.payload, one.text, b64encode(one.surroundings).decode(), one.on_another)
        for one in sightings
    ]
    return json.dumps([digest, codes]) + "\n"


def stored_readings(folder: Path) -> dict[str, list[Sighting]]:
    """Those of READINGS_FILE. A picture whose line is damaged is simply read again."""
    readings = {}
    if (folder / READINGS_FILE).is_file():
        for line in (folder / READINGS_FILE).read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                digest, codes = json.loads(line)
                readings[digest] = [Sighting(p, t, b64decode(s), on) for p, t, s, on in codes]
    return readings
