"""From a table's columns, of text or of any type, to numbers, times and addresses."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vedette.ddos import addresses
from vedette.ddos.arrays import Array
from vedette.ddos.traffic import LAST_SECOND, SECOND

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED_WITH_POINTS = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
_MONTH_NAME = re.compile(r"^(\d\d?)[ -]([a-z]{3})[a-z]*[ -]", re.I)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAY, _DAYS_TO_1970, _LAST_DAY = 86_400, 25_569, 100_000
"""A spreadsheet counts days from 1900."""
_DATE = re.compile(
    r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4}),?[ T]+(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)?",
    re.I,
)
_EITHER_WAY = re.compile(r"(\d\d?)[-/](\d\d?)[-/]\d{2,4}")
MINUTE = 60 * SECOND


def text(column: Any) -> Any:
    """The cells as text without spaces around it."""
    return pc.utf8_trim_whitespace(pc.cast(column, pa.string())).fill_null("")


def numbers(column: Any, *, decimal_comma: bool = False) -> Array:
    """NaN where a cell holds no number. Commas group digits, unless `decimal_comma`."""
    if not decimal_comma:
        with suppress(pa.ArrowException):
            return _array(pc.cast(column, pa.float64(), safe=False))
    cells = pc.replace_substring_regex(text(column), r"[\s\x{a0}\x{202f}']", "")
    if decimal_comma:
        pointed = pc.match_substring_regex(cells, _GROUPED_WITH_POINTS)
        cells = pc.if_else(pointed, pc.replace_substring(cells, ".", ""), cells)
    cells = pc.replace_substring(cells, ",", "." if decimal_comma else "")
    return _array(pc.cast(pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None), "f8"))


def _array(column: Any) -> Array:
    return np.asarray(column.to_numpy(zero_copy_only=False), np.float64)


def each(column: Any, meaning: Callable[[str], float]) -> Array:
    """What each cell means, worked out once for each different text."""
    texts, places = _distinct(column)
    values: Array = np.array([meaning(cell) for cell in texts], np.float64)[places]
    return values


def words(column: Any) -> Array:
    """The cells as lower-case text."""
    texts, places = _distinct(column)
    found: Array = np.array([cell.lower() for cell in texts], np.str_)[places]
    return found


def _distinct(column: Any) -> tuple[list[str], Array]:
    coded = text(column).combine_chunks().dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def hosts(column: Any) -> addresses.Addresses:
    """The addresses in a column."""
    texts, places = _distinct(column)
    return addresses.parse(texts)[places]


def times(column: Any, *, decimal_comma: bool = False, days: bool = True) -> Array:
    """Microseconds since 1970, NaN for what is no date and time. Without a zone it is UTC.

    With `days`, a small number is a spreadsheet's date.
    """
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        if pa.types.is_string(column.type) or pa.types.is_timestamp(column.type):
            try:
                return _possible(_array(pc.divide(pc.cast(column, kind).cast("i8"), 1000)))
            except pa.ArrowException:
                continue
    seconds = numbers(column, decimal_comma=decimal_comma).clip(-1, 1e15)
    serial = days & (seconds > _DAYS_TO_1970) & (seconds < _LAST_DAY)
    seconds = np.where(serial, ((seconds - _DAYS_TO_1970) * _DAY).round(3), seconds)
    if np.isnan(seconds).mean() > 0.5:
        texts, places = _distinct(column)
        texts = [_MONTH_NAME.sub(_month_number, cell) for cell in texts]
        day_first = _is_day_first(texts)
        seconds = np.array([_seconds(cell, day_first=day_first) for cell in texts])[places]
    # Some exports count milliseconds.
    return _possible(np.round(seconds * np.where(seconds > 1e11, 1000, SECOND)))


def _is_day_first(texts: list[str]) -> bool:
    """CICFlowMeter puts the day first, so only the dates themselves can say otherwise."""
    dates = {date.groups()[:3] for date in map(_DATE.match, texts) if date and len(date[1]) < 3}
    firsts, seconds = ({int(date[place]) for date in dates} for place in (0, 1))
    if max(firsts | seconds, default=0) > len(_MONTHS):
        return max(seconds) <= len(_MONTHS)
    # From one date to the next, the day changes and the month stays.
    return len(firsts) >= len(seconds)


def ambiguous_date(column: Any) -> str | None:
    """The column's only date, if it is as likely to have the month first as the day."""
    if not pa.types.is_string(column.type):
        return None
    dates = pc.unique(pc.replace_substring_regex(text(column), "[ T,].*", "")).to_pylist()
    found = list(filter(None, map(_EITHER_WAY.fullmatch, dates)))
    if len(found) != 1:
        return None
    first, second = int(found[0][1]), int(found[0][2])
    return found[0][0] if first != second and max(first, second) <= len(_MONTHS) else None


def _month_number(date: re.Match[str]) -> str:
    month = date[2].lower()
    return f"{date[1]}/{_MONTHS.index(month) + 1}/" if month in _MONTHS else date[0]


def _possible(time: Array) -> Array:
    return np.where((time >= 0) & (time < LAST_SECOND * SECOND), time, np.nan)


def _seconds(cell: str, *, day_first: bool) -> float:
    try:
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        date = _DATE.match(cell)
    if not date:
        return np.nan
    year, month, day, hour, minute = map(int, date.groups()[:5])
    if len(date[1]) < 3:
        year, month, day = (day, month, year) if day_first else (day, year, month)
    if date[7]:
        hour = hour % 12 + 12 * (date[7].upper() == "PM")
    try:
        moment = datetime(year + 2000 * (year < 100), month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return np.nan
    return moment.timestamp() + float((date[6] or "0").replace(",", "."))
