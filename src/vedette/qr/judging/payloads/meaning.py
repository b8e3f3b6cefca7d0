"""What a payload does."""

from dataclasses import dataclass

from vedette.qr.judging.findings import Finding
from vedette.qr.judging.secrets import mask_secrets

_MAX_QUOTED = 120


@dataclass(frozen=True, slots=True)
class Meaning:
    """A payload in plain words. Neither summary nor finding holds a secret."""

    kind: str
    summary: str
    finding: Finding | None = None
    text: str = ""
    """The payload's free text, in which links are looked for."""


def quoted(text: str) -> str:
    """Somebody else's words, on one line and marked as theirs."""
    text = " ".join(mask_secrets(text).split())
    return f"“{text[:_MAX_QUOTED]}…”" if len(text) > _MAX_QUOTED else f"“{text}”"
