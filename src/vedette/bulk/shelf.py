"""The numbered files of a folder of results, and the reports that wait to enter or leave them.

Reports are numbered as they come, and a file holds one run of numbers, less those withdrawn. It
appears or changes whole. The database learns of that only afterwards, so a kill in between makes
the next run finish the same step.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from vedette.bulk.formats import READERS, WRITERS, write_jsonl
from vedette.core.errors import VedetteError

PART, PARTIAL, REPLACED = "part-", "_partial", "_replaced.log"
"""Readers of Parquet folders pass over names that start with an underscore."""

PRIVATE = 0o600
"""Reports hold payloads and passages in full, and a folder that the user made may be open."""

TABLES = """
CREATE TABLE IF NOT EXISTS waiting (id INTEGER PRIMARY KEY, line);
CREATE TABLE IF NOT EXISTS parts (number INTEGER PRIMARY KEY, start, stop, digest, next_digest);
CREATE TABLE IF NOT EXISTS withdrawn (id INTEGER PRIMARY KEY, removed);
"""
_WITHIN = "WHERE id >= ? AND id < ?"


class _Part(NamedTuple):
    number: int
    start: int
    stop: int
    digest: bytes | None
    """Reports are found by their place in the file, so any edit would cost a wrong one."""
    next_digest: bytes | None
    """Of the file that is about to replace it, or has just done so."""


class Shelf:
    """`add` and `withdraw` are part of the caller's transaction. `publish` makes its own."""

    def __init__(self, base: sqlite3.Connection, folder: Path, form: str) -> None:
        self._base, self._folder, self._form = base, folder, form

    def add(self, first: int, lines: Iterable[str]) -> None:
        """Store reports, numbered from `first`."""
        self._base.executemany("INSERT INTO waiting VALUES (?, ?)", enumerate(lines, first))

    def withdraw(self, numbers: Iterable[int]) -> None:
        """Take reports back."""
        for number in numbers:
            waited = self._base.execute("DELETE FROM waiting WHERE id = ?", (number,)).rowcount
            self._base.execute("INSERT INTO withdrawn VALUES (?, ?)", (number, waited))

    def publish(self) -> None:
        """Bring the files up to date. A report leaves before the one that replaces it enters."""
        self._checkpoint()
        outdated = """SELECT * FROM parts WHERE EXISTS
            (SELECT 1 FROM withdrawn WHERE id >= start AND id < stop AND NOT removed)"""
        for part in map(_Part._make, self._base.execute(outdated).fetchall()):
            self._thin(part)
        waiting = "SELECT min(id), max(id) + 1, (SELECT count(*) + 1 FROM parts) FROM waiting"
        [(start, stop, number)] = self._base.execute(waiting)
        if start is None:
            return
        with closing(self._base.execute("SELECT line FROM waiting ORDER BY id")) as rows:
            digest = self._draft(line for (line,) in rows)
        self._put(self._path(number))
        with self._base as base:
            base.execute("DELETE FROM waiting")
            row = _Part(number, start, stop, digest, None)
            base.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", row)

    def _thin(self, part: _Part) -> None:
        """Move the withdrawn reports out of a file, unless the user has taken that away."""
        path = self._path(part.number)
        if path.exists() and (found := _digest(path)) != part.next_digest:
            if found != part.digest:
                raise VedetteError(f"{path} was edited; restore it, or move it out of the folder.")
            self._rewrite(path, part)
        with self._base as base:
            base.execute(f"UPDATE withdrawn SET removed = 1 {_WITHIN}", (part.start, part.stop))
            settle = "UPDATE parts SET digest = next_digest, next_digest = NULL WHERE number = ?"
            base.execute(settle, (part.number,))

    def _rewrite(self, path: Path, part: _Part) -> None:
        bounds = part.start, part.stop
        removed = dict(self._base.execute(f"SELECT * FROM withdrawn {_WITHIN}", bounds))
        leaving = [number in removed for number in range(*bounds) if not removed.get(number)]

        def lines(*, that_leave: bool) -> Iterator[str]:
            pairs = zip(READERS[self._form](path), leaving, strict=True)
            return (line for line, leaves in pairs if leaves is that_leave)

        with _durably(self._folder / REPLACED, "ab") as log:
            write_jsonl(lines(that_leave=True), log)
        if all(leaving):
            path.unlink()
            _sync(self._folder)
            return
        values = self._draft(lines(that_leave=False)), part.number
        with self._base as base:
            base.execute("UPDATE parts SET next_digest = ? WHERE number = ?", values)
        self._checkpoint()
        self._put(path)

    def _checkpoint(self) -> None:
        """After a power cut too, the files must show nothing that the database has forgotten."""
        self._base.execute("PRAGMA main.wal_checkpoint")

    def _path(self, number: int) -> Path:
        return self._folder / f"{PART}{number:06}.{self._form}"

    def _draft(self, lines: Iterable[str]) -> bytes:
        """Write a file for `_put` to move into place, and give its digest."""
        with _durably(self._folder / PARTIAL, "wb") as file:
            WRITERS[self._form](lines, file)
        return _digest(self._folder / PARTIAL)

    def _put(self, path: Path) -> None:
        (self._folder / PARTIAL).replace(path)
        _sync(self._folder)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def _durably(path: Path, mode: Literal["ab", "wb"]) -> Iterator[BinaryIO]:
    path.touch(PRIVATE)
    with path.open(mode) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    # Windows opens no folders, and some file systems sync none.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
