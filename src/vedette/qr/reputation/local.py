"""The user's feeds and lists as they are at this moment."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vedette.core.folders import HOME_VARIABLE
from vedette.qr.reputation.feeds.table import SUFFIX, Table, site_of
from vedette.qr.reputation.home import StoreError, home, unreadable_lists
from vedette.qr.reputation.own import Own, read_own

if TYPE_CHECKING:
    from vedette.qr.judging.knowledge import Feed, Knowledge

_COARSEST_CLOCK_NS = 2_500_000_000
"""A folder that changed this recently may change again and keep its time stamp."""
_LOOK_AGAIN_NS = 1_000_000_000
"""A file that is edited in place, or behind a link, leaves its folder's time stamp as it was."""


@dataclass(frozen=True, eq=False)
class LocalLists:
    """One state of the user's folder."""

    feeds: Sequence[Table]
    own: Own

    @cached_property
    def fingerprint(self) -> str:
        """Differs wherever a verdict could."""
        return repr([(feed.name, feed.heading.digest) for feed in self.feeds]) + self.own.to_json()

    def added_to(self, knowledge: "Knowledge") -> "Knowledge":
        """A bundle's knowledge, and the user's."""
        from vedette.qr.judging.knowledge import Feed

        feeds = [(table.may_hold, Feed(table.name, table.holds)) for table in self.feeds]

        def feeds_for(host: str) -> "list[Feed]":
            site = site_of(host.rstrip("."))
            return [feed for may_hold, feed in feeds if may_hold(site)]

        brands = self.own.brands.values()
        return replace(
            knowledge,
            feeds_for=feeds_for if feeds else knowledge.feeds_for,
            allowed=frozenset(self.own.allowed).union(*(brand.domains for brand in brands)),
            brands=knowledge.brands.extended(brands) if brands else knowledge.brands,
        )


NO_LISTS = LocalLists((), Own())

_Files = list[tuple[str, int, int, int]]
_last: tuple[Path | None, tuple[int, int] | None, _Files, LocalLists] = (None, None, [], NO_LISTS)


def local_lists() -> LocalLists:
    """The same object until something changes, for the price of one `stat`."""
    global _last
    folder = home().lists
    try:
        changed = os.stat(folder).st_mtime_ns  # noqa: PTH116 - this runs for every check
    except (FileNotFoundError, NotADirectoryError):
        return NO_LISTS
    except OSError as error:
        # A service may have no folders of its own, but one that was named must not be passed over.
        if isinstance(error, PermissionError) and not os.environ.get(HOME_VARIABLE):
            return NO_LISTS
        raise unreadable_lists(error) from error
    stamp = (changed, time.monotonic_ns() // _LOOK_AGAIN_NS)
    last_folder, last_stamp, last_files, lists = _last
    if folder is last_folder and stamp == last_stamp:
        return lists
    settled = abs(time.time_ns() - changed) > _COARSEST_CLOCK_NS
    try:
        files = _files(folder)
        if folder is not last_folder or files != last_files:
            feeds = [Table(folder / name) for name, *_ in files if name.endswith(SUFFIX)]
            lists = LocalLists(feeds, read_own(folder))
    except FileNotFoundError as error:
        if os.path.lexists(error.filename):
            raise StoreError(f"{error.filename} links to a file that is gone.") from error
        # A feed was removed between two of these steps.
        return local_lists()
    except OSError as error:
        raise unreadable_lists(error) from error
    _last = (folder, stamp if settled else None, files, lists)
    return lists


def _files(folder: Path) -> _Files:
    with os.scandir(folder) as entries:
        found = [(entry.name, entry.stat()) for entry in entries if entry.name[0] != "."]
    return sorted((name, s.st_ino, s.st_size, s.st_mtime_ns) for name, s in found)
