"""From files to the inputs that they hold, and from those back to finished files."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from vedette.bulk.job import Job, Source
from vedette.bulk.keys import is_unseen, part_key, split_key
from vedette.bulk.listing import File
from vedette.bulk.records import Record, cause_of
from vedette.core.errors import InputError

IsDone = Callable[[bytes], bool]


class Done(NamedTuple):
    """The records of one input or, without any, the end of a file that had so many `parts`."""

    key: bytes
    records: list[Record]
    ends_file: bool
    parts: int = 0


class Parts:
    """Hands out inputs, and takes their records back in the same order."""

    def __init__(self, job: Job[Any], files: Iterable[File], is_done: IsDone | None = None) -> None:
        self._job, self._files, self._is_done = job, files, is_done
        self._open: deque[tuple[bytes, bool, int | None]] = deque()
        """Each key, whether it ends a file and, where no result is due, the number of parts."""

    def __iter__(self) -> Iterator[Source]:
        for file in self._files:
            whole, count = Source(file.name, file.path, file.content, file.opener), 0
            # The report that a file is missing must not take the place of its first part's.
            unseen = is_unseen(split_key(file.key)[1])
            for count, part in enumerate([whole] if unseen else _split(self._job, whole), start=1):
                if part is whole:
                    self._open.append((file.key, True, None))
                    yield whole
                    break
                key = file.key and part_key(file.key, count - 1, _state(file, part))
                if not (self._is_done and self._is_done(key)):
                    self._open.append((key, False, None))
                    yield part
            else:
                self._open.append((file.key, True, count))

    def settle(self, results: Iterable[list[Record]]) -> list[Done]:
        """Pair the next results with their inputs, and add the files that have ended."""
        done: list[Done] = []
        self._end_files(done)
        for records in results:
            key, ends_file, _ = self._open.popleft()
            done.append(Done(key, records, ends_file))
            self._end_files(done)
        return done

    def _end_files(self, done: list[Done]) -> None:
        while self._open and (count := self._open[0][2]) is not None:
            done.append(Done(self._open.popleft()[0], [], True, count))


def _split(job: Job[Any], file: Source) -> Iterator[Source]:
    if file.content is not None:
        yield file
        return
    try:
        for part in job.split(file):
            yield part if isinstance(part, Source) else Source(part.name, "", part.content)
    except (InputError, OSError) as error:
        yield Source(file.name, "", cause_of(error))


def _state(file: File, part: Source) -> bytes:
    """By name and content, so that a mailbox which has grown gives only its new messages."""
    if part.content is None:
        return split_key(file.key)[1]
    content = part.content if isinstance(part.content, bytes) else part.content.code.encode()
    digest = sha256(ascii(part.name.removeprefix(file.name)).encode())
    digest.update(content)
    return digest.hexdigest()[:24].encode()
