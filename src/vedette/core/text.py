"""Text as people are shown it, by any interface."""


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Spell out control characters, direction marks and whatever else would act instead of show."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or (keep_lines and c == "\n") else ascii(c)[1:-1] for c in text
    )


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, with a mark where more was cut off."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(count: int, noun: str) -> str:
    """Such as "1 word" or "1,200 words"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
