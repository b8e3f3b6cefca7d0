"""The files of a run, listed before it starts and kept on disk."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Self

from vedette.bulk.job import Source

_AT_ONCE = 1000


class Listing:
    """Gives progress an end, and keeps a run from scanning what it writes itself."""

    def __init__(self, files: Iterable[Source]) -> None:
        rest = iter(files)
        self._first = list(islice(rest, _AT_ONCE))
        self._total = len(self._first)
        self._spool: IO[bytes] | None = None
        while more := list(islice(rest, _AT_ONCE)):
            if self._spool is None:
                from tempfile import TemporaryFile

                self._spool = TemporaryFile()  # noqa: SIM115 - closed on exit
            pickle.dump([tuple(file) for file in more], self._spool)
            self._total += len(more)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._spool:
            self._spool.close()

    def __len__(self) -> int:
        return self._total

    def __iter__(self) -> Iterator[Source]:
        yield from self._first
        if self._spool:
            self._spool.seek(0)
            for _ in range(_AT_ONCE, self._total, _AT_ONCE):
                yield from map(Source._make, pickle.load(self._spool))
