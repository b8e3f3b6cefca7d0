"""Runs a job on this machine: one input in this process, and more on every core."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from vedette.bulk.job import Source
from vedette.bulk.pool import Failure, Pool
from vedette.bulk.records import Record, Recorder, parts_of

Done = tuple[int, list[Record]]
"""The number of a file, from 1, and the records of one of its parts."""


def scan_files(
    recorder: Recorder, files: Iterable[Source], workers: int
) -> Generator[list[Done], None, None]:
    """Every part of every file, in order, in lists of those that are ready together."""
    job = recorder.job
    numbers: deque[int] = deque()

    def parts() -> Iterator[Source]:
        for number, file in enumerate(files, start=1):
            for part in parts_of(job, file):
                numbers.append(number)
                yield part

    rest = parts()
    first = [] if job.always_isolated else list(islice(rest, 2))
    if len(first) == 1:
        yield [(numbers[0], recorder(first[0]))]
        return
    with closing(Pool(recorder, workers=workers, seconds=job.seconds)) as pool:
        for ready in pool.map(chain(first, rest)):
            settled = (
                recorder.unreadable(r.name, r.cause) if isinstance(r, Failure) else r for r in ready
            )
            yield [(numbers.popleft(), records) for records in settled]


def leave_cores_to_workers() -> None:
    """The workers fill the cores already, so the libraries in them should start no threads."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
