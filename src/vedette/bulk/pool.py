"""Worker processes in which a crash or a hang costs one input, not the batch."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from vedette.core.errors import VedetteError
from vedette.core.inputs import Input
from vedette.core.report import Reason

R = TypeVar("R")
T = TypeVar("T", bound=Input)

GRACE_SECONDS = 10
"""A worker that keeps to its time limit still has to finish a page and judge what it found."""

_MAX_RESULTS_HELD = 1000
"""How far the other workers may run ahead of a slow input."""

# Forking saves each worker its imports, and is safe only on Linux and without threads.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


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

    def __init__(self, job: Callable[[T], R], siblings: list[Connection] | None = None) -> None:
        context = multiprocessing.get_context("spawn") if siblings is None else _CONTEXT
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
    job: Callable[[Input], object], connection: Connection, others: list[Connection]
) -> None:
    # With the parent's ends closed here, its death ends this loop.
    for other in others:
        other.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            connection.send(_attempt(job, connection.recv()))
    except (EOFError, OSError):
        return


def _attempt(job: Callable[[Input], object], item: Input) -> object:
    try:
        return job(item)
    except VedetteError as error:
        return error
    except Exception as error:  # noqa: BLE001 - whatever one input causes, the batch goes on
        message = f"Reading it failed unexpectedly ({type(error).__name__})."
        return Failure(item.name, Reason("input.crashed", message))


class _Pool(Generic[R]):
    """Starts workers as they are needed, and replaces those that fail."""

    def __init__(self, job: Callable[[Input], R], seconds: float) -> None:
        self._job, self._seconds = job, seconds
        self._idle: list[Worker[Input, R]] = []
        self.busy: list[Worker[Input, R]] = []

    def submit(self, index: int, item: Input) -> None:
        siblings = [worker.connection for worker in self.busy]
        worker = self._idle.pop() if self._idle else Worker(self._job, siblings)
        self.busy.append(worker)
        worker.start(index, item, self._seconds)

    def collect(self) -> dict[int, R | Failure]:
        """Wait until a worker finishes or runs out of time."""
        patience = min(worker.deadline for worker in self.busy) - time.monotonic()
        ready = wait([worker.connection for worker in self.busy], min(max(patience, 0), 3600))
        results: dict[int, R | Failure] = {}
        for worker in list(self.busy):
            if worker.connection in ready:
                results[worker.index] = worker.result()
            elif worker.deadline <= time.monotonic():
                results[worker.index] = worker.overdue()
            else:
                continue
            self.busy.remove(worker)
            if isinstance(results[worker.index], Failure):
                worker.stop()
            else:
                self._idle.append(worker)
        return results

    def close(self) -> None:
        for worker in self._idle + self.busy:
            worker.stop()


def run_isolated(
    job: Callable[[Input], R], inputs: Iterable[Input], *, workers: int, seconds: float
) -> Generator[R | Failure, None, None]:
    """`job` of each input, in input order. A `VedetteError` from it ends the batch."""
    pool = _Pool(job, seconds)
    numbered = enumerate(inputs)
    finished: dict[int, R | Failure] = {}
    due = 0
    try:
        while True:
            while len(pool.busy) < workers and len(finished) < _MAX_RESULTS_HELD:
                if (task := next(numbered, None)) is None:
                    break
                pool.submit(*task)
            if pool.busy:
                finished |= pool.collect()
            elif not finished:
                return
            while due in finished:
                yield finished.pop(due)
                due += 1
    finally:
        pool.close()
