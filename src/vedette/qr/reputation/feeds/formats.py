"""Reads plain lists, hosts files, and tables or JSON such as PhishTank's and URLhaus's."""

import bz2
import csv
import gzip
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain, islice
from typing import IO, Any, cast

from vedette.qr.reputation.feeds.entries import entry_of
from vedette.qr.reputation.home import StoreError

MAX_ENTRIES = 20_000_000
MAX_TEXT_BYTES = 8_000_000_000
MAX_JSON_CHARACTERS = 250_000_000
"""JSON is read whole."""
MAX_LINE_CHARACTERS = 130_000

COMPRESSED = (b"\x1f\x8b", b"BZh", b"PK\x03\x04")

_LINES_ABOVE_HEADER = 100
_COLUMNS = "url urls link links uri ioc_value ioc indicator domain domains hostname host".split()
"""In order of preference: a table of links often gives their hosts too."""
_COMMENT = ("#", ";", "!", "//", "[A")
_JSON = re.compile(r'\s*(?:\{|\[\s*[\[\]{"])')
_REMARK = re.compile(r"\s[#;].*|\t.*", re.DOTALL)
_HOSTS_LINE = re.compile(r"(?:[\d.]{7,15}|[\da-f]*:[\da-f:]+(?:%\w+)?)\s+(?=[^\s#;])([^#]*)")
_OWN_MACHINE = re.compile(r"localhost(?:\.localdomain)?|local|broadcasthost|ip6-\w+|0\.0\.0\.0")


@dataclass
class Count:
    """How a reading went."""

    taken: int = 0
    skipped: int = 0
    first_skipped: str = ""


def read_entries(file: IO[bytes], count: Count) -> Iterator[str]:
    """The entries of a seekable file. Raises, perhaps only at the end, if it is no whole list."""
    try:
        with TextIOWrapper(_unpacked(file), "utf-8-sig", "replace") as text:
            for written in _written(text):
                if entry := entry_of(written):
                    count.taken += 1
                    yield entry
                elif written.strip(' \t\n,;"'):
                    count.skipped += 1
                    count.first_skipped = count.first_skipped or written.strip()[:80]
                if count.taken + count.skipped > MAX_ENTRIES:
                    raise StoreError(f"It has over {MAX_ENTRIES:,} entries; split it.")
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, csv.Error, RuntimeError) as error:
        raise StoreError(f"It is damaged or cut off ({error}).") from error
    if not count.taken + count.skipped:
        raise StoreError("It holds no links or domains.")
    # A title above a short list is fine; an error page that names a site or two is not.
    if not count.taken or count.skipped > count.taken + 2:
        raise StoreError(
            f'Most of it is neither links nor domains, such as "{count.first_skipped}". '
            "Give one on each line, or a table with a column named url or domain."
        )


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    start = file.read(4)
    file.seek(0)
    gzipped, bzipped, zipped = map(start.startswith, COMPRESSED)
    if zipped:
        archive = zipfile.ZipFile(file)
        if len(names := archive.namelist()) != 1:
            raise StoreError("A ZIP must hold exactly one list. Save a spreadsheet as CSV.")
        return archive.open(names[0])
    if gzipped or bzipped:
        return cast("IO[bytes]", gzip.open(file) if gzipped else bz2.open(file))
    return file


def _written(text: IO[str]) -> Iterable[str]:
    start = text.read(512)
    text.seek(0)
    if "\0" in start:
        raise StoreError("It is not UTF-8 text. If it is UTF-16, save it as UTF-8.")
    if start.lstrip().startswith("<"):
        raise StoreError("It is a web page or XML, not a list.")
    if _JSON.match(start):
        return _in_json(text.read(MAX_JSON_CHARACTERS + 1))
    lines = _lines(text)
    head = list(islice(lines, _LINES_ABOVE_HEADER))
    for number, line in enumerate(head):
        if table := _header(line, head[number + 1 :]):
            return _in_table(chain(head[number + 1 :], lines), *table)
    return _in_lines(chain(head, lines))


def _lines(text: IO[str]) -> Iterator[str]:
    size = 0
    while line := text.readline(MAX_LINE_CHARACTERS):
        size += len(line)
        if len(line) == MAX_LINE_CHARACTERS:
            raise StoreError(f"It has a line of over {MAX_LINE_CHARACTERS:,} characters.")
        if size > MAX_TEXT_BYTES:
            raise StoreError(f"It unpacks to over {MAX_TEXT_BYTES:,} bytes; split it.")
        yield line


def _header(line: str, below: list[str]) -> tuple[str, list[int]] | None:
    """The separator and the columns with entries, if `line` is a table's header."""
    row = next((row for row in below if row.strip() and not row.startswith("#")), "")
    for separator in ",;\t|":
        # URLhaus writes its header as a comment.
        cells = next(csv.reader([line.lstrip("# ")], delimiter=separator), [])
        names = [cell.strip(' "').lower() for cell in cells]
        columns = [names.index(name) for name in _COLUMNS if name in names]
        is_row = any("." in name and entry_of(name) for name in names)
        if columns and len(names) > 1 and separator in row and not is_row:
            return separator, columns
    return None


def _in_table(lines: Iterable[str], separator: str, columns: list[int]) -> Iterator[str]:
    data = (line for line in lines if not line.startswith("#"))
    for row in csv.reader(data, delimiter=separator, skipinitialspace=True, strict=True):
        cells = (row[column].strip() for column in columns if column < len(row))
        yield next(filter(None, cells), "")


def _in_lines(lines: Iterable[str]) -> Iterator[str]:
    for line in map(str.strip, lines):
        if line.startswith(_COMMENT):
            continue
        if " " not in line and "\t" not in line:
            if "." in line or line.lower() not in _COLUMNS:
                yield line
        elif hosts := _HOSTS_LINE.match(line):
            yield from (name for name in hosts[1].split() if not _OWN_MACHINE.fullmatch(name))
        else:
            yield _REMARK.sub("", line)


def _in_json(text: str) -> list[str]:
    if len(text) > MAX_JSON_CHARACTERS:
        raise StoreError(f"JSON may have {MAX_JSON_CHARACTERS:,} characters; use the CSV form.")
    found: list[str] = []

    def take(record: dict[str, Any]) -> None:
        values = (record[name] for name in _COLUMNS if record.get(name))
        value = next(values, None)
        found.extend(_strings(value if isinstance(value, list) else [value]))

    decoder, position, text = json.JSONDecoder(object_hook=take), 0, text.strip()
    try:
        # Several values may follow each other, as in JSON Lines.
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            found.extend(_strings(value if isinstance(value, list) else []))
            while text[position : position + 1].isspace():
                position += 1
    except ValueError as error:
        raise StoreError(f"Its JSON is damaged or cut off ({error}).") from error
    return found


def _strings(values: list[object]) -> Iterator[str]:
    return (value for value in values if isinstance(value, str))
