"""Writes reports, given as lines of JSON, into one file, and reads them back."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

_ROWS_IN_GROUP = 2000


def write_jsonl(lines: Iterable[str], file: BinaryIO) -> None:
    """As `--json` prints them."""
    file.writelines(f"{line}\n".encode() for line in lines)


def write_parquet(lines: Iterable[str], file: BinaryIO) -> None:
    """A column for each field. `details` stays JSON, so all files have one schema."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    text = pa.string()
    schema = pa.schema(
        {"schema": pa.int32()}
        | dict.fromkeys(("detector", "input", "status", "level", "label"), text)
        | {"score": pa.float64()}
        | {"reasons": pa.list_(pa.struct({"code": text, "message": text})), "details": text}
    )
    rows = map(_row, lines)
    with ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_IN_GROUP)):
            writer.write_batch(pa.RecordBatch.from_pylist(group, schema))


def _read_jsonl(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file)


def _read_parquet(path: Path) -> Iterator[str]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        # Workers may yet be forked, which is not safe beside threads.
        for group in file.iter_batches(_ROWS_IN_GROUP, use_threads=False):
            for row in group.to_pylist():
                yield json.dumps(row | {"details": json.loads(row["details"])})


def _row(line: str) -> dict[str, Any]:
    row: dict[str, Any] = json.loads(line)
    row["details"] = json.dumps(row["details"])
    if "\\ud" in line:
        row["input"] = _valid(row["input"])
        for reason in row["reasons"]:
            reason["message"] = _valid(reason["message"])
    return row


def _valid(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, and a Parquet string may not."""
    return text.encode(errors="backslashreplace").decode()


WRITERS = {"jsonl": write_jsonl, "parquet": write_parquet}
READERS = {"jsonl": _read_jsonl, "parquet": _read_parquet}
