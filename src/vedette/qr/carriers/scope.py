"""What a format's reader is handed with its bytes: where they lie, and what work is left."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from PIL.Image import Image

from vedette.core.errors import InputError
from vedette.core.inputs import too_large
from vedette.core.limits import Limits
from vedette.core.report import Reason
from vedette.qr.carriers.parts import Gap, Picture, Place, Words, spell_out

MAX_TEXT_CHARACTERS = 200_000
_MAX_NAME_CHARACTERS = 200

PART_BYTES = 4096
"""What a part costs beyond its content, so that millions of empty ones meet a limit too."""


class BudgetSpentError(Exception):
    """A limit on the whole input was met, so no further part is examined."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.reason = Reason(code, message)


class Budget:
    """The time and the unpacked bytes that all the parts of one input share."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._deadline = time.monotonic() + limits.max_seconds
        self._bytes_left = limits.max_expanded_bytes

    def spend(self, n_bytes: int = 0) -> None:
        """Count unpacked bytes, and stop the input if it is out of bytes or time."""
        self._bytes_left -= n_bytes
        if self._bytes_left < 0:
            raise BudgetSpentError(
                "input.too_large",
                f"The file unpacks to more than {self.limits.max_expanded_bytes:,} bytes, and the "
                "rest was not examined; raise --max-expanded-bytes.",
            )
        if time.monotonic() > self._deadline:
            raise BudgetSpentError(
                "input.too_slow",
                f"The file took more than {self.limits.max_seconds:g} seconds, and the rest was "
                "not examined; raise --max-seconds.",
            )


@dataclass(frozen=True)
class Scope:
    """One position inside an input."""

    budget: Budget
    passwords: Sequence[str] = ()
    place: Place = ()
    depth: int = 0
    words: Words = None

    @property
    def limits(self) -> Limits:
        return self.budget.limits

    def at(self, name: str) -> "Scope":
        """The scope of a named piece of this one. The sender chose the name, so it is tamed."""
        tame = "".join(c if c.isprintable() else " " for c in name[:_MAX_NAME_CHARACTERS])
        return replace(self, place=(*self.place, tame))

    def deeper(self) -> "Scope":
        """The scope one container further in."""
        if self.depth >= self.limits.max_depth:
            raise InputError(
                "input.too_deep",
                f"Parts are nested more than {self.limits.max_depth} deep; raise --max-depth.",
            )
        return replace(self, depth=self.depth + 1)

    def beside(self, words: Words) -> "Scope":
        """This scope with more nearby text, which goes before that of the outer carriers."""

        @cache
        def joined() -> str:
            texts = (spell_out(source)[:MAX_TEXT_CHARACTERS] for source in (words, self.words))
            lines = (" ".join(line.split()) for text in texts for line in text.splitlines())
            return "\n".join(dict.fromkeys(filter(None, lines)))

        return replace(self, words=joined)

    def picture(
        self, image: Image, scale: float = 1.0, origin: tuple[float, float] = (0.0, 0.0)
    ) -> Picture:
        return Picture(self.place, image, self.words, scale, origin)

    def gap(self, code: str, message: str, *, unless_code_found: bool = False) -> Gap:
        return Gap(self.place, Reason(code, message), unless_code_found)

    def check_size(self, n_bytes: int) -> None:
        """Refuse a file or part that is over the limit."""
        if n_bytes > self.limits.max_bytes:
            raise too_large(self.limits.max_bytes)


@dataclass(frozen=True)
class Part:
    """A file inside a file. Readers hand it back, to be recognised and read in its turn."""

    content: bytes
    scope: Scope


Findings = Iterator[Picture | Gap | Part]
"""What every format's `read(content, scope)` yields."""
