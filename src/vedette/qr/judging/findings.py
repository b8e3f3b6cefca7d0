"""One observation about a payload, and how much it counts."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Weight(IntEnum):
    """What a finding does to the verdict."""

    HINT = 0
    """Common on honest links too: told only to explain a warning."""
    NOTE = 1
    """Always told; changes nothing."""
    UNVERIFIED = 2
    """What matters cannot be seen from the payload, so it is not SAFE."""
    WARNING = 3
    BLOCK = 4


class Source(StrEnum):
    """The input that a finding comes from."""

    LINK = "link"
    WORDS = "words"
    PICTURE = "picture"
    REPUTATION = "reputation"


@dataclass(frozen=True, slots=True)
class Finding:
    """A reason with its weight. The message never holds a secret from the payload."""

    weight: Weight
    code: str
    message: str
    source: Source = Source.LINK
    lift: float = 0.0
    """What it adds to the log-odds of the score that everything else gives. Never negative."""


CHECK_LIFT = 0.8
"""That of a failed check between the inputs: on top of another warning, it comes to BLOCK."""
