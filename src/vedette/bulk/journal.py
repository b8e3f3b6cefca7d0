"""A folder of results in which, however often its run is killed, each input stands once.

A report and the mark that its input is done enter a database in one transaction. From there,
waiting reports move to the next numbered file, which appears whole or not at all. They leave the
database only afterwards, so a kill in between makes the next run write the same file again.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from vedette.bulk.formats import WRITERS
from vedette.bulk.listing import File
from vedette.bulk.parts import Done
from vedette.bulk.tally import Tally
from vedette.core.errors import VedetteError
from vedette.core.report import Level, Status

FORMAT_VERSION = 1
DATABASE, _PARTIAL = "_progress.db", "_partial"
"""Readers of Parquet folders pass over names that start so."""

_PRIVATE = 0o600
"""Reports hold payloads and passages in full, and a folder that the user made may be open."""

_LEAST_SECONDS, _MOST_SECONDS = 1, 60
"""Between files of results: soon at first, and seldom in a long run."""

# With an exclusive lock the log needs no shared memory, and a second run is kept out.
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS run (version, settings, tally, files);
CREATE TABLE IF NOT EXISTS done (key PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS waiting (line);
COMMIT;
"""


class Journal:
    """Made by `open_journal`."""

    def __init__(self, base: sqlite3.Connection, folder: Path, form: str, tally: Tally) -> None:
        self._base, self._folder, self._form, self._tally = base, folder, form, tally
        for word, status, level, count in json.loads(self._one("SELECT tally FROM run")):
            tally.counts[word, Status(status), Level(level)] = count
        self._began = self._published = time.monotonic()

    def is_done(self, key: bytes) -> bool:
        """Whether this input, or all of this file, has been reported."""
        found = self._base.execute("SELECT 1 FROM done WHERE key = ?", (key,))
        return found.fetchone() is not None

    def remaining(self, files: Iterable[File]) -> Iterator[File]:
        """The files that are not done, and not among the results themselves."""
        names = (DATABASE, _PARTIAL, "part-")
        own = tuple(os.fsencode(self._folder.resolve() / name) for name in names)
        resumed = self._one("SELECT EXISTS (SELECT 1 FROM done)")
        for file in files:
            if not file.key.startswith(own) and not (resumed and self.is_done(file.key)):
                yield file

    def add(self, ready: Iterable[Done]) -> list[Done]:
        """Store and count what has not been reported before, and return that."""
        mark = "INSERT OR IGNORE INTO done VALUES (?)"
        with self._base as base:
            new, last = [], b""
            for done in ready:
                if done.key != last and base.execute(mark, (done.key,)).rowcount:
                    new.append(done)
                last = done.key
            if records := [record for done in new for record in done.records]:
                base.executemany("INSERT INTO waiting VALUES (?)", [(r.line,) for r in records])
                self._tally.add_all(records)
                counts = [(*kind, count) for kind, count in self._tally.counts.items()]
                base.execute("UPDATE run SET tally = ?", (json.dumps(counts),))
        pause = min(max((self._published - self._began) / 2, _LEAST_SECONDS), _MOST_SECONDS)
        if time.monotonic() - self._published > pause:
            self.publish()
        return new

    def publish(self) -> None:
        """Move the waiting reports into a file of their own."""
        if not self._one("SELECT EXISTS (SELECT 1 FROM waiting)"):
            return
        # After a power cut too, a file must hold nothing that the database has forgotten.
        self._base.execute("PRAGMA wal_checkpoint")
        partial = self._folder / _PARTIAL
        partial.touch(_PRIVATE)
        query = "SELECT line FROM waiting ORDER BY rowid"
        with partial.open("wb") as file, closing(self._base.execute(query)) as rows:
            WRITERS[self._form]((line for (line,) in rows), file)
            file.flush()
            os.fsync(file.fileno())
        number = self._one("SELECT files + 1 FROM run")
        partial.replace(self._folder / f"part-{number:06}.{self._form}")
        _sync(self._folder)
        with self._base as base:
            base.execute("DELETE FROM waiting")
            base.execute("UPDATE run SET files = ?", (number,))
        self._published = time.monotonic()

    def _one(self, query: str) -> Any:
        return self._base.execute(query).fetchall()[0][0]


@contextmanager
def open_journal(
    folder: Path, form: str, settings: Mapping[str, str], tally: Tally
) -> Iterator[Journal]:
    """Start or resume a run with these `settings`. `tally` counts all of it, from its start."""
    try:
        _claim(folder)
        with closing(sqlite3.connect(folder / DATABASE, timeout=0)) as base:
            base.executescript(_SET_UP)
            _agree(base, folder, {**settings, "out-format": form})
            journal = Journal(base, folder, form, tally)
            journal.publish()
            try:
                yield journal
            finally:
                journal.publish()
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise VedetteError(f"Another run is writing to {folder}; let it end.") from error
        raise VedetteError(f"Cannot use {folder / DATABASE}: {error}.") from error


def _claim(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if (folder / DATABASE).exists():
            return
        if any(folder.iterdir()):
            raise VedetteError(f"{folder} holds other files; give --out a new or empty folder.")
        (folder / DATABASE).touch(_PRIVATE)
    except OSError as error:
        raise VedetteError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _agree(base: sqlite3.Connection, folder: Path, settings: Mapping[str, str]) -> None:
    """Results that cannot be compared never share a folder."""
    stored = base.execute("SELECT version, settings FROM run").fetchall()
    if stored and stored[0][0] != FORMAT_VERSION:
        raise VedetteError(f"{folder} was written by a later Vedette; upgrade to resume it.")
    if not base.execute("SELECT 1 FROM done LIMIT 1").fetchall():
        with base:
            base.execute("DELETE FROM run")
            row = (FORMAT_VERSION, json.dumps(settings))
            base.execute("INSERT INTO run VALUES (?, ?, '[]', 0)", row)
        return
    earlier = json.loads(stored[0][1])
    changes = [
        f"{name} was {value} and is now {settings[name]}"
        for name, value in earlier.items()
        if settings.get(name, value) != value
    ]
    if changes:
        told = changes[:1] if earlier["detector"] != settings["detector"] else changes
        raise VedetteError(
            f"{folder} holds a run with other settings: {'; '.join(told)}. "
            "Resume with that run's options, or give --out another folder."
        )


def _sync(folder: Path) -> None:
    # Windows opens no folders, and some file systems sync none.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
