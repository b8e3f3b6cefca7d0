"""From the paths that a user names to the bytes of each input."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from vedette.core.errors import InputError

StrPath = str | os.PathLike[str]

_CHUNK_BYTES = 1 << 20
_NAMES_IN_MEMORY = 5000


@dataclass(frozen=True)
class Input:
    """One thing to report on: its content, or why that could not be had."""

    name: str
    content: bytes | InputError


def cannot_read(error: OSError) -> InputError:
    """The system's refusal, as a reason."""
    if isinstance(error, FileNotFoundError):
        return InputError("input.not_found", "There is no such file or folder.")
    return InputError("input.cannot_open", f"It cannot be opened: {error.strerror}.")


def too_large(max_bytes: int) -> InputError:
    """The refusal of a file, or a part of one, that is over the limit."""
    message = f"The file is larger than {max_bytes:,} bytes; raise --max-bytes to read it."
    return InputError("input.too_large", message)


def open_source(path: str) -> BufferedReader:
    """Open a file for reading; `-` is standard input, which stays open afterwards."""
    return open(0, "rb", closefd=False) if path == "-" else _open(path)


def is_pipe(path: str) -> bool:
    """Whether it is standard input or a named pipe, which may never end."""
    try:
        return path == "-" or Path(path).is_fifo()
    except OSError:
        return False


def _open(path: StrPath) -> BufferedReader:
    try:
        return open(path, "rb")  # noqa: PTH123 - a Path costs as much as a small file
    except ValueError as error:
        # No file has a name with a null in it.
        raise FileNotFoundError from error


def read_limited(stream: BinaryIO, max_bytes: int) -> bytes | InputError:
    """The rest of a stream, or a refusal as soon as it proves too long."""
    chunks, size = [], 0
    while size <= max_bytes and (chunk := stream.read(_CHUNK_BYTES)):
        chunks.append(chunk)
        size += len(chunk)
    if size > max_bytes:
        return too_large(max_bytes)
    return b"".join(chunks)


def read_file(path: StrPath, max_bytes: int) -> Input:
    """One file, whole."""
    try:
        with _open(path) as stream:
            return Input(os.fspath(path), read_limited(stream, max_bytes))
    except OSError as error:
        return Input(os.fspath(path), cannot_read(error))


def walk(
    paths: Iterable[StrPath], belongs_to_folder: Callable[[str], bool] | None = None
) -> Iterator[str | Input]:
    """Each named file and every file below each folder, in order; an `Input` for each failure.

    Files whose names `belongs_to_folder` accepts are given as one: their folder.
    """
    for path in (os.fspath(given) for given in paths):
        if path == "-" or not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a long name
            yield path
            continue
        empty = True
        for found in _below(path, frozenset(), belongs_to_folder):
            empty = False
            yield found
        if empty:
            yield Input(path, InputError("input.empty", "The folder holds no files."))


def _below(
    folder: str, ancestors: frozenset[Path], belongs: Callable[[str], bool] | None
) -> Iterator[str | Input]:
    real = Path(folder).resolve()
    if real in ancestors:
        return
    try:
        entries = _sorted_entries(folder)
    except OSError as error:
        yield Input(folder, cannot_read(error))
        return
    prefix, folder_given = os.path.join(folder, ""), False  # noqa: PTH118 - keeps the user's spelling
    for name, plain in entries:
        path = prefix + name
        try:
            mode = stat.S_IFREG if plain else Path(path).stat().st_mode
        except OSError as error:
            yield Input(path, cannot_read(error))
            continue
        if stat.S_ISDIR(mode):
            yield from _below(path, ancestors | {real}, belongs)
        elif not stat.S_ISREG(mode):
            # Opening a pipe or a device could wait for ever.
            yield Input(path, InputError("input.cannot_open", "It is not a regular file."))
        elif not (belongs and belongs(name)):
            yield path
        elif not folder_given:
            folder_given = True
            yield folder


def _sorted_entries(folder: str) -> Iterable[tuple[str, bool]]:
    """Each name in a folder, and whether it is a plain file. A long list is sorted on disk."""
    with os.scandir(folder) as listing:
        entries = ((entry.name, entry.is_file(follow_symlinks=False)) for entry in listing)
        first = list(islice(entries, _NAMES_IN_MEMORY))
        if len(first) < _NAMES_IN_MEMORY:
            return sorted(first)
        import sqlite3

        scratch = sqlite3.connect("")
        scratch.execute("CREATE TABLE entries (name, plain)")
        rows = ((os.fsencode(name), plain) for name, plain in chain(first, entries))
        scratch.executemany("INSERT INTO entries VALUES (?, ?)", rows)

    def in_order() -> Iterator[tuple[str, bool]]:
        with closing(scratch):
            for name, plain in scratch.execute("SELECT name, plain FROM entries ORDER BY name"):
                yield os.fsdecode(name), plain

    return in_order()
