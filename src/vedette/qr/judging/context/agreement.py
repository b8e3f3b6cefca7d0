"""Whether a printed address is the one that a code opens, allowing for OCR's slips."""

import re
from difflib import SequenceMatcher
from enum import IntEnum

from vedette.qr.judging.address import Address, has_web_scheme
from vedette.qr.judging.brands import deletions, shape
from vedette.qr.judging.knowledge import Knowledge

_SHORTEST_PAGE = 4
_LONG_NAME = 12
_LEAST_LIKENESS = 0.8
_SAME_LOOK = str.maketrans("ce8jv", "oobly", ".-_ ")
_REPEATED = re.compile(r"(.)\1+")
_DIGIT_FOR_LETTER = re.compile(r"(?<=[a-z])[01345](?=[a-z.])")


class Agreement(IntEnum):
    """From the worst."""

    DIFFERENT = 0
    OTHER_ACCOUNT = 1
    """The same payment service, but somebody else's page on it."""
    ALIKE = 2
    """Either OCR slipped, or the code opens a look-alike."""
    SAME = 3


def agreement(printed: Address, opened: Address, knowledge: Knowledge) -> Agreement:
    """SAME also for another site of the printed one's owner."""
    if printed.domain == opened.domain:
        accounts = [_page(one).partition("/")[0] for one in (printed, opened)]
        if knowledge.is_checkout(opened.host) and all(accounts) and not _alike(*accounts):
            return Agreement.OTHER_ACCOUNT
        return Agreement.SAME
    owner = knowledge.brands.owner(printed.domain)
    if owner and opened.domain in owner.domains:
        return Agreement.SAME
    if opened.well_known and printed.ownership.name == opened.ownership.name:
        return Agreement.SAME
    # A site that exists was read rightly, and a near miss of it is the oldest trick.
    if printed.popularity > opened.popularity or (owner and not opened.well_known):
        return Agreement.DIFFERENT
    if _only_joined_up(printed, opened):
        return Agreement.SAME
    if opened.well_known and not opened.service:
        # Nobody gets a much-visited site as the look-alike of an unknown one.
        same_page = len(_page(printed)) >= _SHORTEST_PAGE and _page(printed) == _page(opened)
        if same_page or _alike(printed.domain, opened.domain) or _misread(printed, opened):
            return Agreement.SAME
    elif _digits(opened) <= _digits(printed) and _misread(printed, opened):
        return Agreement.ALIKE
    return Agreement.DIFFERENT


def _page(address: Address) -> str:
    return address.tail.path.strip("/").lower()


def _alike(first: str, second: str) -> bool:
    return SequenceMatcher(None, first, second).ratio() >= _LEAST_LIKENESS


def _only_joined_up(printed: Address, opened: Address) -> bool:
    """Whether the code's domain is there to the letter, with `www` or a slash read into it."""
    start = printed.domain.removesuffix(opened.domain)
    return start == "www" or (start == "l" and has_web_scheme(printed.written))


def _misread(printed: Address, opened: Address) -> bool:
    """Whether confusable or lost letters, or a dot lost or added, make the difference."""
    meant, whole = _look(opened.domain), _look(opened.host.removeprefix("www."))
    is_long = len(opened.ownership.name) >= _LONG_NAME
    start = _look(printed.host + printed.tail.path.replace("/", "l"))
    return (
        printed.domain == opened.domain[:-1]
        or (is_long and printed.domain in deletions(opened.domain))
        or _look(printed.domain) == meant
        or _look(printed.host).removeprefix("w") in (meant, whole)
        or any(start.removeprefix(www).startswith(whole + "l") for www in ("", "w"))
    )


def _digits(address: Address) -> int:
    return len(_DIGIT_FOR_LETTER.findall(address.domain))


def _look(host: str) -> str:
    return _REPEATED.sub(r"\1", shape(host).replace("cl", "d").translate(_SAME_LOOK))
