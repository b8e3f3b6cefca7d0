"""What the judgement knows about the web, handed in by its host."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple

from vedette.qr.judging.brands import Brands
from vedette.qr.judging.domains import Domains

UrlParser = Callable[[str], Mapping[str, str]]
"""A WHATWG parser: the attributes of a browser's `URL`, or ValueError."""


class Popularity(IntEnum):
    """How well a domain is known. Popular does not mean safe."""

    UNLISTED = 0
    LISTED = 1
    """In a ranking by traffic of any kind, which busy malicious domains enter too."""
    VISITED = 2
    """Among the million sites that people visit most."""
    TOP = 3
    """Among the top ten thousand."""


class Service(StrEnum):
    """A kind of site on which the domain does not tell who is behind a link."""

    SHORT = "short"
    FORM = "form"
    PAGE = "page"
    REDIRECTOR = "redirector"


class Feed(NamedTuple):
    """A list of known bad links and domains."""

    name: str
    holds: Callable[[str], bool]
    """Takes a host, or a link as `listing.link_entry` spells it."""


def _no_feeds(_host: str) -> Sequence[Feed]:
    return ()


@dataclass(frozen=True)
class Knowledge:
    """Offline lists, and the host's URL parser."""

    parse_url: UrlParser
    domains: Domains
    popularity: Callable[[str], Popularity]
    services: Mapping[str, tuple[tuple[str, Service], ...]]
    """For each host, the path prefixes that make it a service, longest first."""
    checkouts: frozenset[str]
    """Hosts on which other businesses take orders, bookings and payments."""
    brands: Brands
    confusables: Mapping[int, str]
    """For `str.translate`: letters of other alphabets to the ASCII that they look like."""
    feeds_for: Callable[[str], Sequence[Feed]] = _no_feeds
    """The user's feeds that may hold something about a host."""
    allowed: frozenset[str] = frozenset()
    """The domains that the user vouches for."""

    def service(self, host: str, path: str) -> Service | None:
        """The kind of service at `host` or a parent of it."""
        while "." in host:
            for prefix, kind in self.services.get(host, ()):
                if path.lower().startswith(prefix):
                    return kind
            host = host.partition(".")[2]
        return None

    def is_checkout(self, host: str) -> bool:
        """Whether `host`, or a parent of it, is an ordering or payment service."""
        labels = host.rstrip(".").split(".")
        return any(".".join(labels[start:]) in self.checkouts for start in range(len(labels)))
