"""Labelled tables, as Parquet or as people save CSV."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from vedette.core.errors import DataError

Row = tuple[int, dict[str, str]]
"""A row's number as a spreadsheet shows it, and its cells by lower-case column name."""

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 20
_PARQUET_MAGIC = b"PAR1"


def read_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """Each row that is not empty, with cells as stripped text."""
    try:
        with path.open("rb") as file:
            parquet = file.read(len(_PARQUET_MAGIC)) == _PARQUET_MAGIC
        rows = _parquet_rows(path, required) if parquet else _csv_rows(path, required)
        yield from ((number, cells) for number, cells in rows if any(cells.values()))
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise DataError(
            f"{path} is neither Parquet nor UTF-8 text; save it as CSV UTF-8."
        ) from error
    except csv.Error as error:
        raise DataError(f"{path} is not valid CSV: {error}.") from error


def _names(header: Sequence[str]) -> list[str]:
    return [name.strip().lower() for name in header]


def _no_header(path: Path, required: Sequence[str]) -> DataError:
    return DataError(f"{path} needs a header with the columns {' and '.join(required)}.")


def _parquet_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        table = parquet.read_table(path)
    except ArrowException as error:
        raise DataError(f"{path} is damaged: {error}") from error
    names = _names(table.column_names)
    if not set(required) <= set(names):
        raise _no_header(path, required)
    columns = (["" if v is None else str(v).strip() for v in c.to_pylist()] for c in table.columns)
    for number, cells in enumerate(zip(*columns, strict=True), start=1):
        yield number, dict(zip(names, cells, strict=True))


def _csv_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for separator in _SEPARATORS:
            file.seek(0)
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
            headers = map(_names, islice(reader, _MAX_TITLE_ROWS))
            names = next((header for header in headers if set(required) <= set(header)), None)
            if names is None:
                continue
            for cells in reader:
                if any(cell.strip() for cell in cells[len(names) :]):
                    message = "has more cells than the header; put quotes around a cell that holds"
                    raise DataError(f"{path}: row {reader.line_num} {message} {separator!r}.")
                if _names(cells) != names:
                    yield reader.line_num, dict(zip(names, map(str.strip, cells), strict=False))
            return
    raise _no_header(path, required)
