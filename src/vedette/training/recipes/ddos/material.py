"""Labelled flow tables and captures, as `train`, `tune` and `evaluate` take them."""

import io
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vedette.core.errors import DataError, InputError
from vedette.ddos.addresses import parse
from vedette.ddos.arrays import Array
from vedette.ddos.reading import cells
from vedette.ddos.reading.blocks import peek, read_blocks
from vedette.ddos.reading.dialects import CICFLOWMETER
from vedette.ddos.reading.exports import measured_columns
from vedette.ddos.reading.frames import capture_format
from vedette.ddos.reading.gaps import Gaps
from vedette.ddos.reading.packets import read_packets
from vedette.ddos.reading.tables import read_tables
from vedette.ddos.traffic import Traffic, no_traffic
from vedette.training.progress import Tell
from vedette.training.recipes.ddos.synthetic.samples import LABELS_FILE
from vedette.training.tables import read_rows

_HONEST_LABELS = ("benign", "normal", "honest", "0", "0.0", "false")
_NO_LABELS = ("", "?", "no label", "needmanuallabel")
_SPLITS = {"training": "train", "valid": "val", "validation": "val", "dev": "val"}
_TABLE_ENDINGS = (".parquet", ".csv", ".csv.gz")
_ARCHIVE = "captures.tar.xz"


@dataclass(frozen=True)
class FlowTable:
    """CICFlowMeter's numbers, with each row's label and split (empty where it has none)."""

    name: str
    columns: dict[str, Array]
    labels: Array
    splits: Array

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Array) -> "FlowTable":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return FlowTable(self.name, columns, self.labels[rows], self.splits[rows])

    @property
    def attack(self) -> Array:
        """Which rows are."""
        return ~np.isin(self.labels, _HONEST_LABELS)


@dataclass(frozen=True)
class Capture:
    """A capture with a label for the whole of it."""

    name: str
    content: bytes = field(repr=False)
    attack: bool
    vector: str
    victim: str
    note: str
    split: str

    @property
    def low_rate(self) -> bool:
        """Whether its note says so."""
        return "low rate" in self.note.lower()

    def traffic(self) -> Traffic:
        """Its packets."""
        head, blocks = peek(read_blocks(io.BytesIO(self.content)), 4)
        if not (kind := capture_format(head)):
            raise DataError(f"{self.name} is not a pcap or pcapng capture.")
        gaps = Gaps()
        return Traffic.join(
            [no_traffic(), *filter(None, gaps.guarded(read_packets(blocks, kind, gaps)))]
        )


@dataclass(frozen=True)
class Material:
    """All that the named paths hold."""

    tables: list[FlowTable]
    captures: list[Capture]


def read_material(paths: Sequence[Path], tell: Tell) -> Material:
    """Each path is a table, a `captures.csv`, or a folder with any of them."""
    found = Material([], [])
    for path in paths:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        for file in (f for f in files if f == path or f.name.lower().endswith(_TABLE_ENDINGS)):
            tell(f"Reading {file}")
            if file.name.lower() == LABELS_FILE:
                found.captures.extend(_captures(file))
            else:
                found.tables.append(_table(file))
    if not found.tables and not found.captures:
        raise DataError(f"DATA holds neither a labelled CICFlowMeter table nor {LABELS_FILE}.")
    return found


def _table(path: Path) -> FlowTable:
    try:
        with path.open("rb") as stream:
            parts = list(read_tables(read_blocks(stream), stream))
    except (InputError, OSError) as error:
        raise DataError(f"{path}: {error}") from error
    if not parts or parts[0].dialect is not CICFLOWMETER or "Label" not in parts[0].columns:
        raise DataError(f"{path} needs rows with CICFlowMeter's columns and Label.")
    numbers = [measured_columns(part) for part in parts]
    labels, splits = (
        np.concatenate(
            [cells.words(p.columns[n]) if n in p.columns else [""] * len(p) for p in parts]
        )
        for n in ("Label", "split")
    )
    for spelling, split in _SPLITS.items():
        splits[splits == spelling] = split
    columns = {name: np.concatenate([part[name] for part in numbers]) for name in numbers[0]}
    table = FlowTable(path.name, columns, labels, splits)[~np.isin(labels, _NO_LABELS)]
    if not len(table):
        raise DataError(f"{path}: no row has a label; write BENIGN or an attack's name in Label.")
    return table


def _captures(labels: Path) -> Iterator[Capture]:
    packed = _unpacked(labels.with_name(_ARCHIVE))
    for number, row in read_rows(labels, ("file", "label")):
        name, victim = row.get("file", ""), row.get("victim", "")
        attack = row.get("label", "").lower() not in _HONEST_LABELS
        if attack and not parse([victim]).are_known()[0]:
            raise DataError(f"{labels}: row {number} is an attack, and needs its victim's address.")
        try:
            content = packed[name] if name in packed else (labels.parent / name).read_bytes()
        except OSError as error:
            raise DataError(
                f"{labels}: row {number}: cannot read {name}: {error.strerror}."
            ) from error
        split = row.get("split", "").lower()
        yield Capture(
            name,
            content,
            attack,
            row.get("vector", ""),
            victim,
            row.get("note", ""),
            _SPLITS.get(split, split),
        )


def _unpacked(archive: Path) -> dict[str, bytes]:
    if not archive.exists():
        return {}
    try:
        with tarfile.open(archive) as tar:
            files = ((member.name, tar.extractfile(member)) for member in tar if member.isfile())
            return {name.removeprefix("./"): file.read() for name, file in files if file}
    except (tarfile.TarError, EOFError) as error:
        raise DataError(f"{archive} is damaged.") from error
