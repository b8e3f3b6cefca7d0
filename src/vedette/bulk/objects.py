"""Inputs in S3-compatible storage, scanned from a private, short-lived copy or from memory."""

import io
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from errno import EINVAL, ENOSPC
from functools import cache, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, Self

from pyarrow import fs

from vedette.bulk.keys import key_of
from vedette.bulk.listing import STORED, File, refused
from vedette.bulk.local import Results
from vedette.core.errors import InputError, VedetteError
from vedette.core.inputs import cannot_read

_AT_ONCE = 8
_CHUNK_BYTES = 8 << 20
_MOST_HELD_BYTES = 1 << 20
_OUTAGES = ("NETWORK_CONNECTION", "SLOW_DOWN", "SERVICE_UNAVAILABLE", "REQUEST_TIMEOUT")
"""What Arrow's messages call the errors that are no object's fault."""


@dataclass(frozen=True)
class Store:
    """A server and the keys to it. Without keys, AWS's other sources of credentials apply."""

    endpoint: str | None
    region: str | None
    keys: tuple[tuple[str, str], ...] = field(repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        """As AWS's own variables describe it."""
        get = os.environ.get
        names = {
            "access_key": "AWS_ACCESS_KEY_ID",
            "secret_key": "AWS_SECRET_ACCESS_KEY",
            "session_token": "AWS_SESSION_TOKEN",
        }
        keys = {option: value for option, name in names.items() if (value := get(name))}
        if keys and not {"access_key", "secret_key"} <= keys.keys():
            raise VedetteError("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
        endpoint = get("AWS_ENDPOINT_URL_S3") or get("AWS_ENDPOINT_URL")
        return cls(endpoint, get("AWS_REGION") or get("AWS_DEFAULT_REGION"), tuple(keys.items()))

    def walk(self, url: str, belongs_to_folder: Callable[[str], bool]) -> Iterator[File]:
        """The object that `s3://bucket/key` names, or all below it, in a folder's order."""
        path = url.removeprefix(STORED).rstrip("/")
        if not path:
            raise VedetteError("Name a bucket, as in s3://bucket/folder.")
        try:
            found = _system(self).get_file_info(path)
            if found.type == fs.FileType.NotFound:
                yield refused(url, cannot_read(FileNotFoundError()), STORED + path)
            elif found.is_file:
                yield _object(found)
            else:
                below = self._below(path, belongs_to_folder)
                empty = InputError("input.empty", "The folder holds no files.")
                yield next(below, refused(url, empty, STORED + path))
                yield from below
        except (OSError, ValueError) as error:
            raise VedetteError(f"Cannot list {url}. {error}") from error

    def _below(self, folder: str, belongs: Callable[[str], bool]) -> Iterator[File]:
        entries = sorted(_system(self).get_file_info(fs.FileSelector(folder)), key=lambda e: e.path)
        members = [entry for entry in entries if entry.is_file and belongs(entry.base_name)]
        for entry in entries:
            if not entry.is_file:
                yield from self._below(entry.path, belongs)
            elif not belongs(entry.base_name):
                yield _object(entry)
            elif entry is members[0]:
                url, size = STORED + folder, sum(member.size for member in members)
                key = key_of(url, f"{size} {sum(member.mtime_ns for member in members)}")
                yield File(url, url, None, size, key, tuple(member.path for member in members))

    def scan(
        self, files: Iterable[File], scan: Callable[[Iterable[File]], Results], *, off_disk: bool
    ) -> Results:
        """What `scan` gives for these files, with a copy in place of each stored one.

        With `off_disk`, a small object is held in memory instead, and a large one is streamed.
        """
        _system(self)  # Made once, before the threads that share it.
        if off_disk:
            with ThreadPoolExecutor(_AT_ONCE) as threads:
                yield from scan(_ahead(threads.submit(self._hold, file) for file in files))
            return
        with TemporaryDirectory(prefix="vedette-") as top, ThreadPoolExecutor(_AT_ONCE) as threads:
            copies = (
                threads.submit(self._copy, file, Path(top, str(number)))
                for number, file in enumerate(files)
            )
            ended = 0
            with closing(scan(_ahead(copies))) as results:
                for ready in results:
                    for _ in (done for done in ready if done.ends_file):
                        shutil.rmtree(Path(top, str(ended)), ignore_errors=True)
                        ended += 1
                    yield ready

    def _open(self, url: str) -> BinaryIO:
        return io.BufferedReader(_Stream(self, url), _CHUNK_BYTES)

    def _hold(self, file: File) -> File:
        if not file.path.startswith(STORED):
            return file
        try:
            if file.size <= _MOST_HELD_BYTES:
                with _Stream(self, file.path) as stream:
                    # It may have grown since it was listed.
                    if stream.size <= _MOST_HELD_BYTES:
                        return file._replace(content=stream.read(stream.size))
        except InputError as error:
            return file._replace(content=error)
        return file._replace(opener=partial(self._open, file.path))

    def _copy(self, file: File, folder: Path) -> File:
        if not file.path.startswith(STORED):
            return file
        folder.mkdir()
        try:
            for path in file.members or [file.path.removeprefix(STORED)]:
                # Only a key's last part is used, so no key can lead out of the folder.
                copy = folder / PurePosixPath(path).name
                with (
                    _fetching(file.name),
                    _system(self).open_input_file(path) as source,
                    copy.open("wb") as target,
                ):
                    shutil.copyfileobj(source, target, _CHUNK_BYTES)
        except InputError as error:
            return file._replace(content=error)
        return file._replace(path=str(folder if file.members else copy))


class _Stream(io.RawIOBase):
    """An object, of which each read is one request.

    A failed one raises no `OSError`, which a parser would take for damage in the file.
    """

    def __init__(self, store: Store, url: str) -> None:
        self._url = url
        with _fetching(url):
            self._file = _system(store).open_input_file(url.removeprefix(STORED))
        self.size: int = self._file.size()
        self._at = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (at := (0, self._at, self.size)[whence] + offset) < 0:
            raise OSError(EINVAL, os.strerror(EINVAL))
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self.size:
            return 0
        with _fetching(self._url):
            self._file.seek(self._at)
            count: int = self._file.readinto(buffer)
        self._at += count
        return count


@cache
def _system(store: Store) -> fs.S3FileSystem:
    """One client for each process."""
    if store.keys or store.endpoint:
        # Otherwise the client asks the cloud's metadata address for a region and a role.
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    keys = dict(store.keys)
    return fs.S3FileSystem(endpoint_override=store.endpoint, region=store.region, **keys)


@contextmanager
def _fetching(url: str) -> Iterator[None]:
    """An outage or a full disk ends the run. Any other fault is the object's own."""
    try:
        yield
    except FileNotFoundError as error:
        raise cannot_read(error) from error
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == ENOSPC or any(w in str(error) for w in _OUTAGES):
            raise VedetteError(f"Cannot fetch {url}. {error}") from error
        raise InputError("input.cannot_open", f"It cannot be fetched: {error}") from error


def _ahead(fetches: Iterable[Future[File]]) -> Iterator[File]:
    """Each result in order, while the next few are under way."""
    begun: deque[Future[File]] = deque()
    for fetch in fetches:
        begun.append(fetch)
        if len(begun) == _AT_ONCE:
            yield begun.popleft().result()
    yield from (fetch.result() for fetch in begun)


def _object(found: fs.FileInfo) -> File:
    url = STORED + found.path
    return File(url, url, None, found.size, key_of(url, f"{found.size} {found.mtime_ns}"))
