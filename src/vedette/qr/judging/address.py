"""A web link as a browser reads it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from vedette.qr.judging.domains import Ownership
from vedette.qr.judging.knowledge import Knowledge, Popularity, Service

INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
"""Characters that take no space, direction marks among them."""

_MAX_HOST_LENGTH = 254
"""DNS knows no longer name."""
_WEB_SCHEME = re.compile(r"https?:", re.IGNORECASE)
_AUTHORITY = re.compile(r"(?:https?:)?[/\\]*([^/\\?#]*)", re.IGNORECASE)
_HEX_HOST = re.compile(r"0x[0-9a-f]{8}[:/]", re.IGNORECASE)
_IPV4 = re.compile(r"\d+\.\d+\.\d+\.\d+", re.ASCII)
# A browser drops these before it parses.
_DROPPED = str.maketrans("", "", "\t\n\r")
_TRIMMED = "".join(map(chr, range(0x21)))


class Tail(NamedTuple):
    """What follows the host. Query and fragment lack their leading mark."""

    path: str
    query: str
    fragment: str


@dataclass(frozen=True, slots=True)
class Address:
    """The parts of an http or https link, and what the lists say about its host."""

    written: str
    userinfo: str
    """The user name before `@`, or ":" where there is only a password."""
    host: str
    """Lower-case ASCII."""
    port: str
    tail: Tail
    numeric: bool
    ownership: Ownership
    domain: str
    popularity: Popularity
    service: Service | None

    @property
    def well_known(self) -> bool:
        """Whether many people visit the domain."""
        return self.popularity >= Popularity.VISITED

    @property
    def written_host(self) -> str:
        """The host, and any port, as the link spells them."""
        return _written_authority(self.written).rpartition("@")[2]


def _written_authority(text: str) -> str:
    match = _AUTHORITY.match(text)
    return match[1] if match else ""


def tidy(text: str) -> str:
    """`text` without what a browser ignores in an address."""
    text = text.strip(_TRIMMED)
    return text if text.isprintable() else text.translate(_DROPPED)


def has_web_scheme(text: str) -> bool:
    """Whether `text` starts with http: or https:, in any letter case."""
    return _WEB_SCHEME.match(text) is not None


def read_address(text: str, knowledge: Knowledge) -> Address | None:
    """Read a web link, with or without its scheme. None if a browser would open no site."""
    written = tidy(text)
    return _read(written, written, knowledge) or (
        # Phones find a link among such characters even where a parser gives up.
        None if written.isascii() else _read(INVISIBLE.sub("", written), written, knowledge)
    )


def _read(text: str, written: str, knowledge: Knowledge) -> Address | None:
    bare = not has_web_scheme(text)
    try:
        parts = knowledge.parse_url(f"https://{text}" if bare else text)
    except ValueError:
        return None
    host = parts["hostname"]
    if len(host) > _MAX_HOST_LENGTH:
        return None
    numeric = host[0] == "[" or _IPV4.fullmatch(host) is not None
    if numeric:
        # "12.50" is a price, though a browser would make an address of it.
        if bare and not (text.startswith((host, "//")) or _HEX_HOST.match(text)):
            return None
        ownership = Ownership("", host, "", hosted=False)
    elif bare and not ("." in host.strip(".") and knowledge.domains.has_real_ending(host)):
        return None
    else:
        ownership = knowledge.domains.split(host)
    domain, path = ownership.domain, parts["pathname"]
    return Address(
        written=written,
        userinfo=parts["username"] or (":" if parts["password"] else ""),
        host=host,
        port=parts["port"],
        tail=Tail(path, parts["search"][1:], parts["hash"][1:]),
        numeric=numeric,
        ownership=ownership,
        domain=domain,
        popularity=Popularity.UNLISTED if numeric else knowledge.popularity(domain),
        service=knowledge.service(host.rstrip("."), path),
    )
