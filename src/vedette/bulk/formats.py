"""Writes reports, given as lines of JSON, into one file."""

import json
from collections.abc import Iterable
from itertools import islice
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
