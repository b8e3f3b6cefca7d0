"""Flow tables in CSV, Zeek's text, JSON or Parquet, a stretch of rows at a time."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from vedette.core.errors import InputError
from vedette.ddos.arrays import Array
from vedette.ddos.reading import cells
from vedette.ddos.reading.blocks import Blocks, peek
from vedette.ddos.reading.dialects import ZEEK, Dialect, dialect_of

PARQUET = b"PAR1"
MAX_LINE_BYTES = 1 << 20
_STRETCH_BYTES, _STRETCH_ROWS = 1 << 24, 1 << 16
_SEPARATORS = ",\t;|"
_MAX_TITLE_LINES, _MAX_HEADER_BYTES = 30, 1 << 14
_OBJECT = re.compile(rb"\{[^{}]*\}")
# Zeek's comments, and what nfdump writes after its last flow.
_REMARK = re.compile(r"#|```|Summary|flows\W+bytes\W+packets|No matching flows")
_NFDUMP_TOTALS = re.compile(r"(\d+\W){5}\d+\W*$")
_DECIMAL_COMMA = r" *(0,\d+|[\d.]+,(\d\d?|\d{4,}))"
_UNREADABLE = "?"


@dataclass(frozen=True)
class Table:
    """Some rows, with their columns under the dialect's names."""

    dialect: Dialect
    columns: dict[str, Any]
    decimal_comma: bool = False

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def numbers(self, name: str) -> Array:
        """A column's numbers; all NaN if it is missing."""
        if name not in self.columns:
            return np.full(len(self), np.nan)
        return cells.numbers(self.columns[name], decimal_comma=self.decimal_comma)

    def times(self, name: str) -> Array:
        """A column's times; all NaN if it is missing."""
        if name not in self.columns:
            return np.full(len(self), np.nan)
        days = self.dialect is not ZEEK
        return cells.times(self.columns[name], decimal_comma=self.decimal_comma, days=days)


def read_tables(blocks: Blocks, stream: BinaryIO) -> Iterator[Table]:
    """The rows that `blocks`, read from `stream`, hold. Raises `InputError` at damage."""
    head, blocks = peek(blocks, len(PARQUET))
    try:
        if head.startswith(PARQUET):
            yield from _parquet(stream)
        elif re.match(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[{\]])", head):
            yield from _json(_stretches(blocks, b"}"))
        elif head.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise InputError("input.not_text", "This is UTF-16 text; save it as UTF-8.")
        else:
            yield from _separated(_stretches(blocks, b"\n\r"))
    except (pa.ArrowException, csv.Error, UnicodeDecodeError) as error:
        raise InputError("ddos.damaged", "The table is damaged, and was read that far.") from error


def _unknown() -> InputError:
    return InputError(
        "input.unknown_format",
        "This is neither a pcap or pcapng capture, nor a table with the columns of CICFlowMeter, "
        "Zeek's conn.log or nfdump (-o csv or -o json).",
    )


def _stretches(blocks: Blocks, endings: bytes) -> Iterator[bytes]:
    """Whole records, many at a time, or as many as came before a pause."""
    held = b""
    for block in blocks:
        held += block
        if not block or len(held) >= _STRETCH_BYTES:
            cut = max(map(held.rfind, endings)) + 1
            if len(held) - cut > MAX_LINE_BYTES:
                raise _unknown()
            if cut:
                yield held[:cut]
            held = held[cut:]
    yield held


def _places(dialect: Dialect, headings: Sequence[str]) -> dict[str, int]:
    """Where each column first stands."""
    named = reversed(list(enumerate(map(dialect.meaning, headings))))
    return {name: place for place, name in named if name}


def _parquet(stream: BinaryIO) -> Iterator[Table]:
    from pyarrow import parquet

    if not stream.seekable():
        raise InputError("input.cannot_open", "Parquet cannot be piped; name the file.")
    try:
        file = parquet.ParquetFile(stream)
        headings = file.schema_arrow.names
        if not (dialect := dialect_of(headings)):
            raise _unknown()
        for batch in file.iter_batches(_STRETCH_ROWS, use_threads=False):
            places = _places(dialect, headings).items()
            yield Table(dialect, {n: pa.chunked_array([batch.column(at)]) for n, at in places})
    except OSError as error:
        raise pa.ArrowInvalid from error


def _json(stretches: Iterable[bytes]) -> Iterator[Table]:
    dialect = None
    for stretch in stretches:
        records = [_record(found) for found in _OBJECT.findall(stretch)]
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        if records:
            if not (dialect := dialect or dialect_of(keys)):
                raise _unknown()
            texts: dict[str, list[Any]] = {name: [None] * len(records) for name in dialect.required}
            for key in keys:
                if name := dialect.meaning(key):
                    # An address stands under one key for IPv4, and under another for IPv6.
                    pairs = zip(records, texts.get(name) or [None] * len(records), strict=True)
                    texts[name] = [ascii(r[key]).strip("'") if key in r else v for r, v in pairs]
            yield Table(dialect, {n: pa.chunked_array([v], pa.string()) for n, v in texts.items()})
        if b"{" in stretch[stretch.rfind(b"}") + 1 :]:
            raise InputError("ddos.cut_off", "The last record is cut off; the rest was read.")


def _record(content: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(content.decode(errors="replace")))
    except (ValueError, RecursionError):
        return {}


def _separated(stretches: Iterator[bytes]) -> Iterator[Table]:
    lines: list[bytes] = []
    for stretch in stretches:
        start = 0
        for line in re.finditer(rb"([^\r\n]+)[\r\n]*", stretch):
            lines.append(line[1])
            start = line.end()
            if layout := _layout(line[1]):
                rest = chain([stretch[start:]], stretches)
                yield from filter(None, (layout.parse(rows) for rows in rest if rows.strip()))
                return
            if len(lines) > _MAX_TITLE_LINES:
                raise _unknown()
    raise _unknown()


@dataclass(frozen=True)
class _Layout:
    dialect: Dialect
    separator: str
    headings: list[str]

    def parse(self, rows: bytes) -> Table:
        if not rows.isascii():
            rows = rows.decode(errors="replace").replace("\ufeff", "").encode()
        try:
            columns = self._columns(rows)
        except pa.ArrowInvalid:
            columns = self._columns(self._evened(rows))
        # Joined files repeat their header, and spreadsheets leave rows of separators.
        places = _places(self.dialect, self.headings)
        key = next(name for name in self.dialect.required if name in places)
        first = cells.text(columns[key])
        idle = pc.equal(first, self.headings[places[key]].strip())
        if pc.any(blank := pc.equal(first, "")).as_py():
            for column in columns.values():
                blank = pc.and_(blank, pc.equal(cells.text(column), ""))
            idle = pc.or_(idle, blank)
        if pc.any(idle).as_py():
            columns = {name: column.filter(pc.invert(idle)) for name, column in columns.items()}
        edge = '"' if self.separator == "," else f'["{self.separator}]'
        comma = re.search(f"{edge}{_DECIMAL_COMMA}{edge}".encode(), rows[:_MAX_HEADER_BYTES])
        return Table(self.dialect, columns, decimal_comma=bool(comma))

    def _columns(self, rows: bytes) -> dict[str, Any]:
        places = {name: str(at) for name, at in _places(self.dialect, self.headings).items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(rows + b"\n"),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(self.headings)))),
                use_threads=False,
                block_size=len(rows) + 2,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(places.values(), pa.string()),
                include_columns=list(places.values()),
                null_values=["", "-"],
                strings_can_be_null=True,
            ),
        )
        return {name: table[place] for name, place in places.items()}

    def _evened(self, rows: bytes) -> bytes:
        """Without remarks, and with a row that has too few or too many cells marked unreadable."""
        width, out = len(self.headings), io.StringIO()
        writer = csv.writer(out, delimiter=self.separator)
        for line in (raw.decode() for raw in rows.splitlines()):
            if line.count(self.separator) == width - 1 and '"' not in line and line[0] != "#":
                out.write(line + "\n")
            elif line.strip() and not _REMARK.match(line) and not _NFDUMP_TOTALS.match(line):
                row = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
                fits = (width - 1 <= len(row) and not any(row[width:])) or not any(row)
                writer.writerow([*row, *[""] * width][:width] if fits else [_UNREADABLE] * width)
        return out.getvalue().encode()


def _layout(line: bytes) -> _Layout | None:
    header = line[:_MAX_HEADER_BYTES].decode("utf-8-sig", "replace").removeprefix("#fields\t")
    for separator in _SEPARATORS:
        headings = next(csv.reader([header], delimiter=separator, skipinitialspace=True), [])
        if dialect := dialect_of(headings):
            return _Layout(dialect, separator, headings)
    return None
