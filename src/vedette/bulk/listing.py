"""The files of a run, listed before it starts and kept on disk."""

import os
import pickle
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import IO, BinaryIO, NamedTuple, Self

from vedette.bulk.keys import UNSEEN, key_of, stream_key
from vedette.core.errors import InputError
from vedette.core.inputs import Input, walk

STORED = "s3://"

_AT_ONCE = 1000


class File(NamedTuple):
    """A file, a stored object, or a folder that is one input."""

    name: str
    path: str
    content: bytes | InputError | None = None
    """A stored object that was fetched into memory, or why there is nothing to read."""
    size: int = 0
    key: bytes = b""
    """See `keys`. Empty if nobody needs it."""
    members: tuple[str, ...] = ()
    """The objects that make up a stored folder."""
    opener: Callable[[], BinaryIO] | None = None
    """Streams a stored object."""


def list_files(
    paths: Iterable[str], belongs_to_folder: Callable[[str], bool], *, keyed: bool
) -> Iterator[File]:
    """Every file that the user's paths stand for, in order. Sizes come only with keys."""
    places = Places()
    for path in paths:
        if path.startswith(STORED):
            from vedette.bulk.objects import Store

            yield from Store.from_environment().walk(path, belongs_to_folder)
            continue
        for found in walk([path], belongs_to_folder):
            if isinstance(found, Input):
                assert isinstance(found.content, InputError)
                yield refused(found.name, found.content, places.of(found.name))
            elif not keyed:
                yield File(found, found)
            else:
                size, state = _state(found, belongs_to_folder)
                key = key_of(places.of(found), state) if state else stream_key()
                yield File(found, found, None, size, key)


def refused(name: str, problem: InputError, place: str) -> File:
    """What stands for a path at which there is nothing to read."""
    return File(name, "", problem, 0, key_of(place, UNSEEN + problem.code))


def as_stream(file: File) -> File:
    """A live source, whatever its path looks like."""
    return file._replace(key=stream_key())


class Places:
    """Gives each path one spelling. Links to folders are followed."""

    def __init__(self) -> None:
        self._real_folder = lru_cache(maxsize=64)(os.path.realpath)

    def of(self, path: str) -> str:
        """Where a file or folder lies."""
        if path.startswith(STORED):
            return path.rstrip("/")
        folder, separator, name = path.rstrip(os.sep).rpartition(os.sep)
        return f"{self._real_folder(folder + separator)}{os.sep}{name}"

    def of_folders(self, folder: str) -> Iterator[str]:
        """Where a folder lies, and each that its path leads through."""
        while folder.strip("/"):
            yield self.of(folder)
            folder = folder.rpartition("/")[0]


def _state(path: str, belongs: Callable[[str], bool]) -> tuple[int, str]:
    """The size, and what changes when the content does. A stream has no such thing."""
    try:
        found = None if path == "-" else os.stat(path)  # noqa: PTH116 - a Path costs more than this
        if found and stat.S_ISREG(found.st_mode):
            return found.st_size, f"{found.st_size} {found.st_mtime_ns}"
        if found and stat.S_ISDIR(found.st_mode):
            with os.scandir(path) as entries:
                members = [e.stat() for e in entries if belongs(e.name) and e.is_file()]
            size = sum(member.st_size for member in members)
            return size, f"{size} {sum(member.st_mtime_ns for member in members)}"
    except OSError as error:
        return 0, f"{UNSEEN}{error.errno}"
    return 0, ""


class Listing:
    """Gives progress an end, and keeps a run from scanning what it writes itself."""

    def __init__(self, files: Iterable[File]) -> None:
        rest = iter(files)
        self._first = list(islice(rest, _AT_ONCE))
        self._total = len(self._first)
        self._spool: IO[bytes] | None = None
        while more := [tuple(file) for file in islice(rest, _AT_ONCE)]:
            if self._spool is None:
                from tempfile import TemporaryFile

                self._spool = TemporaryFile()  # noqa: SIM115 - closed on exit
            pickle.dump(more, self._spool)
            self._total += len(more)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._spool:
            self._spool.close()

    def __len__(self) -> int:
        return self._total

    def __iter__(self) -> Iterator[File]:
        yield from self._first
        if self._spool:
            self._spool.seek(0)
            for _ in range(_AT_ONCE, self._total, _AT_ONCE):
                yield from map(File._make, pickle.load(self._spool))
