"""From files to the inputs that they hold, and from those back to finished files."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from vedette.bulk.job import Job, Source
from vedette.bulk.listing import File
from vedette.bulk.records import Record, cause_of
from vedette.core.errors import InputError

IsDone = Callable[[bytes], bool]


class Done(NamedTuple):
    """The records of one input or, without any, the end of a file."""

    key: bytes
    records: list[Record]
    ends_file: bool


class Parts:
    """Hands out inputs, and takes their records back in the same order."""

    def __init__(self, job: Job[Any], files: Iterable[File], is_done: IsDone | None = None) -> None:
        self._job, self._files, self._is_done = job, files, is_done
        self._open: deque[tuple[bytes, bool]] = deque()

    def __iter__(self) -> Iterator[Source]:
        for file in self._files:
            whole = Source(file.name, file.path, file.content, file.opener)
            for number, part in enumerate(_split(self._job, whole)):
                key = file.key
                if key and part is not whole:
                    key = _part_key(file, number, part)
                    if self._is_done and self._is_done(key):
                        continue
                self._open.append((key, False))
                yield part
            self._open.append((file.key, True))

    def settle(self, results: Iterable[list[Record]]) -> list[Done]:
        """Pair the next results with their inputs, and add the files that have ended."""
        done: list[Done] = []
        self._end_files(done)
        for records in results:
            done.append(Done(self._open.popleft()[0], records, False))
            self._end_files(done)
        return done

    def _end_files(self, done: list[Done]) -> None:
        while self._open and self._open[0][1]:
            done.append(Done(self._open.popleft()[0], [], True))


def _split(job: Job[Any], file: Source) -> Iterator[Source]:
    if file.content is not None:
        yield file
        return
    try:
        for part in job.split(file):
            yield part if isinstance(part, Source) else Source(part.name, "", part.content)
    except (InputError, OSError) as error:
        yield Source(file.name, "", cause_of(error))


def _part_key(file: File, number: int, part: Source) -> bytes:
    """By name and content, so that a mailbox which has grown gives only its new messages."""
    if part.content is None:
        return file.key + b"\0%d" % number
    content = part.content if isinstance(part.content, bytes) else part.content.code.encode()
    digest = sha256(ascii(part.name.removeprefix(file.name)).encode())
    digest.update(content)
    place = file.key[: file.key.rindex(0)]
    return place + b"\0\0%010d" % number + digest.digest()[:12]
