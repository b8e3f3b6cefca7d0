"""What the user's feeds and allowed domains say about a link."""

import re
from collections.abc import Iterator
from itertools import accumulate

from vedette.qr.judging.address import Address, Tail
from vedette.qr.judging.encoded import unescape
from vedette.qr.judging.findings import Finding, Source, Weight
from vedette.qr.judging.knowledge import Knowledge

_MAX_PARTS = 12
"""Of a path or a query, tried one after another."""
_SLASHES = re.compile("/{2,}")
# Campaign and click counters, which say nothing about the page.
_TRACKING = re.compile(r"(?:^|&)(?:utm_\w+|fbclid|gclid|msclkid|igshid|mc_[ce]id)=[^&]*", re.I)


def without_tracking(query: str) -> str:
    """A query without the fields that only count visitors."""
    return query and _TRACKING.sub("", query).lstrip("&")


def link_entry(host: str, tail: Tail) -> str:
    """A link as feeds hold it: without scheme, `www.`, port or tracking. It always has a slash."""
    return "".join(_parts(host, tail))


def _parts(host: str, tail: Tail) -> tuple[str, str, str]:
    path = _SLASHES.sub("/", unescape(tail.path)).strip("/")
    query, fragment = unescape(without_tracking(tail.query)), unescape(tail.fragment)
    # Elsewhere a fragment names a spot on the page, or the victim.
    is_route = fragment.startswith(("/", "!")) or (fragment and not path and "@" not in fragment)
    page = f"{host.rstrip('.').removeprefix('www.')}/{path}"
    return page, query and f"?{query}", f"#{fragment}" if is_route else ""


def listings(address: Address, knowledge: Knowledge) -> list[Finding]:
    """A finding for each feed that lists the link, its site, or something close to it."""
    feeds = knowledge.feeds_for(address.host)
    if not feeds:
        return []
    entries = list(_entries(address, _allowed_name(address, knowledge)))
    findings = []
    for feed in feeds:
        for entry, weight, what in entries:
            if feed.holds(entry):
                code = "qr.listed" if weight is Weight.BLOCK else "qr.near_listed"
                message = f'The feed "{feed.name}" lists {what}.'
                findings.append(Finding(weight, code, message, Source.REPUTATION))
                break
    return findings


def _entries(address: Address, allowed: str | None) -> Iterator[tuple[str, Weight, str]]:
    """Every entry that would speak against the link, the weightiest first.

    An `allowed` domain outweighs all but the link itself, and hosts below that domain.
    """
    page, query, fragment = _parts(address.host, address.tail)
    # Whoever makes the code can add fields that the page ignores.
    starts = accumulate(query.split("&")[:_MAX_PARTS], "{}&{}".format)
    for end in dict.fromkeys((query + fragment, query, *starts, "")):
        yield page + end, Weight.BLOCK, f"this link on {address.domain}"
    # People take `www.` for the site itself, but not for its other hosts.
    site = address.host.rstrip(".").removeprefix("www.")
    for name in dict.fromkeys((f"www.{site}", *_names(address))):
        if (shown := name.removeprefix("www.")) == allowed:
            return
        yield name, Weight.BLOCK, f"the site {shown}"
    if address.ownership.hosted:
        provider = address.ownership.suffix
        yield provider, Weight.WARNING, f"{provider}, where this site has its address"
    if not address.well_known and not address.service:
        folders = accumulate(page.split("/")[:-1][:_MAX_PARTS], "{}/{}".format)
        for folder in folders:
            entry = folder if "/" in folder else f"{folder}/"
            yield entry, Weight.WARNING, f"a page above this one on {address.domain}"


def _names(address: Address) -> Iterator[str]:
    """The host, and each parent that has the same owner."""
    name = address.host.rstrip(".")
    while len(name) >= len(address.domain):
        yield name
        name = name.partition(".")[2]
        if not name:
            return


def allowance(address: Address, knowledge: Knowledge) -> Finding | None:
    """The user's word for a site. It does not reach the parts where anyone can publish."""
    if not knowledge.allowed or not (name := _allowed_name(address, knowledge)):
        return None
    message = f"{name} is one of your allowed domains."
    return Finding(Weight.NOTE, "qr.allowed", message, Source.REPUTATION)


def _allowed_name(address: Address, knowledge: Knowledge) -> str | None:
    names = () if address.service else _names(address)
    return next((name for name in names if name in knowledge.allowed), None)
