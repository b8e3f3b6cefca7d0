"""Inputs in S3-compatible storage. Each is scanned from a private, short-lived copy."""

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from errno import ENOSPC
from functools import cached_property
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Self

from pyarrow import fs

from vedette.bulk.listing import STORED, File, key_of
from vedette.bulk.local import Results
from vedette.core.errors import InputError, VedetteError
from vedette.core.inputs import cannot_read

_AT_ONCE = 8
_CHUNK_BYTES = 8 << 20
_OUTAGES = ("NETWORK_CONNECTION", "SLOW_DOWN", "SERVICE_UNAVAILABLE", "REQUEST_TIMEOUT")
"""What Arrow's messages call the errors that are no object's fault."""


@dataclass(frozen=True)
class Store:
    """A server and the keys to it. Without keys, AWS's other sources of credentials apply."""

    endpoint: str | None
    region: str | None
    keys: dict[str, str] = field(repr=False)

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
        return cls(endpoint, get("AWS_REGION") or get("AWS_DEFAULT_REGION"), keys)

    @cached_property
    def _system(self) -> fs.S3FileSystem:
        if self.keys or self.endpoint:
            # Otherwise the client asks the cloud's metadata address for a region and a role.
            os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        return fs.S3FileSystem(endpoint_override=self.endpoint, region=self.region, **self.keys)

    def walk(self, url: str, belongs_to_folder: Callable[[str], bool]) -> Iterator[File]:
        """The object that `s3://bucket/key` names, or all below it, in a folder's order."""
        path = url.removeprefix(STORED).rstrip("/")
        if not path:
            raise VedetteError("Name a bucket, as in s3://bucket/folder.")
        try:
            found = self._system.get_file_info(path)
            if found.type == fs.FileType.NotFound:
                yield _refused(url, cannot_read(FileNotFoundError()))
            elif found.is_file:
                yield _object(found)
            else:
                below = self._below(path, belongs_to_folder)
                empty = InputError("input.empty", "The folder holds no files.")
                yield next(below, _refused(url, empty))
                yield from below
        except (OSError, ValueError) as error:
            raise VedetteError(f"Cannot list {url}. {error}") from error

    def _below(self, folder: str, belongs: Callable[[str], bool]) -> Iterator[File]:
        entries = sorted(self._system.get_file_info(fs.FileSelector(folder)), key=lambda e: e.path)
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

    def scan(self, files: Iterable[File], scan: Callable[[Iterable[File]], Results]) -> Results:
        """What `scan` gives for these files, with a copy in place of each stored one."""
        self._system  # noqa: B018 - made once, before the threads that share it
        with TemporaryDirectory(prefix="vedette-") as top, ThreadPoolExecutor(_AT_ONCE) as threads:

            def copies() -> Iterator[File]:
                ahead: deque[Future[File]] = deque()
                for number, file in enumerate(files):
                    ahead.append(threads.submit(self._fetch, file, Path(top, str(number))))
                    if len(ahead) == _AT_ONCE:
                        yield ahead.popleft().result()
                yield from (copy.result() for copy in ahead)

            ended = 0
            with closing(scan(copies())) as results:
                for ready in results:
                    for _ in (done for done in ready if done.ends_file):
                        shutil.rmtree(Path(top, str(ended)), ignore_errors=True)
                        ended += 1
                    yield ready

    def _fetch(self, file: File, folder: Path) -> File:
        if not file.path.startswith(STORED):
            return file
        folder.mkdir()
        try:
            for path in file.members or [file.path.removeprefix(STORED)]:
                # Only a key's last part is used, so no key can lead out of the folder.
                copy = folder / PurePosixPath(path).name
                with self._system.open_input_file(path) as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target, _CHUNK_BYTES)
        except FileNotFoundError as error:
            return file._replace(problem=cannot_read(error))
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) == ENOSPC or any(w in str(error) for w in _OUTAGES):
                raise VedetteError(f"Cannot fetch {file.name}. {error}") from error
            problem = InputError("input.cannot_open", f"It cannot be fetched: {error}")
            return file._replace(problem=problem)
        return file._replace(path=str(folder if file.members else copy))


def _object(found: fs.FileInfo) -> File:
    url = STORED + found.path
    return File(url, url, None, found.size, key_of(url, f"{found.size} {found.mtime_ns}"))


def _refused(url: str, problem: InputError) -> File:
    return File(url, "", problem, 0, key_of(url, problem.code))
