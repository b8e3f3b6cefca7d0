"""What happens inside a worker process."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from vedette.core.inputs import Input
from vedette.core.report import Report
from vedette.server.detectors import DETECTORS
from vedette.server.settings import Scanning
from vedette.server.shown import Shown

_STDOUT, _STDERR = 1, 2


@dataclass(frozen=True)
class Task(Input):
    """One request. The one without a detector warms a worker up."""

    detector: str | None = None
    options: BaseModel | None = None
    for_page: bool = False
    payloads: list[str] | None = None
    """Where the request is for a list of reports."""


WARM_UP = Task("", b"")


@dataclass(frozen=True)
class Answer:
    """A response's body, and how many of its reports have each status and level."""

    body: bytes
    outcomes: dict[tuple[str, str], int]

    @classmethod
    def of(cls, report: Report[Any] | Shown) -> "Answer":
        """From a report, or from its form for the web page."""
        if isinstance(report, Report):
            return cls(report.to_json().encode(), {(report.status, report.level): 1})
        return cls(json.dumps(report).encode(), {(report["status"], report["level"]): 1})

    @classmethod
    def of_many(cls, reports: Iterable[Report[Any]]) -> "Answer":
        """A JSON list."""
        listed = list(reports)
        body = f"[{', '.join(report.to_json() for report in listed)}]"
        return cls(body.encode(), Counter((report.status, report.level) for report in listed))


@dataclass(frozen=True)
class Job:
    """Runs one verb of every detector that has it."""

    verb: str
    scanning: Scanning
    _loaded: dict[str, Any] = field(default_factory=dict)

    def __call__(self, task: Task) -> Answer | None:
        if task.detector is None:
            self._warm_up()
            return None
        verb = DETECTORS[task.detector].verbs[self.verb]
        if verb.run_many and task.payloads:
            return Answer.of_many(verb.run_many(self._loaded[task.detector], task.payloads))
        run = verb.shown if task.for_page else verb.run
        return Answer.of(run(self._loaded[task.detector], task, task.options))

    def _warm_up(self) -> None:
        # The workers fill the cores already.
        os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
        for name, detector in DETECTORS.items():
            if self.verb in detector.verbs:
                self._loaded[name] = detector.verbs[self.verb].load(self.scanning)
        _leave_no_trace()


def _leave_no_trace() -> None:
    """A parser's complaints quote its input, and a core dump holds all of it."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (_STDOUT, _STDERR):
        os.dup2(nowhere, descriptor)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
