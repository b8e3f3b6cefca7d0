"""The workers behind the routes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Self

from starlette.exceptions import HTTPException

from vedette.bulk.crew import Crew
from vedette.bulk.pool import GRACE_SECONDS, Failure
from vedette.core.errors import BundleError, VedetteError
from vedette.core.report import Reason
from vedette.qr.reputation.home import StoreError
from vedette.server.detectors import DETECTORS, Detector
from vedette.server.lanes import Lane
from vedette.server.metrics import Metrics
from vedette.server.settings import Settings
from vedette.server.shown import shown_report
from vedette.server.work import WARM_UP, Answer, Job, Task

log = logging.getLogger("vedette.server")

_CHECK_PLACES = 256
_MAX_CHECK_BYTES = 1_000_000
_FORM_BYTES = 16_384
"""What a multipart form may add to its file."""
_CLIENT_LEFT = 499


class Service:
    """Starts the workers, and stops them when its `with` block ends."""

    def __init__(self, settings: Settings, job: type[Job] = Job) -> None:
        scanning, workers = settings.scanning, settings.workers
        for name, folder in scanning.models.items():
            if name not in DETECTORS:
                raise BundleError(f"{folder} is for no detector that is served.")
        self.max_bytes = scanning.limits.max_bytes
        seconds = scanning.limits.max_seconds + GRACE_SECONDS
        self.lanes = {
            "scan": Lane(
                Crew(job("scan", scanning), WARM_UP, size=workers, seconds=seconds),
                workers + settings.queue,
                self.max_bytes + _FORM_BYTES,
                f"The file is larger than {self.max_bytes:,} bytes; raise --max-bytes.",
            ),
            "check": Lane(
                Crew(job("check", scanning), WARM_UP, size=1, seconds=seconds),
                _CHECK_PLACES,
                _MAX_CHECK_BYTES,
                f"The request is larger than {_MAX_CHECK_BYTES:,} bytes.",
            ),
        }
        self.metrics = Metrics()

    def __enter__(self) -> Self:
        try:
            for lane in self.lanes.values():
                lane.crew.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self.lanes.values():
            lane.crew.close()

    async def answer(
        self, verb: str, task: Task, client_left: Callable[[], Awaitable[object]]
    ) -> bytes:
        """The report on a task, as JSON. A task whose client leaves gives up its turn."""
        assert task.detector is not None
        turn = self.lanes[verb].crew.submit(task)
        work, left = asyncio.wrap_future(turn), asyncio.ensure_future(client_left())
        either: list[asyncio.Future[Any]] = [work, left]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if turn.cancel():
                raise HTTPException(_CLIENT_LEFT, "The client left.")
            outcome = await work
        except VedetteError as error:
            # Any other message may quote what was scanned.
            cause = error if isinstance(error, BundleError | StoreError) else type(error).__name__
            log.error("The %s detector cannot work: %s", task.detector, cause)
            raise HTTPException(503, str(error)) from None
        except MemoryError:
            raise HTTPException(503, "The server is out of memory.", {"Retry-After": "5"}) from None
        finally:
            left.cancel()
        if isinstance(outcome, Failure):
            log.warning("A worker was replaced: %s", outcome.cause.message)
            self.metrics.failures.labels(outcome.cause.code).inc()
            outcome = _unreadable(task, DETECTORS[task.detector], outcome.cause)
        assert outcome is not None
        for (status, level), count in outcome.outcomes.items():
            self.metrics.reports.labels(task.detector, status, level).inc(count)
        return outcome.body


def _unreadable(task: Task, detector: Detector, cause: Reason) -> Answer:
    if task.payloads:
        return Answer.of_many(detector.unreadable(payload, cause) for payload in task.payloads)
    report = detector.unreadable(task.name, cause)
    return Answer.of(shown_report(report) if task.for_page else report)
