"""The labelled photos of QR codes that the reading benchmarks share."""

import json
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Photo:
    """An encoded picture and what is known to be in it."""

    name: str
    split: str
    group: str
    """Shared by photos of the same print."""
    file: bytes
    code_count: int
    payloads: frozenset[str]
    complete: bool
    """Whether `payloads` is the publisher's own list; otherwise it is what zxing-cpp could read."""


def load_photos(path: Path) -> list[Photo]:
    """The rows of qr_photos.parquet."""
    return [
        Photo(
            name=f"{row['folder']}/{row['name']}",
            split=row["split"],
            group=str(row["group"]),
            file=row["image"],
            code_count=row["n_codes"],
            payloads=frozenset(json.loads(row["payloads"])),
            complete=row["payload_origin"] == "publisher",
        )
        for row in pyarrow.parquet.read_table(path).to_pylist()
    ]
