"""What a caller may say to the QR detector."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from vedette.qr.judging.signals import Signals

_MOST_SIGNALS = 64
_MOST_FAILURES = 8
_MOST_SENTENCE_CHARACTERS = 500
_MOST_DAYS = 100_000


class _Exact(BaseModel):
    """A misspelt field is refused, since ignoring it could turn a warning into SAFE."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class QrSignals(_Exact):
    """What the caller has looked up about one link. Leave out what is not known."""

    link: str = ""
    """Which link this is about; by default, the one that the payload opens."""
    redirect: str | None = None
    """The whole address to which the link sends its visitor."""
    certificate_valid: bool | None = None
    certificate_level: Literal["DV", "OV", "EV"] | None = None
    domain_age_days: float | None = Field(None, ge=0, le=_MOST_DAYS)
    reached: bool = True
    """False where the link was to be opened, and gave no answer."""
    failures: list[Annotated[str, Field(max_length=_MOST_SENTENCE_CHARACTERS)]] = Field(
        [], max_length=_MOST_FAILURES
    )
    """A sentence for each look-up that failed."""


class QrCheck(_Exact):
    """What a code holds, and what is known about it."""

    payload: str = Field(examples=["https://example.org/"])
    """A link or anything else."""
    text: str | None = None
    """The words around the code."""
    signals: list[QrSignals] | None = Field(None, max_length=_MOST_SIGNALS)
    """One entry for each link that the caller looked up, such as each hop of a redirect."""

    @field_validator(
        "signals",
        mode="before",
        json_schema_input_type=QrSignals
        | Annotated[list[QrSignals], Field(max_length=_MOST_SIGNALS)]
        | None,
    )
    @classmethod
    def _listed(cls, given: object) -> object:
        # A union would report each fault twice, once for each of its forms.
        return [given] if isinstance(given, dict) else given

    def known(self) -> list[Signals]:
        """The signals, as the checker takes them."""
        return [_signals(one) for one in self.signals or ()]


def _signals(given: QrSignals) -> Signals:
    return Signals(**given.model_dump(exclude={"failures"}), failures=tuple(given.failures))
