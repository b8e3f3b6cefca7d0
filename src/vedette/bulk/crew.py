"""Worker processes that stay ready for inputs as they arrive, as a server needs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import wait
from queue import Empty, SimpleQueue
from typing import Generic

from vedette.bulk.pool import Failure, R, T, Worker
from vedette.core.errors import VedetteError

_WARM_UP_SECONDS = 300
_LONGEST_WAIT_SECONDS = 1_000_000
"""The system's own wait refuses much more."""
_RETRY_SECONDS = 2


class Crew(Generic[T, R]):
    """`size` processes that each run `job`, first on `warm_up` and then on what is submitted.

    One that crashes, or spends over `seconds` on an input, is replaced. The line of inputs has no
    bound of its own. `job` must be picklable.
    """

    def __init__(self, job: Callable[[T], R], warm_up: T, *, size: int, seconds: float) -> None:
        self._job, self._warm_up, self._seconds = job, warm_up, seconds
        self._line: SimpleQueue[Future[R | Failure] | None] = SimpleQueue()
        self._inputs: dict[Future[R | Failure], T] = {}
        self._closing = threading.Event()
        self._workers: dict[int, Worker[T, R]] = {}
        self._warm = [False] * size
        self._first_starts: list[Future[None]] = [Future() for _ in range(size)]
        self._threads = [
            threading.Thread(target=self._tend, args=(seat,), daemon=True) for seat in range(size)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def ready(self) -> int:
        """How many workers are warmed up, busy or not."""
        return sum(self._warm)

    def wait_until_ready(self) -> None:
        """Block until every worker has warmed up, or raise why one could not."""
        for start in self._first_starts:
            start.result()

    def submit(self, item: T) -> "Future[R | Failure]":
        """Put an input in line. Cancelling the future takes it out, and out of memory."""
        future: Future[R | Failure] = Future()
        self._inputs[future] = item
        future.add_done_callback(self._inputs.pop)
        self._line.put(future)
        return future

    def close(self) -> None:
        """Stop every worker, whatever it is doing."""
        self._closing.set()
        for _ in self._threads:
            self._line.put(None)
        for worker in list(self._workers.values()):
            worker.kill()
        for thread in self._threads:
            thread.join()

    def _tend(self, seat: int) -> None:
        """Keep one seat filled."""
        first = self._first_starts[seat]
        while not self._closing.is_set():
            try:
                self._employ(seat)
            except (VedetteError, OSError) as error:
                if not first.done():
                    first.set_exception(error)
                self._turn_away(error)
                self._closing.wait(_RETRY_SECONDS)

    def _turn_away(self, error: Exception) -> None:
        """While no worker can start, nobody is left waiting for one."""
        with suppress(Empty):
            while not self.ready and (future := self._line.get_nowait()):
                if future.set_running_or_notify_cancel():
                    future.set_exception(VedetteError(f"No worker can start. {error}"))

    def _employ(self, seat: int) -> None:
        """One worker's life."""
        worker = self._workers[seat] = Worker(self._job)
        try:
            outcome = _run(worker, self._warm_up, _WARM_UP_SECONDS)
            if isinstance(outcome, Failure):
                raise VedetteError(f"A worker failed on its trial input. {outcome.cause.message}")
            self._warm[seat] = True
            if not self._first_starts[seat].done():
                self._first_starts[seat].set_result(None)
            while not self._closing.is_set() and self._take_next(worker):
                pass
        finally:
            self._warm[seat] = False
            worker.stop()

    def _take_next(self, worker: Worker[T, R]) -> bool:
        """Serve one input, and say whether the worker is fit for another."""
        if (future := self._line.get()) is None:
            return False
        if wait([worker.connection], 0):
            # It died while idle, which is no fault of this input.
            self._line.put(future)
            return False
        if not future.set_running_or_notify_cancel():
            return True
        try:
            outcome = _run(worker, self._inputs[future], self._seconds)
        except (VedetteError, MemoryError) as error:
            future.set_exception(error)
            return isinstance(error, VedetteError)
        future.set_result(outcome)
        return not isinstance(outcome, Failure)


def _run(worker: Worker[T, R], item: T, seconds: float) -> R | Failure:
    worker.start(0, item, seconds)
    answered = wait([worker.connection], min(seconds, _LONGEST_WAIT_SECONDS))
    return worker.result() if answered else worker.overdue()
