"""Labelled texts, with the link that came with each."""

import re
from dataclasses import dataclass

from vedette.qr.judging.context.words import prose
from vedette.training.recipes.qr.table import is_phishing, split_by_group, split_of

TEXTS_FILE = "texts.parquet"

# What anonymised collections put in place of a recipient, and what a wrong encoding leaves.
_STAND_INS = re.compile(r"\bAlex\b|&lt;[#A-Z]+&gt;|\ufffd|```\w*", re.IGNORECASE)
_SPACE_BEFORE_MARK = re.compile(r" +(?=[,.!])")


@dataclass(frozen=True, slots=True)
class LabelledText:
    """One row."""

    text: str
    """Without addresses and stand-in names, which tell a collection's label rather than a lure."""
    phishing: bool
    url: str = ""
    split: str = "train"
    source: str = ""
    group: str = ""
    language: str = ""


def text_of(cells: dict[str, str]) -> LabelledText | None:
    """One row of a table of texts; None for spam, which is neither honest nor phishing."""
    if cells.get("label", "").lower() == "spam":
        return None
    text, group = _cleaned(cells.get("text", "")), cells.get("group", "")
    return LabelledText(
        text,
        is_phishing(cells.get("label", "")),
        cells.get("url", ""),
        split_of(cells.get("split", "")) or split_by_group(group or text),
        cells.get("source", ""),
        group or text,
        cells.get("language", "").lower()[:2],
    )


def _cleaned(text: str) -> str:
    lines = (" ".join(line.split()) for line in _STAND_INS.sub("", prose(text)).splitlines())
    return _SPACE_BEFORE_MARK.sub("", "\n".join(filter(None, lines)))
