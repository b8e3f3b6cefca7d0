"""The text of one essay, as every reader gives it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from vedette.core.errors import InputError
from vedette.core.report import Reason
from vedette.essay.cleaning.draft import Kind, LeftOut

MAX_CHARACTERS = 2_000_000
"""Of one essay: several times a doctoral thesis."""

Block = tuple[str, Kind | None]
"""A paragraph, and what its style or its place on the page says that it is."""


@dataclass(frozen=True)
class Document:
    """Every offset in a report counts the characters of `text`."""

    text: str
    format: str = "text"
    marked: tuple[LeftOut, ...] = ()
    gaps: tuple[Reason, ...] = ()
    """Why parts of the file are missing from `text`."""


def check_length(characters: int) -> None:
    """Refuse what is too long to be one essay."""
    if characters > MAX_CHARACTERS:
        message = f"The text is longer than {MAX_CHARACTERS:,} characters; scan it in parts."
        raise InputError("input.too_large", message)


def damaged(kind: str) -> InputError:
    """The error for a file of a known kind that cannot be parsed."""
    return InputError("input.damaged", f"The {kind} is damaged or cut off; get a new copy.")


def encrypted(kind: str) -> InputError:
    """The error for a file that needs a password."""
    message = f"The {kind} is encrypted; ask for a copy saved without a password."
    return InputError("input.encrypted", message)


def assemble(blocks: Iterable[Block], format: str, gaps: Iterable[Reason] = ()) -> Document:
    """Paragraphs as one text, with an empty line between them."""
    texts, marked, position = [], [], 0
    for text, kind in blocks:
        if not text.strip():
            continue
        if kind:
            marked.append(LeftOut(kind, position, position + len(text), len(text.split())))
        texts.append(text)
        check_length(position := position + len(text) + 2)
    return Document("\n\n".join(texts), format, tuple(marked), tuple(gaps))


def indented_as_quoted(blocks: Sequence[tuple[str, Kind | None, bool]]) -> list[Block]:
    """Paragraphs that are set in from the margin are quotations, unless most of the text is."""
    set_in = sum(len(text) for text, _, indented in blocks if indented)
    rare = 2 * set_in < sum(len(text) for text, _, _ in blocks)
    return [
        (text, kind or (Kind.QUOTATION if rare and indented and _has_sentence(text) else None))
        for text, kind, indented in blocks
    ]


def _has_sentence(text: str) -> bool:
    return ". " in text or text.rstrip().endswith((".", ")", "!", "?", "\u201d", '"'))
