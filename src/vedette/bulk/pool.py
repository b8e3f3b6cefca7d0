"""Worker processes in which a crash or a hang costs one input, not the batch."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from heapq import heappop, heappush
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from vedette.core.errors import VedetteError
from vedette.core.report import Reason

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

R = TypeVar("R")
T = TypeVar("T", bound="Named")

GRACE_SECONDS = 10
"""A worker that keeps to its time limit still has to finish a page and judge what it found."""

_MAX_AHEAD = 1000
"""How many inputs each worker may run ahead of a slow one."""
_TURN_SECONDS = 0.1
"""After this long a worker answers, and hands back the inputs that it has not begun."""
_TICK_SECONDS = 1
_MAX_CHUNK, _MAX_CHUNK_BYTES = 256, 1 << 20

# Forking saves each worker its imports, and is safe only on Linux and without threads.
_QUICK_START = "fork" if sys.platform == "linux" else "spawn"


class Named(Protocol):
    """Whatever a worker is handed."""

    @property
    def name(self) -> str:
        """What a failure is reported under."""


@dataclass(frozen=True)
class Failure:
    """An input that its worker did not survive."""

    name: str
    cause: Reason


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker(Generic[T, R]):
    """A process that runs `job` on one input at a time.

    A forked one closes its copies of `siblings`. Without that list it starts afresh instead, which
    is slower, but safe beside threads and open sockets.
    """

    def __init__(self, job: Callable[[T], R], siblings: "list[Connection] | None" = None) -> None:
        # A run over one small file starts no worker, and takes little longer than this import.
        import multiprocessing

        context: Any = multiprocessing.get_context("spawn" if siblings is None else _QUICK_START)
        self.connection: Connection
        self.connection, theirs = context.Pipe()
        ours = [] if siblings is None else [self.connection, *siblings]
        self._process = context.Process(target=_serve, args=(job, theirs, ours), daemon=True)
        self._process.start()
        theirs.close()
        self.index, self.name, self.deadline = 0, "", 0.0

    def start(self, index: int, item: T, seconds: float) -> None:
        """Hand over an input, which has `seconds` from now."""
        self.index, self.name, self.deadline = index, item.name, time.monotonic() + seconds
        try:
            self.connection.send(item)
        except OSError:
            # It died; `result` finds the closed pipe.
            self.kill()

    def result(self) -> R | Failure:
        """Wait for the answer. Raises the job's own `VedetteError`."""
        try:
            outcome: R | Failure | VedetteError = self.connection.recv()
        except (EOFError, OSError):
            message = "Reading it crashed a parser, or used up the memory."
            return Failure(self.name, Reason("input.crashed", message))
        if isinstance(outcome, VedetteError):
            raise outcome
        return outcome

    def overdue(self) -> Failure:
        """What becomes of an input whose time is up."""
        message = "Reading it took too long and was stopped; raise --max-seconds."
        return Failure(self.name, Reason("input.too_slow", message))

    def kill(self) -> None:
        """End the process. Any thread may call this."""
        self._process.kill()

    def stop(self) -> None:
        """End the process, and free what it held."""
        self.kill()
        self._process.join()
        self.connection.close()


def _serve(
    job: Callable[[Any], object], connection: "Connection", others: "list[Connection]"
) -> None:
    # With the parent's ends closed here, its death ends this loop.
    for other in others:
        other.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        while True:
            connection.send(_attempt(job, connection.recv()))
    except (EOFError, OSError):
        return


def end_with_parent() -> None:
    """For a thread of a worker, which would else go on with its work after the run was killed."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _attempt(job: Callable[[T], R], item: T) -> R | Failure | VedetteError:
    try:
        return job(item)
    except VedetteError as error:
        return error
    except Exception as error:  # noqa: BLE001 - whatever one input causes, the batch goes on
        message = f"Reading it failed unexpectedly ({type(error).__name__})."
        return Failure(item.name, Reason("input.crashed", message))


@dataclass(frozen=True)
class _Chunk(Generic[T]):
    """Consecutive inputs, which travel together because a message costs more than a small file."""

    items: list[T]

    @property
    def name(self) -> str:
        return self.items[0].name


def _work_through(job: Callable[[T], R], chunk: _Chunk[T]) -> tuple[list[R | Failure], float]:
    """The results for as much of a chunk as one turn allows, and the seconds that they took."""
    began = time.monotonic()
    results: list[R | Failure] = []
    for item in chunk.items:
        if isinstance(result := _attempt(job, item), VedetteError):
            raise result
        results.append(result)
        if isinstance(result, Failure) or time.monotonic() - began > _TURN_SECONDS:
            break
    return results, time.monotonic() - began


class Pool(Generic[T, R]):
    """Starts workers as they are needed, and replaces those that fail.

    Each input has `seconds`. With `fresh`, workers are not forked, which is safe beside threads.
    """

    def __init__(
        self, job: Callable[[T], R], *, workers: int, seconds: float, fresh: bool = False
    ) -> None:
        self._job, self._size, self._fresh = partial(_work_through, job), workers, fresh
        self._seconds = seconds + _TURN_SECONDS
        self._idle: list[Worker[_Chunk[T], tuple[list[R | Failure], float]]] = []
        self._busy: dict[Worker[_Chunk[T], tuple[list[R | Failure], float]], list[T]] = {}
        self._returned: list[tuple[int, list[T]]] = []
        """A heap of inputs that were handed out and not done, by the first one's index."""
        self._chunk_size = 1

    def map(self, inputs: Iterable[T]) -> Iterator[list[R | Failure]]:
        """`job` of each input, in input order, in lists of those that are ready together.

        While nothing finishes, an empty list comes each second.
        """
        source = iter(inputs)
        finished: dict[int, list[R | Failure]] = {}
        taken = due = 0
        while True:
            ready: list[R | Failure] = []
            while due + len(ready) in finished:
                ready += finished.pop(due + len(ready))
            due += len(ready)
            while len(self._busy) < self._size:
                if self._returned:
                    self._submit(*self._next_returned())
                elif taken - due < _MAX_AHEAD * self._size and (items := self._take(source)):
                    self._submit(taken, items)
                    taken += len(items)
                else:
                    break
            yield ready
            if not self._busy:
                return
            finished |= self._collect()

    def close(self) -> None:
        """Stop every worker, whatever it is doing."""
        for worker in (*self._idle, *self._busy):
            worker.stop()

    def _take(self, source: Iterator[T]) -> list[T]:
        items, size = [], 0
        for item in islice(source, self._chunk_size):
            items.append(item)
            content = getattr(item, "content", None)
            size += len(content) if isinstance(content, bytes) else 0
            if size > _MAX_CHUNK_BYTES:
                break
        return items

    def _next_returned(self) -> tuple[int, list[T]]:
        index, items = heappop(self._returned)
        if rest := items[self._chunk_size :]:
            heappush(self._returned, (index + self._chunk_size, rest))
        return index, items[: self._chunk_size]

    def _submit(self, index: int, items: list[T]) -> None:
        siblings = None if self._fresh else [worker.connection for worker in self._busy]
        worker = self._idle.pop() if self._idle else Worker(self._job, siblings)
        self._busy[worker] = items
        worker.start(index, _Chunk(items), self._seconds)

    def _collect(self) -> dict[int, list[R | Failure]]:
        """Wait until a worker finishes its turn or runs out of time."""
        from multiprocessing.connection import wait

        patience = min(worker.deadline for worker in self._busy) - time.monotonic()
        ready = wait(
            [worker.connection for worker in self._busy], min(max(patience, 0), _TICK_SECONDS)
        )
        finished = {}
        for worker, items in list(self._busy.items()):
            if worker.connection in ready:
                turn = worker.result()
            elif worker.deadline <= time.monotonic():
                turn = worker.overdue()
            else:
                continue
            del self._busy[worker]
            results = self._settle(worker.index, items, turn)
            if results:
                finished[worker.index] = results
            if results and not isinstance(results[-1], Failure):
                self._idle.append(worker)
            else:
                worker.stop()
        return finished

    def _settle(
        self, index: int, items: list[T], turn: tuple[list[R | Failure], float] | Failure
    ) -> list[R | Failure]:
        """A turn's results. Inputs without one go back in line."""
        if isinstance(turn, Failure):
            if len(items) == 1:
                return [turn]
            # Only alone does each show whether it was to blame.
            for at, item in enumerate(items, start=index):
                heappush(self._returned, (at, [item]))
            return []
        results, seconds = turn
        if rest := items[len(results) :]:
            heappush(self._returned, (index + len(results), rest))
        fitting = int(len(results) * _TURN_SECONDS / 2 / max(seconds, 1e-6))
        self._chunk_size = max(1, min(fitting, 4 * self._chunk_size, _MAX_CHUNK))
        return results


def run_isolated(
    job: Callable[[T], R], inputs: Iterable[T], *, workers: int, seconds: float
) -> Generator[R | Failure, None, None]:
    """`job` of each input, in input order. A `VedetteError` from it ends the batch."""
    with closing(Pool(job, workers=workers, seconds=seconds)) as pool:
        for ready in pool.map(inputs):
            yield from ready
