"""What OpenAPI says of the answers, and of lists. The reports' own dataclasses are the source."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from vedette.core.report import SCHEMA, Level, Reason, Status
from vedette.server.detectors import Detector

_MOST_PAYLOADS = 1000


class Payloads(BaseModel):
    """A list to judge in one request."""

    model_config = ConfigDict(extra="forbid", strict=True)

    payloads: list[str] = Field(
        min_length=1, max_length=_MOST_PAYLOADS, description="Links or anything else."
    )


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str = Field(description="A sentence that says what to do next.")


class Health(BaseModel):
    """The server is ready."""

    status: Literal["ok"]
    version: str


class _Report(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    version: int = Field(alias="schema", ge=SCHEMA, le=SCHEMA, description="This form's version.")
    detector: str
    input: str
    """The file's name, or the payload."""
    status: Status
    level: Level
    label: str
    """The detector's own word for the level."""
    score: float | None = Field(ge=0, le=1)
    """Higher is more suspicious; null where nothing was judged."""
    reasons: list[Reason]


def report_schema(name: str, detector: Detector) -> type[BaseModel]:
    """The form of one detector's reports."""
    only_name: Any = Literal[name]
    return create_model(
        f"{name.capitalize()}Report",
        __base__=_Report,
        __doc__=f"The {name} detector's answer for one input.",
        detector=(only_name, ...),
        details=(detector.details, ...),
    )


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that can refuse in these ways."""
    return {status: {"model": Problem, "description": _REFUSALS[status]} for status in statuses}


_REFUSALS = {
    400: "The body cannot be parsed.",
    401: "The server has a token, and the request does not.",
    403: "The Host or Origin header is not this server's.",
    408: "The body arrived too slowly.",
    413: "The body is too large.",
    422: "A field is missing, unknown or of the wrong type.",
    503: "The server is busy or not ready; try again after Retry-After seconds.",
}
