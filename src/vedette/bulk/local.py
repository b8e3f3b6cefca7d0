"""Runs a job on this machine: one input in this process, and more in a pool."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain, islice

from vedette.bulk.job import Source
from vedette.bulk.listing import File
from vedette.bulk.parts import Done, IsDone, Parts
from vedette.bulk.pool import Failure, Pool
from vedette.bulk.records import Record, Recorder

Results = Generator[list[Done], None, None]
"""What is done, in input order, in lists of what is ready together. A list may be empty."""


def scan_here(
    recorder: Recorder, files: Iterable[File], is_done: IsDone | None, *, workers: int, fresh: bool
) -> Results:
    """Every input of every file. With `fresh`, workers are not forked."""
    parts = Parts(recorder.job, files, is_done)
    rest = iter(parts)
    # What a resumed run has left may well be the one input that crashed before.
    first = [] if recorder.job.always_isolated or is_done else list(islice(rest, 2))
    if len(first) == 1:
        yield parts.settle([recorder(first[0])])
        return
    pool = Pool(recorder, workers=workers, seconds=recorder.job.seconds, fresh=fresh)
    with closing(pool):
        yield from scan_in(pool, recorder, parts, chain(first, rest))


def scan_in(
    pool: Pool[Source, list[Record]], recorder: Recorder, parts: Parts, inputs: Iterable[Source]
) -> Results:
    """The `inputs` that `parts` gives, through a pool that stays open."""
    for ready in pool.map(inputs):
        yield parts.settle(
            recorder.unreadable(r.name, r.cause) if isinstance(r, Failure) else r for r in ready
        )
    yield parts.settle([])


def leave_cores_to_workers() -> None:
    """The workers fill the cores already, so the libraries in them should start no threads."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
