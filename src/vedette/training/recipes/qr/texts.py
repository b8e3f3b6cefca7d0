"""Labelled texts, with the link that came with each."""

import re
from dataclasses import dataclass

from vedette.qr.judging.context.words import prose
from vedette.training.recipes.qr.table import is_phishing, split_of

TEXTS_FILE = "texts.parquet"

# What anonymised collections put in place of a recipient, and what a wrong encoding leaves.
_STAND_INS = re.compile(r"\bAlex\b|user@example\.com|&lt;[#A-Z]+&gt;|\ufffd|```\w*", re.IGNORECASE)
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
    as_sent: str = ""
    """With its addresses, but for `url`, which a code would hold in its place."""


def text_of(cells: dict[str, str]) -> LabelledText | None:
    """One row of a table of texts; None for spam, which is neither honest nor phishing."""
    if cells.get("label", "").lower() == "spam":
        return None
    raw, url, group = (cells.get(name, "") for name in ("text", "url", "group"))
    if not raw:
        raise ValueError("the text is empty")
    text = _cleaned(prose(raw))
    return LabelledText(
        text,
        is_phishing(cells.get("label", "")),
        url,
        split_of(cells.get("split", "")),
        cells.get("source", ""),
        group or text,
        cells.get("language", "").lower()[:2],
        _cleaned(raw.replace(url, " ") if url else raw),
    )


def _cleaned(text: str) -> str:
    lines = (" ".join(line.split()) for line in _STAND_INS.sub("", text).splitlines())
    return _SPACE_BEFORE_MARK.sub("", "\n".join(filter(None, lines)))
