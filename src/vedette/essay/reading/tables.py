"""Finds the essays in a table, as a spreadsheet or a form saves it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from vedette.core.errors import InputError

_SEPARATORS = ",;\t|"
_ESSAY_TITLE = re.compile(
    r"(?:(?:full|essay|student|your) )?(?:essay|text|answer|response|submission|body|content)s?"
)
# The first of these that a title matches names the writer.
_WRITER_TITLES = (
    re.compile(r"(?:(?:student|pupil|full|your)(?:'?s)? ?)?name|student|pupil|author"),
    re.compile(r"what(?: i|'|\u2019)s your (?:full )?name\??"),
    re.compile(r"(?:first|given|last|family|sur|user) ?name"),
    re.compile(r"(?:\w+ )?id|e ?mail(?: address)?"),
)
_FOOTER = re.compile(r"(?:(?:grand |sub ?)?totals?\b[\W\d]*|`{3,}|~{3,})")
_UNIT = re.compile(r"-?|[(\[][^ ]{1,20}[)\]]")
_LONG_CELL_WORDS = 40
_TRIAL_ROWS = 50
_MAX_NAME_CHARACTERS = 60
_MAX_TITLES_NAMED = 12

Row = list[str]

# The default of 128 KB is below a long essay. The file's own size is the bound.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


def has_header(text: str) -> bool:
    """Whether the first line names a column of essays, among others."""
    titles = re.split(f"[{_SEPARATORS}]", text.lstrip()[:2000].partition("\n")[0])
    if len(titles) < 2 or any(title.startswith(" ") or not title for title in titles):
        return False
    return any(_ESSAY_TITLE.fullmatch(_plain(title.strip('"\r'))) for title in titles)


def essays(text: str, column: str | None) -> Iterator[tuple[str, str | InputError]]:
    """The place and the essay of each row. Rows are numbered as a spreadsheet shows them."""
    rows = _rows(text)
    at = _header_row(rows, column)
    header = [] if at is None else rows[at]
    first = 0 if at is None else at + 1
    body = [(n, row) for n, row in enumerate(rows[first:], first + 1) if _is_entry(row, header)]
    if not body:
        raise InputError("input.empty", "The table has no rows of essays.")
    index = _essay_column(header, [row for _, row in body], column)
    writer = _writer_columns(header, index)
    if header and len(body) > 1 and _gives_units(body[0][1], index, writer):
        del body[0]
    for number, row in body:
        name = " ".join(" ".join(row[i] for i in writer if i < len(row)).split())
        place = f"row {number}" + (f" ({name[:_MAX_NAME_CHARACTERS]})" if name else "")
        if header and len(row) > max(len(header), index + 1):
            message = "The row has more cells than the header; put its essay in quotation marks."
            yield place, InputError("input.damaged", message)
        else:
            yield place, row[index] if index < len(row) else ""


def _plain(title: str) -> str:
    return " ".join(re.sub(r"[_-]", " ", title).casefold().split())


def _is_long(cell: str) -> bool:
    return len(cell.split(maxsplit=_LONG_CELL_WORDS)) > _LONG_CELL_WORDS


def _is_entry(row: Row, header: Row) -> bool:
    """Not an empty row, the header again, a spreadsheet's total or the end of a pasted block."""
    if not row or row == header:
        return False
    first = next(cell for cell in row if cell.strip())
    return not _FOOTER.fullmatch(_plain(first)) or any(map(_is_long, row))


def _gives_units(row: Row, essay: int, writer: list[int]) -> bool:
    """Whether the row below the header has units, and neither an essay nor a writer."""
    cells = [cell for i, cell in enumerate(row) if not writer or i in (essay, *writer)]
    return all(_UNIT.fullmatch(cell.strip()) for cell in cells)


def _reader(text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=False)


def _rows(text: str) -> list[Row]:
    """Every row, without the empty cells at its end."""
    separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator))
    rows = list(_reader(text + "\n\0", separator))
    # The mark at the end is a row of its own unless a quoted cell ran on into it.
    if rows.pop() != ["\0"]:
        raise InputError(
            "input.damaged",
            f"A quotation mark in row {len(rows) + 1:,} is never closed; save the table again.",
        )
    for row in rows:
        while row and not row[-1].strip():
            row.pop()
    return rows


def _fit(text: str, separator: str) -> tuple[bool, float]:
    """How well a separator gives rows that are as wide as one of the first."""
    widths = [len(row) for row in islice(_reader(text, separator), _TRIAL_ROWS) if any(row)]
    usual = max(widths, key=widths.count, default=1)
    return usual > 1, widths.count(usual) / max(len(widths), 1)


def _header_row(rows: list[Row], column: str | None) -> int | None:
    """The header stands above the first essay, and may have a title above it."""
    end = next((n for n, row in enumerate(rows) if any(map(_is_long, row))), len(rows))

    def rank(number: int) -> tuple[bool, bool, int, bool]:
        titles = [_plain(cell) for cell in rows[number] if cell.strip()]
        wanted = column is not None and _plain(column) in titles
        known = len(titles) > 1 and any(map(_is_known_title, titles))
        return wanted, known, len(titles), any(map(_ESSAY_TITLE.fullmatch, titles))

    candidates = [n for n in range(end) if rows[n]]
    # A form's question can be as long as an essay.
    if end < len(rows) and (rank(end)[0] or _names_writers(rows[end])):
        candidates.append(end)
    best = max(candidates, key=rank, default=None)
    if best is not None and end < len(rows) and len(rows[best]) == 1 < len(rows[end]):
        wanted, _, _, names_essays = rank(best)
        return best if wanted or names_essays else None
    return best


def _is_known_title(title: str) -> bool:
    return any(pattern.fullmatch(title) for pattern in (_ESSAY_TITLE, *_WRITER_TITLES))


def _names_writers(row: Row) -> bool:
    """Whether a row names a column of writers. "Student" may as well be a cell's value."""
    titles = {_plain(cell) for cell in row if not _is_long(cell)} - {"student", "pupil", "author"}
    return any(p.fullmatch(title) for p in _WRITER_TITLES for title in titles)


def _essay_column(header: Row, body: list[Row], column: str | None) -> int:
    titles = [_plain(title) for title in header]
    if column is not None:
        if titles.count(_plain(column)) == 1:
            return titles.index(_plain(column))
        if column.isdecimal() and 0 < float(column) <= max(map(len, body)):
            return int(column) - 1
        raise _which(f'The table has no one column "{column}"', header, range(len(header)))
    long: dict[int, list[str]] = {}
    for row in body:
        for index in (index for index, cell in enumerate(row) if _is_long(cell)):
            long.setdefault(index, []).append(row[index])
    # The task is often repeated beside each essay.
    found = [i for i, cells in long.items() if len(set(cells)) > 1] or list(long)
    named = [i for i, title in enumerate(titles) if _ESSAY_TITLE.fullmatch(title)]
    # The title counts first: a teacher's feedback can be long in more rows than the essays are.
    titled = [i for i in named if i in found or len(long.get(i, ())) == 1]
    for choice in (titled, found, [] if found else named):
        if len(choice) == 1:
            return choice[0]
    if found:
        raise _which("Several columns could hold the essays", header, sorted(found))
    raise _which("No column looks like essays", header, range(len(header)))


def _which(fault: str, header: Row, among: range | list[int]) -> InputError:
    names = (
        f'"{header[i][:_MAX_NAME_CHARACTERS]}"' if i < len(header) else str(i + 1)
        for i in among[:_MAX_TITLES_NAMED]
    )
    listed = f": {', '.join(names)}" if among else ", by its number"
    return InputError("essay.which_column", f"{fault}; name one with --column{listed}.")


def _writer_columns(header: Row, essay: int) -> list[int]:
    for pattern in _WRITER_TITLES:
        found = [i for i, t in enumerate(header) if i != essay and pattern.fullmatch(_plain(t))]
        if found:
            return found[:2]
    return []
