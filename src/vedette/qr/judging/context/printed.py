"""The web addresses that are printed beside a code, and whether one of them is the code's."""

import re
from difflib import SequenceMatcher

from vedette.qr.judging.address import Address, has_web_scheme, read_address
from vedette.qr.judging.brands import shape
from vedette.qr.judging.knowledge import Knowledge, Popularity
from vedette.qr.judging.mentions import mentioned_links

_MAX_ADDRESSES = 20
_SHORTEST_NAME = 3
_LEAST_LIKENESS = 0.8
_MOST_OWN_SITES = 2
_LONGEST_TYPED_REST = 30
# How mail programs keep a hyperlink in plain text: as a footnote, or in brackets after its words.
_HYPERLINK = re.compile(r"(?:\[\d+\]:? |<|\]\()https?://")
# Signs name these for a profile or an app, not as their own address.
_PROFILES = frozenset(
    """facebook.com fb.com fb.me instagram.com linkedin.com pinterest.com t.me tiktok.com x.com
    twitter.com wa.me youtube.com youtu.be threads.net bsky.app github.com""".split()
)
_PLAIN_ENDINGS = frozenset("com org net gov edu info biz example test".split())
# After a full stop without its space, or in a file's name, these are not countries.
_WORDS = frozenset(
    """ai al am as at be by cc do es ga go im in is la ma md me my no pm ps py rs se sh si so st to
    us""".split()
)
_SAME_LOOK = str.maketrans("ce8jv", "oobly", ".-_ ")
_REPEATED = re.compile(r"(.)\1+")
_DIGIT_FOR_LETTER = re.compile(r"(?<=[a-z])[01345](?=[a-z.])")


def printed_addresses(text: str, knowledge: Knowledge) -> list[Address]:
    """The sites that `text` gives, in its order."""
    found = (read_address(link, knowledge) for link in mentioned_links(text)[0][:_MAX_ADDRESSES])
    lines = {line.strip() for line in text.splitlines()}
    return [a for a in found if a and not a.numeric and _is_meant(a, alone=a.written in lines)]


def _is_meant(address: Address, *, alone: bool) -> bool:
    """Whether it is an address, and not two sentences run together or the name of a product."""
    written = address.written
    if has_web_scheme(written) or written.lower().startswith("www."):
        return True
    _, name, suffix, _ = address.ownership
    if len(name) < _SHORTEST_NAME and address.tail.path == "/":
        return False
    if address.tail.path != "/" or "." in suffix:
        return True
    if suffix in _PLAIN_ENDINGS:
        return not written.endswith((".NET", ".Net")) or alone
    if len(suffix) == 2 and suffix not in _WORDS:
        return alone or written.islower() or address.popularity > Popularity.UNLISTED
    return written.islower() and (alone or address.popularity > Popularity.UNLISTED)


def own_address(printed: list[Address]) -> Address | None:
    """The one that a reader would take for the sign's own site, if any stands out."""
    sites = [address for address in printed if address.domain not in _PROFILES]
    count = len({address.domain for address in sites})
    if count > 1:
        sites = [a for a in sites if len(a.written) - len(a.host) <= _LONGEST_TYPED_REST]
    return sites[0] if sites and count <= _MOST_OWN_SITES else None


def cites_links(text: str) -> bool:
    """Whether it is a mail or page with hyperlinks, which lead anywhere, and not a sign."""
    return _HYPERLINK.search(text) is not None


def agrees(printed: Address, opened: Address, knowledge: Knowledge) -> bool:
    """Whether the code opens the printed site, its owner's, or what OCR misread as it."""
    if printed.domain == opened.domain:
        return True
    owner = knowledge.brands.owner(printed.domain)
    if owner and opened.domain in owner.domains:
        return True
    if opened.well_known and printed.ownership.name == opened.ownership.name:
        return True
    # A site that exists was read rightly, and a near miss of it is the oldest trick.
    if printed.popularity > opened.popularity or (owner and not opened.well_known):
        return False
    if _cut_or_smudged(printed, opened):
        return True
    if not opened.well_known and _digits_for_letters(opened) > _digits_for_letters(printed):
        return False
    seen, meant = _look(printed.host), _look(opened.domain)
    return _look(printed.domain) == meant or _run_together(seen, meant, printed, opened)


def _cut_or_smudged(printed: Address, opened: Address) -> bool:
    """Slips that a fraudster gains little by imitating."""
    seen, meant = printed.domain, opened.domain
    if meant[:-1] == seen or (seen[1:] == meant and has_web_scheme(printed.written)):
        return True
    if not opened.well_known or opened.service:
        return False
    # Nobody registers a much-visited site as the look-alike of an unknown one.
    path = printed.tail.path.strip("/").lower()
    same_page = len(path) > _SHORTEST_NAME and path == opened.tail.path.strip("/").lower()
    return same_page or SequenceMatcher(None, seen, meant).ratio() >= _LEAST_LIKENESS


def _digits_for_letters(address: Address) -> int:
    return len(_DIGIT_FOR_LETTER.findall(address.domain))


def _look(host: str) -> str:
    """The same text for names that OCR confuses."""
    return _REPEATED.sub(r"\1", shape(host).replace("cl", "d").translate(_SAME_LOOK))


def _run_together(seen: str, meant: str, printed: Address, opened: Address) -> bool:
    """Whether OCR lost a dot, or added one, somewhere in the code's own host."""
    whole = _look(opened.host.removeprefix("www."))
    start = _look(printed.host + printed.tail.path.replace("/", "l"))
    return seen.removeprefix("w") in (meant, whole) or any(
        start.removeprefix(www).startswith(whole + "l") for www in ("", "w")
    )
