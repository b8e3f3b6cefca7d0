"""From a job and an input to what the process that writes the results needs of them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from vedette.bulk.job import Illustrated, Job, Source
from vedette.core.errors import InputError
from vedette.core.inputs import cannot_read
from vedette.core.report import Level, Reason, Report, Status

_PASSING = {
    "input.cannot_open",
    "input.crashed",
    "input.not_found",
    "input.too_slow",
    "video.stopped",
}
"""Causes that may lie in the machine and not in the input."""


class Record(NamedTuple):
    """One report, as a line of JSON or as an object or both."""

    word: str
    status: Status
    level: Level
    line: str
    report: Report[Any] | None
    extras: tuple[Any, ...]
    passing: bool = False
    """Whether another attempt may read more of the input."""


@dataclass(frozen=True)
class Recorder:
    """Runs a job. JSON is written here, in the workers, and objects travel only if wanted."""

    job: Job[Any]
    lines: bool
    objects: bool

    def __call__(self, part: Source) -> list[Record]:
        records = []
        try:
            if isinstance(part.content, InputError):
                raise part.content
            for result in self.job.scan(part):
                records.append(self.record(result))
        except (InputError, OSError) as error:
            cause = cause_of(error)
            records += self.unreadable(part.name, Reason(cause.code, cause.message))
        return records

    def unreadable(self, name: str, cause: Reason) -> list[Record]:
        """What stands for an input that gave nothing itself."""
        return [self.record(self.job.unreadable(name, cause))]

    def record(self, result: Report[Any] | Illustrated[Any]) -> Record:
        """One result, in the wanted forms."""
        both = result if isinstance(result, Illustrated) else None
        report = result.report if isinstance(result, Illustrated) else result
        return Record(
            self.job.headline(report),
            report.status,
            report.level,
            report.to_json() if self.lines else "",
            report if self.objects else None,
            both.extras if both and self.objects else (),
            report.status is not Status.OK and any(r.code in _PASSING for r in report.reasons),
        )


def cause_of(error: InputError | OSError) -> InputError:
    """Why an input cannot be read, in the user's words."""
    return error if isinstance(error, InputError) else cannot_read(error)
