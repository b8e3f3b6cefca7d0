"""Labelled essays, read as the detector reads them."""

import random
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from vedette.core.errors import DataError
from vedette.essay.prose import prose_of
from vedette.training.tables import read_rows

TRAIN, VALIDATION, TEST = "train", "validation", "test"
MIN_WORDS = 50

_LABELS = {
    **dict.fromkeys(("0", "0.0", "false", "no", "human", "student"), False),
    **dict.fromkeys(("1", "1.0", "true", "yes", "machine", "ai", "generated"), True),
}
_SPLITS = {
    **dict.fromkeys((TRAIN, "training"), TRAIN),
    **dict.fromkeys((VALIDATION, "val", "valid", "dev"), VALIDATION),
    TEST: TEST,
}
_SPLIT_OF_A_GROUP = (*[TRAIN] * 7, VALIDATION, VALIDATION, TEST)
_FEWEST_TO_VALIDATE = 50
_TABLES = (".parquet", ".csv", ".tsv")


@dataclass(frozen=True)
class Essay:
    """One row. Only its text and label are required."""

    text: str
    machine: bool
    split: str
    group: str
    """Essays on one prompt, or by one author."""
    source: str = ""
    domain: str = ""
    generator: str = ""
    variant: str = ""
    learner: bool = False

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Its own running prose."""
        return prose_of(self.text).words


def read_essays(paths: Sequence[Path]) -> list[Essay]:
    """The rows of tables with `text` and `label`, and of such tables in folders."""
    essays = [essay for path in paths for essay in _essays_at(path)]
    if not essays:
        raise DataError(f"{', '.join(map(str, paths))}: no table with text and label has a row.")
    return essays


@dataclass(frozen=True)
class Material:
    """The essays that are long enough to judge, by split."""

    train: Sequence[Essay]
    validation: Sequence[Essay]
    test: Sequence[Essay]

    @property
    def sources(self) -> dict[str, dict[str, int]]:
        """How many human and machine essays each source gives to training."""
        counts = Counter((essay.source or "unnamed", essay.machine) for essay in self.train)
        names = sorted({name for name, _ in counts})
        return {n: {"human": counts[n, False], "machine": counts[n, True]} for n in names}

    def digest(self) -> list[int]:
        """Changes with anything that training reads."""
        return [zlib.crc32(ascii(e).encode()) for e in (*self.train, *self.validation)]


def material_of(
    essays: Sequence[Essay], leave_out: Collection[str] = (), rows: int | None = None
) -> Material:
    """Without the sources and generators in `leave_out`, and with a sample of `rows` to train on.

    A sample's validation split is a quarter of its size.
    """
    if unknown := set(leave_out) - {name for e in essays for name in (e.source, e.generator)}:
        raise DataError(f"No source or generator is called {', '.join(sorted(unknown))}.")
    kept = [e for e in essays if e.source not in leave_out and e.generator not in leave_out]
    random.Random(0).shuffle(kept)
    sizes = {TRAIN: rows, VALIDATION: rows and max(rows // 4, _FEWEST_TO_VALIDATE), TEST: None}
    splits = {
        name: list(islice((e for e in kept if e.split == name and len(e.words) >= MIN_WORDS), size))
        for name, size in sizes.items()
    }
    for name in (TRAIN, VALIDATION):
        if len({essay.machine for essay in splits[name]}) < 2:
            raise DataError(
                f"The {name} split needs human and machine essays of {MIN_WORDS} words or more."
            )
    return Material(**splits)


def _essays_at(path: Path) -> Iterator[Essay]:
    if not path.is_dir():
        yield from _essays_in(path, read_rows(path, ("text", "label")))
        return
    for table in sorted(p for p in path.iterdir() if p.suffix.lower() in _TABLES):
        rows = list(read_rows(table, ("text",)))
        # A folder may also hold essays that have no right answer, such as assisted writing.
        if rows and "label" in rows[0][1]:
            yield from _essays_in(table, iter(rows))


def _essays_in(table: Path, rows: Iterator[tuple[int, dict[str, str]]]) -> Iterator[Essay]:
    for number, cells in rows:
        text, label = cells.get("text", ""), cells.get("label", "")
        if label.lower() not in _LABELS:
            raise DataError(f"{table}: row {number} has the label {label!r}; use 0 (human) or 1.")
        checksum = zlib.crc32((cells.get("prompt_group") or text).encode())
        by_name = _SPLITS.get(table.stem.lower())
        split = cells.get("split") or by_name or _SPLIT_OF_A_GROUP[checksum % 10]
        if split.lower() not in _SPLITS:
            raise DataError(
                f"{table}: row {number} has the split {split!r}; use train, validation or test."
            )
        yield Essay(
            text,
            _LABELS[label.lower()],
            _SPLITS[split.lower()],
            cells.get("prompt_group") or f"{checksum:08x}",
            learner=cells.get("learner", "").lower() in ("1", "1.0", "true", "yes"),
            **{name: cells.get(name, "") for name in ("source", "domain", "generator", "variant")},
        )
