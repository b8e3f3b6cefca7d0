"""A folder of results in which, however often its run is killed, each input stands once.

A report and the mark that its input is done enter a database in one transaction, in which the
earlier reports on that input's place are withdrawn. `shelf` takes them from there to the files.
"""

import json
import os
import pickle
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from vedette.bulk import shelf
from vedette.bulk.keys import UNSEEN, is_unseen, parts_from, split_key
from vedette.bulk.listing import File, Places
from vedette.bulk.parts import Done
from vedette.bulk.records import Record
from vedette.bulk.tally import Tally
from vedette.core.errors import VedetteError
from vedette.core.report import Level, Status

FORMAT_VERSION = 1
DATABASE = "_progress.db"

_LEAST_SECONDS, _MOST_SECONDS = 1, 60
"""Between files of results: soon at first, and seldom in a long run."""

# With an exclusive lock the log needs no shared memory, and a second run is kept out.
# Reports pass through in a quarter less time with pages this large.
# In `done`, a `failure` marks what is to be tried again, and differs where its reports do.
# Those are numbered from `first`, and `kinds` has a line on how the tally counts each.
_SET_UP = f"""
PRAGMA page_size = 32768;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS run (version, settings, tally, reports);
CREATE TABLE IF NOT EXISTS done (place PRIMARY KEY, state, failure, first, kinds) WITHOUT ROWID;
{shelf.TABLES}
COMMIT;
"""
_IN_A_PART = "in a part"
_WAS_UNSEEN = f"CAST(state AS TEXT) LIKE '{UNSEEN}%'"
_WITHIN = "place >= ? AND place < ?"


class _Mark(NamedTuple):
    """A row of `done`."""

    state: bytes
    failure: str | None
    kinds: str

    @property
    def flags(self) -> bool:
        return any(level in (Level.REVIEW, Level.ALERT) for _, _, level in _counted(self.kinds))

    def improves_on(self, earlier: "_Mark") -> bool:
        """An attempt that fails sooner must not withdraw what an earlier one found."""
        if self.state != earlier.state:
            return True
        if earlier.failure in (None, self.failure):
            return False
        return not self.failure or self.flags or not earlier.flags


class Journal:
    """Made by `open_journal`."""

    def __init__(self, base: sqlite3.Connection, folder: Path, form: str, tally: Tally) -> None:
        self._base, self._folder, self._tally = base, folder, tally
        self._shelf = shelf.Shelf(base, folder, form)
        for word, status, level, count in json.loads(self._one("SELECT tally FROM run")):
            tally.counts[word, Status(status), Level(level)] = count
        self._stored: int = self._one("SELECT reports FROM run")
        self._entered: list[Record] = []
        self._resumed = self._any("TRUE")
        self._began = self._published = time.monotonic()

    def is_done(self, key: bytes) -> bool:
        """Whether this input has a report that another attempt would not improve."""
        return self._any("place = ? AND state = ? AND failure IS NULL", *split_key(key))

    def remaining(self, files: Iterable[File]) -> Iterator[File]:
        """The files that are not done, and not among the results themselves."""
        names = (DATABASE, shelf.PART, shelf.PARTIAL, shelf.REPLACED)
        own = tuple(os.fsencode(self._folder.resolve() / name) for name in names)
        files = (file for file in files if not file.key.startswith(own))
        if not self._resumed:
            return files
        return self._not_done(self._into_folders(files) if self._any(_WAS_UNSEEN) else files)

    def _not_done(self, files: Iterable[File]) -> Iterator[File]:
        """Those that failed come last, so that they hold up no run that is often stopped."""
        self._base.execute("CREATE TEMP TABLE later (file)")
        for file in files:
            place, state = split_key(file.key)
            if (earlier := self._mark(place)) is None:
                yield file
            elif is_unseen(state) and not is_unseen(earlier.state):
                continue  # A file that is gone keeps its reports.
            elif state != earlier.state:
                yield file
            elif earlier.failure:
                self._base.execute("INSERT INTO later VALUES (?)", (pickle.dumps(file),))
        self._base.commit()
        with closing(self._base.execute("SELECT file FROM later ORDER BY rowid")) as rows:
            yield from (pickle.loads(file) for (file,) in rows)

    def _into_folders(self, files: Iterable[File]) -> Iterator[File]:
        """Withdraw the report on each missing, empty or closed folder that now gives files."""
        places, last = Places(), None
        for file in files:
            if (folder := file.name.rstrip("/").rpartition("/")[0]) != last:
                last = folder
                for place in map(os.fsencode, places.of_folders(folder)):
                    if self._any(was_unseen := f"place = ? AND {_WAS_UNSEEN}", place):
                        with self._base:
                            self._withdraw(was_unseen, place)
                            self._flush()
            yield file

    def add(self, ready: Iterable[Done]) -> list[Done]:
        """Store and count what has not been reported before, and return that."""
        with self._base:
            new = [done for done in ready if self._enter(done)]
            self._flush()
        pause = min(max((self._published - self._began) / 2, _LEAST_SECONDS), _MOST_SECONDS)
        if time.monotonic() - self._published > pause:
            self.publish()
        return new

    def publish(self) -> None:
        """Bring the folder's files up to date."""
        self._shelf.publish()
        self._published = time.monotonic()

    def _enter(self, done: Done) -> bool:
        """Mark an input as done, and say whether that is news."""
        place, state = split_key(done.key)
        failure, kinds = None, ""
        for record in done.records:
            kinds += " ".join((record.status, record.level, record.word)) + "\n"
            if record.passing and not failure:
                failure = sha256(ascii([r.line for r in done.records]).encode()).hexdigest()
        gone = failure and is_unseen(state)
        if done.parts or (done.ends_file and self._resumed and not gone):
            self._withdraw(_WITHIN, *parts_from(place, done.parts))
            if self._any(f"{_WITHIN} AND failure IS NOT NULL", *parts_from(place, 0)):
                failure = _IN_A_PART
        insert = "INSERT OR IGNORE INTO done VALUES (?, ?, ?, ?, ?)"
        row = (place, state, failure, self._stored + len(self._entered), kinds)
        if not self._base.execute(insert, row).rowcount:
            earlier = self._mark(place)
            if earlier and not _Mark(state, failure, kinds).improves_on(earlier):
                return False
            self._withdraw("place = ?", place)
            self._base.execute(insert, row)
        self._entered += done.records
        return True

    def _withdraw(self, condition: str, *values: bytes) -> None:
        query = f"SELECT first, kinds FROM done WHERE {condition}"
        for first, kinds in self._base.execute(query, values):
            if first >= self._stored:
                self._flush()
            counted = _counted(kinds)
            self._shelf.withdraw(range(first, first + len(counted)))
            for kind in counted:
                self._tally.remove(*kind)
        self._base.execute(f"DELETE FROM done WHERE {condition}", values)

    def _flush(self) -> None:
        """Shelve and count the reports that were entered, which is quicker for many at once."""
        records, self._entered = self._entered, []
        self._shelf.add(self._stored, [record.line for record in records])
        self._stored += len(records)
        self._tally.add_all(records)
        counts = json.dumps([(*kind, count) for kind, count in self._tally.counts.items()])
        self._base.execute("UPDATE run SET tally = ?, reports = ?", (counts, self._stored))

    def _mark(self, place: bytes) -> _Mark | None:
        query = "SELECT state, failure, kinds FROM done WHERE place = ?"
        return next(map(_Mark._make, self._base.execute(query, (place,)).fetchall()), None)

    def _any(self, condition: str, *values: bytes) -> bool:
        return bool(self._one(f"SELECT EXISTS (SELECT 1 FROM done WHERE {condition})", *values))

    def _one(self, query: str, *values: bytes) -> Any:
        return self._base.execute(query, values).fetchall()[0][0]


def _counted(kinds: str) -> list[tuple[str, Status, Level]]:
    lines = (line.split(" ", 2) for line in kinds.splitlines())
    return [(word, Status(status), Level(level)) for status, level, word in lines]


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
                # Only what a listing that was cut short had put aside.
                base.rollback()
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
        (folder / DATABASE).touch(shelf.PRIVATE)
    except OSError as error:
        raise VedetteError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _agree(base: sqlite3.Connection, folder: Path, settings: Mapping[str, str]) -> None:
    """Results that cannot be compared never share a folder."""
    stored = base.execute("SELECT version, settings FROM run").fetchall()
    if stored and stored[0][0] != FORMAT_VERSION:
        raise VedetteError(f"{folder} was written by a later Vedette; upgrade to resume it.")
    # A report that was withdrawn has still used up its number.
    begun = "SELECT 1 FROM run WHERE reports OR EXISTS (SELECT 1 FROM done)"
    if not base.execute(begun).fetchall():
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
