"""Reads plain lists, hosts files, and tables or JSON such as PhishTank's and URLhaus's."""

import bz2
import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain, islice
from typing import IO, cast

from vedette.qr.judging.address import has_web_scheme
from vedette.qr.reputation.feeds.entries import entry_of
from vedette.qr.reputation.feeds.records import (
    MAX_LINE_CHARACTERS,
    SEPARATORS,
    find_header,
    in_json,
    in_table,
    rank_of,
)
from vedette.qr.reputation.home import StoreError

MAX_ENTRIES = 20_000_000
MAX_TEXT_BYTES = 8_000_000_000

COMPRESSED = (b"\x1f\x8b", b"BZh", b"PK\x03\x04")

_LINES_ABOVE_HEADER = 100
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

    def skip(self, written: str) -> None:
        """Count what holds no entry, unless it is blank."""
        if written.strip(' \t\n,;|"'):
            self.skipped += 1
            self.first_skipped = self.first_skipped or written.strip()[:80]


def read_entries(file: IO[bytes], count: Count) -> Iterator[str]:
    """The entries of a seekable file. Raises, perhaps only at the end, if it is no whole list."""
    try:
        with TextIOWrapper(_unpacked(file), "utf-8-sig", "replace") as text:
            for written in _written(text, count):
                if entry := entry_of(written):
                    count.taken += 1
                    yield entry
                else:
                    count.skip(written)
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


def _written(text: IO[str], count: Count) -> Iterable[str]:
    start = text.read(512)
    text.seek(0)
    if "\0" in start:
        raise StoreError("It is not UTF-8 text. If it is UTF-16, save it as UTF-8.")
    if start.lstrip().startswith("<"):
        raise StoreError("It is a web page or XML, not a list.")
    if _JSON.match(start):
        return in_json(text)
    lines = _lines(text)
    head = list(islice(lines, _LINES_ABOVE_HEADER))
    if header := find_header(head):
        return in_table(chain(head[header.first_row :], lines), header, count.skip)
    _refuse_nameless_table(head)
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


def _refuse_nameless_table(head: list[str]) -> None:
    """A link may hold a comma, so the other cells of a row would pass for a part of it."""
    lines = [line for line in map(str.strip, head) if "." in line and not line.startswith(_COMMENT)]
    for separator in SEPARATORS.replace("\t", ""):
        rows = csv.reader((_REMARK.sub("", line) for line in lines), delimiter=separator)
        widths = [sum(map(bool, row)) for row in rows]
        if len(widths) > 1 and min(widths) > 1 and not lines[0].startswith("||"):
            raise StoreError(
                f'Every line has cells parted by "{separator}", and no header names a column url '
                "or domain. Add such a header, or put links that hold this sign in quotes."
            )


def _in_lines(lines: Iterable[str]) -> Iterator[str]:
    for line in map(str.strip, lines):
        if line.startswith(_COMMENT):
            continue
        if " " not in line and "\t" not in line:
            if "." in line or rank_of(line) is None:
                yield line
                # These are a spreadsheet's empty cells, or else the end of a link.
                if line.endswith((",", ";")) and has_web_scheme(line):
                    yield line.rstrip(",;")
        elif hosts := _HOSTS_LINE.match(line):
            yield from (name for name in hosts[1].split() if not _OWN_MACHINE.fullmatch(name))
        elif "." in line or rank_of(line) is None:
            yield (entry := _REMARK.sub("", line))
            # After a space comes a remark, or else more of the link.
            if " " in entry.strip() and has_web_scheme(entry):
                yield entry.partition(" ")[0]
