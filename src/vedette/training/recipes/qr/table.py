"""A table of labelled links, checked before any work starts."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from vedette.core.errors import DataError
from vedette.training.tables import read_rows

_LABELS = {
    **dict.fromkeys(("true", "yes", "phishing", "phish", "malicious"), True),
    **dict.fromkeys(("false", "no", "benign", "honest", "legitimate"), False),
}
_NUMERIC_LABEL = re.compile(r"([01])(?:[.,]0+)?(?:e\+?0+)?")
_SPLITS = {"": "", "train": "train", "val": "val", "validation": "val", "test": "test"}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
# Not 01/02/2025, which is a different day in different countries.
_OTHER_DATES = ("%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_ROWS_NAMED = 5


@dataclass(frozen=True, slots=True)
class LabelledLink:
    """One row. Only `url` is ever a model's input; the text fields may be empty."""

    url: str
    phishing: bool
    split: str = ""
    source: str = ""
    group: str = ""
    """Rows of one group are related, and never lie in two splits."""
    day: date | None = None


def read_links(path: Path) -> list[LabelledLink]:
    """Read the table at `path`, or `urls.parquet` in that folder."""
    if path.is_dir():
        path /= "urls.parquet"
    links, problems = [], []
    for number, cells in read_rows(path, ("url", "label")):
        try:
            links.append(_link(cells))
        except ValueError as error:
            problems.append(f"row {number}: {error}")
    if problems:
        more = f"\nand {len(problems) - _ROWS_NAMED:,} more" if problems[_ROWS_NAMED:] else ""
        raise DataError(f"{path} has bad rows:\n" + "\n".join(problems[:_ROWS_NAMED]) + more)
    return links


def require_both_labels(links: list[LabelledLink], least: int, what: str) -> None:
    """Refuse rows that are too few to learn or measure anything from."""
    phishing = sum(link.phishing for link in links)
    if min(phishing, len(links) - phishing) < least:
        raise DataError(
            f"{what} has {phishing:,} phishing and {len(links) - phishing:,} honest links; "
            f"it needs at least {least} of each."
        )


def _link(cells: dict[str, str]) -> LabelledLink:
    url, label, split, source, group, day = (
        cells.get(name, "") for name in ("url", "label", "split", "source", "group", "date")
    )
    if not url:
        raise ValueError("the url is empty")
    if split.lower() not in _SPLITS:
        raise ValueError(f"the split {split!r} is not train, val or test")
    return LabelledLink(url, _is_phishing(label), _SPLITS[split.lower()], source, group, _day(day))


def _is_phishing(label: str) -> bool:
    if number := _NUMERIC_LABEL.fullmatch(label.lower()):
        return number[1] == "1"
    if label.lower() not in _LABELS:
        raise ValueError(f"the label {label!r} is not 1 or 0, phishing or benign")
    return _LABELS[label.lower()]


def _day(text: str) -> date | None:
    if not text:
        return None
    if parts := _YEAR_FIRST.match(text):
        return date(*map(int, parts.groups()))
    for form in _OTHER_DATES:
        with suppress(ValueError):
            return datetime.strptime(text, form).date()
    raise ValueError(f"the date {text!r} could be read in several ways; write it as YYYY-MM-DD")
