"""The links and domains in a table or in JSON, where each record holds other fields too."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import IO, Any, NamedTuple

from vedette.qr.reputation.feeds.entries import entry_of
from vedette.qr.reputation.home import StoreError

MAX_LINE_CHARACTERS = 130_000
SEPARATORS = ",;\t|"

_FIELDS = "url urls link links uri ioc_value ioc indicator domain domains hostname host".split()
"""In order of preference: a table of links often gives their hosts too."""
_RANKS = {name: rank for rank, name in enumerate(_FIELDS)}
_LISTS = {_RANKS[name] for name in ("urls", "links", "domains")}
_OTHER_LINK = re.compile(r'(?:url|uri|link)[ "]*$', re.IGNORECASE)
"""Such a field may hold the bad link, or only a page that reports it."""
_PHRASE = re.compile(r"(?:phish(?:ing)?|bad|malicious|blocked|full)[ _-]?|[ _-]?name$")
_MAX_DEPTH = 100


@lru_cache(1024)
def rank_of(name: str) -> int | None:
    """Where a column or key of this name holds entries: the lower, the better."""
    name = name.strip(' "').lower()
    return _RANKS.get(name, _RANKS.get(_PHRASE.sub("", name)))


class Header(NamedTuple):
    """Where a table's entries lie."""

    first_row: int
    separator: str
    columns: list[int]
    other_links: list[int]


def find_header(head: Sequence[str]) -> Header | None:
    """Among a file's first lines, the last header above the rows: a title can look like one too."""
    header = None
    for number, line in enumerate(head):
        row = next((row for row in head[number + 1 :] if row.strip() and row[0] != "#"), "")
        for separator in SEPARATORS:
            # URLhaus writes its header as a comment.
            names = next(csv.reader([line.lstrip("# ")], delimiter=separator), [])
            ranks = zip(map(rank_of, names), count())
            columns = sorted((rank, column) for rank, column in ranks if rank is not None)
            if any("." in name and entry_of(name) for name in names):
                if header and line[0] != "#":
                    return header
            elif columns and len(names) > 1 and separator in row:
                links = [column for column, name in enumerate(names) if _OTHER_LINK.search(name)]
                header = Header(number + 1, separator, [column for _, column in columns], links)
                break
    return header


def in_table(lines: Iterable[str], header: Header, skip: Callable[[str], None]) -> Iterator[str]:
    """From each row, the first of the header's columns that is not empty."""
    _, separator, columns, other_links = header
    data = (line for line in lines if not line.startswith("#"))
    for row in csv.reader(data, delimiter=separator, skipinitialspace=True, strict=True):
        if cells := [row[column].strip() for column in columns if column < len(row)]:
            links = (row[column] for column in other_links if column < len(row))
            yield _link_before_host(next(filter(None, cells), ""), links)
        else:
            skip(separator.join(row))


def _link_before_host(written: str, links: Iterable[str]) -> str:
    """Where a record gives a page and its host, only the page is bad: the host may be shared."""
    if "/" not in written:
        for link in links:
            host, slash, _ = (entry_of(link) or "").partition("/")
            site = slash and entry_of(written)
            if site and f".{host}".endswith(f".{site.removeprefix('www.')}"):
                return link
    return written


@dataclass(slots=True)
class _Record:
    """A JSON object that is being read."""

    key: str = ""
    found: dict[int, list[str]] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)
    """The other fields that may hold a link."""

    def entries(self) -> Iterable[str]:
        if (best := min(self.found)) == _RANKS["url"]:
            return self.found[best]
        if best in _LISTS:
            # A list of links and a list of domains do not describe each other.
            return (one for rank in sorted(_LISTS & self.found.keys()) for one in self.found[rank])
        links = [value for key, value in self.others.items() if _OTHER_LINK.search(key)]
        return (_link_before_host(written, links) for written in self.found[best])


def in_json(text: IO[str]) -> Iterator[str]:
    """Each object's best field, and the strings of an outermost array. Takes JSON Lines too."""
    records: list[_Record] = []
    for event, value in _events(text):
        if event == "string":
            if not records:
                yield value
            elif (rank := rank_of((record := records[-1]).key)) is not None and value:
                record.found.setdefault(rank, []).append(value)
            elif "/" in value:
                record.others[record.key] = value
        elif event == "map_key":
            records[-1].key = value
        elif event == "start_map":
            records.append(_Record())
            if len(records) > _MAX_DEPTH:
                raise StoreError(f"Its JSON is nested over {_MAX_DEPTH} deep.")
        elif event == "end_map" and (record := records.pop()).found:
            yield from record.entries()


def _events(text: IO[str]) -> Iterator[tuple[str, Any]]:
    """As they come, since a list in JSON can be ten times the size of its links."""
    import ijson

    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    try:
        while chunk := text.read(MAX_LINE_CHARACTERS):
            parser.send(chunk.encode())
            if not events and len(chunk) == MAX_LINE_CHARACTERS:
                raise StoreError(f"It has a value of over {MAX_LINE_CHARACTERS:,} characters.")
            yield from events
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError) as error:
        raise StoreError("Its JSON is damaged or cut off.") from error
