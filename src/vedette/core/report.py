"""The one result type that every detector returns."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

SCHEMA = 1

D_co = TypeVar("D_co", covariant=True)


class Status(StrEnum):
    """How much of the input was examined."""

    OK = "ok"
    INCOMPLETE = "incomplete"
    UNREADABLE = "unreadable"


class Level(StrEnum):
    """How much attention the input needs, in words that all detectors share."""

    CLEAR = "clear"
    INCONCLUSIVE = "inconclusive"
    REVIEW = "review"
    ALERT = "alert"


@dataclass(frozen=True)
class Reason:
    """Why a result is what it is: a stable code for scripts and a sentence for people."""

    code: str
    message: str


@dataclass(frozen=True)
class Report(Generic[D_co]):
    """A detector's answer for one input. `details` is that detector's own dataclass."""

    detector: str
    input: str
    status: Status
    level: Level
    label: str
    score: float | None
    reasons: tuple[Reason, ...]
    details: D_co

    def __post_init__(self) -> None:
        if self.status is not Status.OK and (self.level is Level.CLEAR or not self.reasons):
            raise ValueError("An input that was not fully read needs a reason and is never clear.")

    def to_json(self) -> str:
        """The report as one line of ASCII JSON."""
        return _ENCODER.encode({"schema": SCHEMA, **vars(self)})

    def to_dict(self) -> dict[str, Any]:
        """The report as the plain values that its JSON holds."""
        plain: dict[str, Any] = json.loads(self.to_json())
        return plain


_ENCODER = json.JSONEncoder(default=vars, allow_nan=False, check_circular=False)


def exit_code(outcomes: Iterable[tuple[Status, Level]]) -> int:
    """3 if anything needs attention, else 1 if anything was not fully read, else 0."""
    seen = set(outcomes)
    if any(level in (Level.REVIEW, Level.ALERT) for _, level in seen):
        return 3
    return int(any(status is not Status.OK for status, _ in seen))
