"""The files of a run, listed before it starts and kept on disk."""

import os
import pickle
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import IO, BinaryIO, NamedTuple, Self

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
    """Where it lies and, after a null, which state of it this is. Empty if nobody needs that."""
    members: tuple[str, ...] = ()
    """The objects that make up a stored folder."""
    opener: Callable[[], BinaryIO] | None = None
    """Streams a stored object."""


def list_files(
    paths: Iterable[str], belongs_to_folder: Callable[[str], bool], *, keyed: bool
) -> Iterator[File]:
    """Every file that the user's paths stand for, in order. Sizes come only with keys."""
    real_folder = lru_cache(maxsize=64)(os.path.realpath)
    for path in paths:
        if path.startswith(STORED):
            from vedette.bulk.objects import Store

            yield from Store.from_environment().walk(path, belongs_to_folder)
            continue
        for found in walk([path], belongs_to_folder):
            if isinstance(found, Input):
                assert isinstance(found.content, InputError)
                file = File(found.name, "", found.content)
            else:
                file = File(found, found)
            yield _with_key(file, real_folder, belongs_to_folder) if keyed else file


def key_of(place: str, state: object) -> bytes:
    """Keys sort as the files do, which keeps a table of them quick to add to."""
    return os.fsencode(f"{place}\0{state}")


def as_stream(file: File) -> File:
    """A live source is a new input each time. Its address may hold a password, and is left out."""
    return file._replace(key=key_of("live", time.time_ns()))


def _with_key(
    file: File, real_folder: Callable[[str], str], belongs: Callable[[str], bool]
) -> File:
    folder, name = os.path.split(file.name.rstrip("/"))
    problem = file.content
    size, state = (
        (0, problem.code) if isinstance(problem, InputError) else _state(file.path, belongs)
    )
    key = key_of(f"{real_folder(folder)}{os.sep}{name}", state)
    return File(file.name, file.path, problem, size, key)


def _state(path: str, belongs: Callable[[str], bool]) -> tuple[int, object]:
    """The size, and what changes when the content does."""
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
        return 0, error.errno
    # A stream is new each time.
    return 0, time.time_ns()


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
