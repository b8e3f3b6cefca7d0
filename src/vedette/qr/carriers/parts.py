"""What comes out of a file: pictures to read, and gaps where something could not be examined."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL.Image import Image

from vedette.core.report import Reason

Place = tuple[str, ...]
"""The way from an input to one of its parts, such as ("invoice.pdf", "page 2")."""

Words = str | Callable[[], str] | None
"""Text, or a way to get it. Most pictures hold no code, so their text is never asked for."""


def spell_out(words: Words) -> str:
    """The text itself; empty where there is none."""
    return (words() if callable(words) else words) or ""


@dataclass(frozen=True)
class Picture:
    """An upright, opaque picture in mode L or RGB, as a person would see it.

    A point of `image` lies at `origin + point * scale` in the original, which is measured in
    pixels or, on a PDF page, in points from the top left. Several pictures may share a place (the
    areas of a page) or show the same code (the frames of an animation).
    """

    place: Place
    image: Image
    words: Words = None
    scale: float = 1.0
    """Units of the original per pixel of `image`; above 1 where a huge picture was reduced."""
    origin: tuple[float, float] = (0.0, 0.0)
    whole: "Callable[[], Picture] | None" = None
    """For an area of a page: draws all of the page, for OCR. Call it before the next picture."""
    page_words: Words = None
    """For an area of a page: those of `words` that the page itself holds."""

    @property
    def text(self) -> str | None:
        """The words that the carrier holds beside the picture; None where only OCR can tell.

        Read it before asking for the next picture, which may close the document.
        """
        return spell_out(self.words) or None


@dataclass(frozen=True)
class Gap:
    """A part of the input that was not examined, and why."""

    place: Place
    reason: Reason
    unless_code_found: bool = False
    """The gap only explains a missing code: drop it if the input gave a code anywhere."""
