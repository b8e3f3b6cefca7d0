"""The web addresses that are printed beside a code, and whether one of them is the code's."""

import re
from collections.abc import Iterator

from vedette.qr.judging.address import Address, has_web_scheme, read_address
from vedette.qr.judging.context.agreement import Agreement, agreement
from vedette.qr.judging.context.words import is_about_a_code
from vedette.qr.judging.findings import CHECK_LIFT, Finding, Source, Weight
from vedette.qr.judging.knowledge import Knowledge, Popularity, Service
from vedette.qr.judging.mentions import mentioned_links

_MAX_ADDRESSES = 20
_SHORTEST_NAME = 3
_MOST_OWN_SITES = 2
_LONGEST_TYPED_REST = 30
# How mail programs keep a hyperlink in plain text: as a footnote, or in brackets after its words.
_HYPERLINK = re.compile(r"(?:\[\d+\]:? |<|\]\()https?://")
_CREDIT = re.compile(
    r"\b(?:(?:design(?:ed)?|made|built|printed|photos?|sponsored) by|rated .{0,20}on|us on"
    r"|also (?:\w+ )?(?:at|on)|auch (?:auf|bei)|aussi sur|también en):? \S+",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"(?<=\w[-.])\n|\n(?=\.\w)")
# A business has its profile, reviews or place on these, beside its own address.
_PROFILES = frozenset(
    """facebook.com fb.com fb.me instagram.com linkedin.com pinterest.com t.me tiktok.com x.com
    twitter.com wa.me whatsapp.com youtube.com youtu.be threads.net bsky.app github.com g.page
    spotify.com tripadvisor.com trustpilot.com yelp.com""".split()
)
_MAPS = re.compile(r"maps\.(?:google|apple)\.com/|(?:www|search)\.google\.com/(?:maps|local)/")
_PLAIN_ENDINGS = frozenset("com org net gov edu info biz example test".split())
# After a full stop without its space, or in a file's name, these are not countries.
_WORDS = frozenset(
    """ai al am as at be by cc do es ga go im in is la ma md me my no pm ps py rs se sh si so st to
    us""".split()
)


def check_printed(
    passage: str, whole: str, opened: Address, knowledge: Knowledge, *, go_between: bool
) -> Finding | None:
    """What speaks against `opened` in the addresses of a text and of its passage about the code."""
    # The links of a mail or a page lead anywhere.
    if _HYPERLINK.search(whole) or not is_about_a_code(whole):
        return None
    own = _own_address(_printed_addresses(_CREDIT.sub("", passage), knowledge))
    if own is None or agreement(own, opened, knowledge) is Agreement.SAME:
        return None
    rated = ((agreement(one, opened, knowledge), one) for one in _readings(whole, knowledge))
    best, closest = max([(Agreement.DIFFERENT, own), *rated], key=lambda pair: pair[0])
    if best is Agreement.SAME:
        return None
    profile = opened.domain in _PROFILES or bool(_MAPS.match(opened.host + opened.tail.path))
    return _finding(best, closest, opened, go_between=go_between or profile)


def _finding(best: Agreement, printed: Address, opened: Address, *, go_between: bool) -> Finding:
    code = "qr.printed_address_differs"
    message = f"The sign says {printed.domain}, but the code opens {opened.domain}"
    if best is Agreement.ALIKE:
        code = "qr.printed_address_unclear"
        message = (
            f"The sign seems to say {printed.domain}, and the code opens {opened.domain}. "
            "The sign may have been misread: compare the two letter by letter."
        )
    elif best is Agreement.OTHER_ACCOUNT:
        message = f"The sign names one page on {opened.domain}, but the code opens another."
    elif go_between:
        message += ", a service that anyone can use. Check whose page it shows."
    elif printed.service is Service.SHORT:
        message += ". Where the printed short link leads cannot be seen."
    else:
        return Finding(Weight.WARNING, code, f"{message}.", Source.WORDS, CHECK_LIFT)
    return Finding(Weight.UNVERIFIED, code, message, Source.WORDS)


def _readings(text: str, knowledge: Knowledge) -> Iterator[Address]:
    """The addresses as they stand, and with lines joined where one may have been wrapped."""
    for reading in dict.fromkeys((text, _WRAPPED.sub("", text))):
        yield from _printed_addresses(reading, knowledge)


def _printed_addresses(text: str, knowledge: Knowledge) -> list[Address]:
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


def _own_address(printed: list[Address]) -> Address | None:
    """The one that a reader would take for the sign's own site, if any stands out."""
    sites = [address for address in printed if address.domain not in _PROFILES]
    count = len({address.domain for address in sites})
    if count > 1:
        sites = [a for a in sites if len(a.written) - len(a.host) <= _LONGEST_TYPED_REST]
    return sites[0] if sites and count <= _MOST_OWN_SITES else None
