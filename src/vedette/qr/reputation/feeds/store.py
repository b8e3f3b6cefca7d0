"""Adds, renews and removes the user's feeds."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import urlsplit

from vedette.core.inputs import StrPath, cannot_read, open_source
from vedette.qr.reputation.feeds.formats import Count, read_entries
from vedette.qr.reputation.feeds.table import SUFFIX, Packed, Table, pack
from vedette.qr.reputation.home import StoreError, changing, home, replace_file, unreadable_lists

_MAX_NAME = 60
_MOST_SHRINKING = 10
_NAME = re.compile(rf"[a-z0-9][a-z0-9._-]{{0,{_MAX_NAME + 3}}}")


@dataclass(frozen=True)
class Imported:
    """The outcome of an import."""

    name: str
    entries: int
    count: Count


def is_download(source: str) -> bool:
    """Whether a feed's source is a web address."""
    return source.lower().startswith(("https://", "http://"))


def shown_source(source: str) -> str:
    """A path, or only the host of a web address, since the rest often holds a key."""
    with suppress(ValueError):
        return urlsplit(source).hostname or "" if is_download(source) else source
    return "(not a valid address)"


def feed_names() -> list[str]:
    """The names of the stored feeds."""
    try:
        with os.scandir(home().lists) as entries:
            names = [entry.name for entry in entries if entry.name[0] != "."]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise unreadable_lists(error) from error
    return sorted(name.removesuffix(SUFFIX) for name in names if name.endswith(SUFFIX))


def open_feed(name: str) -> Table:
    """A stored feed."""
    return Table(_existing(name))


def import_feed(source: StrPath, name: str | None = None) -> Imported:
    """Store a file, a web address or standard input (`-`), in place of any feed called `name`.

    Without a name, only an earlier import of the same source is replaced.
    """
    source = str(source)
    if source != "-" and not is_download(source):
        source = str(Path(source).absolute())
    path = _path(name) if name is not None else None
    packed, count, _ = _read(source)
    with changing(home().lists):
        return _store(path or _path(_free_name(source)), source, packed, count)


def can_update(name: str) -> bool:
    """Whether a feed came from the web, or from a file that is still there."""
    source = open_feed(name).heading.source
    return is_download(source) or (source != "-" and Path(source).is_file())


def update_feed(name: str) -> Imported:
    """Read a feed's source again. Whatever goes wrong, the old list stays."""
    old = open_feed(name).heading
    if old.source == "-":
        raise StoreError("It came from standard input; import it again.")
    packed, count, surely_whole = _read(old.source)
    if packed.entries * _MOST_SHRINKING < old.entries:
        # An error message can name a link, and a source can be caught half written.
        raise StoreError(
            f"The list has shrunk from {old.entries:,} entries to {packed.entries:,}, so it may "
            "be cut off. To take it anyway, import it again."
        )
    if not surely_whole and packed.entries < old.entries:
        # Such a server ends a list and loses a connection in the same way.
        again, _, _ = _read(old.source)
        if again.hashes != packed.hashes or packed.entries < old.entries / 2:
            raise StoreError(
                "The list has shrunk, and its server does not say how long it is, so it may be "
                "cut off. To take it anyway, import it again."
            )
    with changing(home().lists):
        return _store(_existing(name), old.source, packed, count)


def remove_feed(name: str) -> None:
    """Delete a feed, damaged or not."""
    with changing(home().lists):
        _existing(name).unlink()


def _read(source: str) -> tuple[Packed, Count, bool]:
    count, whole = Count(), True
    try:
        if Path(source).is_absolute() and Path(source).is_file():
            with open_source(source) as file:
                return pack(read_entries(file, count)), count, whole
        with TemporaryFile() as copy:
            if is_download(source):
                from vedette.qr.reputation.feeds.download import download

                whole = download(source, copy)
            else:
                with open_source(source) as stream:
                    shutil.copyfileobj(stream, copy)
            copy.seek(0)
            return pack(read_entries(copy, count)), count, whole
    except OSError as error:
        raise StoreError(cannot_read(error).message) from error


def _store(path: Path, source: str, packed: Packed, count: Count) -> Imported:
    replace_file(path, packed.file(source, datetime.now(UTC).isoformat(timespec="seconds")))
    return Imported(path.name.removesuffix(SUFFIX), packed.entries, count)


def _path(name: str) -> Path:
    if not _NAME.fullmatch(name.lower()):
        raise StoreError(f"A feed's name is up to {_MAX_NAME} letters, digits, dots and dashes.")
    return home().lists / f"{name.lower()}{SUFFIX}"


def _existing(name: str) -> Path:
    path = _path(name)
    if not path.exists():
        raise StoreError(f"There is no feed called {name}; see: vedette qr feeds list")
    return path


def _free_name(source: str) -> str:
    taken = feed_names()
    for name in taken:
        with suppress(StoreError):
            if source != "-" and open_feed(name).heading.source == source:
                return name
    given = shown_source(source) if is_download(source) else Path(source).name.partition(".")[0]
    stem = re.sub(r"[^a-z0-9._]+", "-", given.lower()).strip("-._")[:_MAX_NAME] or "list"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    # A damaged feed cannot say where it came from, and importing it again should mend it.
    return next(name for name in names if name not in taken or _is_damaged(name))


def _is_damaged(name: str) -> bool:
    try:
        open_feed(name)
    except StoreError:
        return True
    return False
