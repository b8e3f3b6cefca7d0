"""Fixed bounds on text and markup, which take many times their size in memory once parsed."""

from vedette.core.errors import InputError

MAX_TEXT_LENGTH = 40_000_000
_MAX_TAGS = 500_000


def too_complex(cause: str) -> InputError:
    """The error for a bound that no option raises."""
    return InputError("input.too_complex", f"{cause}; scan a screenshot of it.")


def check_text(length: int) -> None:
    """Refuse a text that is too long to search."""
    if length > MAX_TEXT_LENGTH:
        raise too_complex(f"The text has more than {MAX_TEXT_LENGTH:,} characters")


def check_markup(length: int, n_tags: int) -> None:
    """Refuse HTML, XML or RTF whose tree would not fit in memory."""
    check_text(length)
    if n_tags > _MAX_TAGS:
        raise too_complex(f"The document has more than {_MAX_TAGS:,} tags")
