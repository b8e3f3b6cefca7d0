"""What comes out of a file: pictures to read, and gaps where something could not be examined."""

from dataclasses import dataclass

from PIL.Image import Image

from vedette.core.report import Reason

Place = tuple[str, ...]
"""The way from an input to one of its parts, such as ("invoice.pdf", "page 2")."""


@dataclass(frozen=True)
class Picture:
    """An upright, opaque picture in mode L or RGB, as a person would see it."""

    place: Place
    image: Image
    text: str | None = None
    """The words that the carrier holds beside the picture; None where only OCR can tell."""
    scale: float = 1.0
    """Pixels of the original per pixel of `image`; above 1 where a huge picture was reduced."""


@dataclass(frozen=True)
class Gap:
    """A part of the input that was not examined, and why."""

    place: Place
    reason: Reason
