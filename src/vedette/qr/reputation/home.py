"""Where the user's feeds, lists and cache lie, and how files there are changed safely."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vedette.core.errors import VedetteError
from vedette.core.folders import Folders, user_folders

_LOCK_SECONDS = 60


class StoreError(VedetteError):
    """A feed or list cannot be read, stored or brought up to date."""


class Home(NamedTuple):
    """The places of all that is stored. None need exist."""

    lists: Path
    cache: Path
    cache_key: Path
    """Apart from the cache, so that a copy of that folder cannot be searched for a known file."""


def home() -> Home:
    """Inside `VEDETTE_HOME` if that is set, else in the platform's user folders."""
    return _home(user_folders())


@cache
def _home(folders: Folders) -> Home:
    data, caches = folders
    return Home(data / "qr" / "lists", caches / "qr-verdicts.sqlite", data / "qr" / "cache.key")


def unreadable_lists(error: OSError) -> StoreError:
    """Why the user's feeds and lists cannot be told from none at all."""
    return StoreError(f"Cannot read the feeds and lists in {home().lists}: {error.strerror}.")


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Make `folder`, and be its only writer. Readers need no lock."""
    import sqlite3

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite's lock works on every platform, and ends with its process.
        with closing(sqlite3.connect(folder / ".lock", timeout=_LOCK_SECONDS)) as lock:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            yield
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreError(f"Cannot write in {folder}: {cause}.") from error


def replace_file(path: Path, parts: Iterable[bytes | memoryview], mode: int = 0o666) -> None:
    """Inside `changing`: whenever the process dies, `path` is either the old file or the new."""
    # One name for all, so that what a killed writer left behind does not pile up.
    draft = path.with_name(".draft")
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
