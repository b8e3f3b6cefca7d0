"""One line or cell of a list, spelt as the judgement will ask for it."""

import re

from vedette.qr.judging.address import Tail, has_web_scheme
from vedette.qr.judging.listing import link_entry
from vedette.qr.judging.mentions import refang
from vedette.qr.reputation.lists import parse_url

# Most entries are spelt as a browser would spell them, and parsing is most of an import's work.
_PLAIN = re.compile(
    r"(https?://)?((?>[a-z0-9_-]++\.)++[a-z]{2,}+)((?>/[\w~-][\w.~-]*+)*+/?)", re.ASCII
)
_HOST = re.compile(r"(?:[a-z0-9_-]+\.)+(?:[a-z][a-z0-9-]+|\d+)|\[[0-9a-f:]+\]")
_WILDCARD = re.compile(r"^(?:\*?\.|\|\|)|\^(?:\$\S*)?$")
_NETWORK = re.compile(r"[\d.]+/\d\d?")


def entry_of(text: str) -> str | None:
    """A domain as its host, a link as `link_entry` spells it, and anything else as None."""
    if plain := _PLAIN.fullmatch(text):
        scheme, host, path = plain.groups()
        return f"{host.removeprefix('www.')}/{path.strip('/')}" if scheme or path else host
    return parsed_entry(text)


def parsed_entry(text: str) -> str | None:
    """`entry_of`, by way of the URL parser."""
    text = refang(text.strip().strip("\"'"))
    bare = not has_web_scheme(text)
    if bare:
        text = _WILDCARD.sub("", text.rstrip(",;"))
        # One sender's address must not condemn a mail provider.
        if "@" in text.partition("/")[0] or _NETWORK.fullmatch(text):
            return None
    try:
        parts = parse_url(f"https://{text}" if bare else text)
    except ValueError:
        return None
    host = parts["hostname"].rstrip(".")
    # To a browser, a row number or a date is a numeric address.
    if not _HOST.fullmatch(host) or (bare and host[-1].isdigit() and host not in text.lower()):
        return None
    if bare and not any(mark in text for mark in "/?#"):
        return host
    return link_entry(host, Tail(parts["pathname"], parts["search"][1:], parts["hash"][1:]))
