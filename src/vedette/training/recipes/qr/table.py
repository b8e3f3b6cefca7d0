"""Labelled tables, and links in particular, checked before any work starts."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from vedette.core.errors import DataError
from vedette.training.tables import Row, read_rows

T = TypeVar("T")

LINKS_FILE = "urls.parquet"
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
_VALIDATION_PERCENT = 15


class Labelled(Protocol):
    """A link, a text or a picture with its label."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def phishing(self) -> bool: ...
    @property
    def split(self) -> str: ...


L = TypeVar("L", bound=Labelled)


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
        path /= LINKS_FILE
    return parsed(path, read_rows(path, ("url", "label")), link_of)


def parsed(path: Path, rows: Iterable[Row], parse: Callable[[dict[str, str]], T]) -> list[T]:
    """Parse every row, and refuse the table if `parse` raises ValueError for any."""
    results, problems = [], []
    for number, cells in rows:
        try:
            results.append(parse(cells))
        except ValueError as error:
            problems.append(f"row {number}: {error}")
    refuse(f"{path} has bad rows", problems)
    return results


def refuse(what: str, problems: Sequence[str]) -> None:
    """Name the first few problems, if there are any."""
    if problems:
        more = f"\nand {len(problems) - _ROWS_NAMED:,} more" if problems[_ROWS_NAMED:] else ""
        raise DataError(f"{what}:\n" + "\n".join(problems[:_ROWS_NAMED]) + more)


def require_both_labels(rows: Sequence[Labelled], least: int, what: str) -> None:
    """Refuse rows that are too few to learn or measure anything from."""
    phishing = sum(row.phishing for row in rows)
    if min(phishing, len(rows) - phishing) < least:
        raise DataError(
            f"{what} has {phishing:,} phishing and {len(rows) - phishing:,} honest rows; "
            f"it needs at least {least} of each."
        )


def with_split(rows: Sequence[L], group_of: Callable[[L], str]) -> list[L]:
    """Put rows that have no split in train or val, each group in one.

    Without any validation rows, those of the train split are shared out too.
    """
    unassigned = ("",) if any(row.split == "val" for row in rows) else ("", "train")
    return [
        replace(row, split=_split_by_group(group_of(row))) if row.split in unassigned else row
        for row in rows
    ]


def _split_by_group(group: str) -> str:
    share = zlib.crc32(group.encode(errors="replace")) % 100
    return "val" if share < _VALIDATION_PERCENT else "train"


def link_of(cells: dict[str, str]) -> LabelledLink:
    """One row of a table of links."""
    url, label, split, source, group, day = (
        cells.get(name, "") for name in ("url", "label", "split", "source", "group", "date")
    )
    if not url:
        raise ValueError("the url is empty")
    return LabelledLink(url, is_phishing(label), split_of(split), source, group, _day(day))


def split_of(cell: str) -> str:
    """train, val, test or nothing."""
    if cell.lower() not in _SPLITS:
        raise ValueError(f"the split {cell!r} is not train, val or test")
    return _SPLITS[cell.lower()]


def is_phishing(label: str) -> bool:
    """Read a label in any of its usual spellings."""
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
