"""The first half of a judgement: from a payload to its links, findings and model inputs."""

from collections import deque
from dataclasses import dataclass, field

from vedette.qr.judging.address import Address, has_web_scheme, read_address, tidy
from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.knowledge import Knowledge, Service
from vedette.qr.judging.links import Link, examine_link
from vedette.qr.judging.mentions import mentioned_links, refang
from vedette.qr.judging.payloads.kinds import meaning_of
from vedette.qr.judging.payloads.meaning import Meaning
from vedette.qr.judging.redirects import unwrap
from vedette.qr.judging.tricks import invisible_characters

MAX_DEPTH = 8
"""Links inside links. Real mail reaches three or four."""

_TOO_DEEP = Finding(
    Weight.WARNING,
    "qr.too_many_redirects",
    f"Links are wrapped in each other more than {MAX_DEPTH} deep, which hides where they end.",
)
_MALFORMED = Finding(
    Weight.UNVERIFIED,
    "qr.malformed_link",
    "This starts like a web link, but is not a valid one, so where it leads cannot be told.",
)
_TEXT = Meaning("text", "Shows text.")


@dataclass(slots=True)
class Case:
    """All that the rules found in a payload."""

    meaning: Meaning | None = None
    """None where the payload is a web link, which is then the first of `links`."""
    links: list[Link] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Those that belong to no one link."""


def prepare(payload: str, knowledge: Knowledge) -> Case:
    """Examine a payload, and each link that it mentions or forwards to."""
    case = Case()
    seen: set[str] = set()
    waiting = deque([(refang(payload), 0)])
    while waiting:
        text, depth = waiting.popleft()
        if text in seen:
            continue
        seen.add(text)
        if depth > MAX_DEPTH:
            case.findings.append(_TOO_DEEP)
            continue
        meaning, inner = _examine(text, case, knowledge, whole=depth == 0)
        if depth == 0:
            case.meaning = meaning
        waiting.extend((item, depth + 1) for item in inner)
    return case


def _examine(
    text: str, case: Case, knowledge: Knowledge, *, whole: bool
) -> tuple[Meaning | None, list[str]]:
    """Add what `text` itself shows to `case`. Returns its meaning and the links inside it."""
    if meaning := meaning_of(text):
        if meaning.finding:
            case.findings.append(meaning.finding)
        return meaning, list(mentioned_links(meaning.text))
    # Some scanners open such a text whole, and others underline the links in it.
    spaced = len(text.split(maxsplit=1)) > 1
    address = _address(text, knowledge, spaced=spaced)
    if address is None:
        mentions = (
            [link for link in mentioned_links(text) if link != text] if whole or spaced else []
        )
        if has_web_scheme(tidy(text)) and not (spaced and mentions):
            case.findings += [_MALFORMED, *invisible_characters(text, text, text)]
        return _TEXT, mentions
    targets, rest = unwrap(address)
    targets = [target for target in targets if _leads_somewhere(target, knowledge)]
    case.links.append(examine_link(address, rest, knowledge, forwards=bool(targets)))
    if targets:
        case.findings.append(_forwarding(address))
    return None, [*targets, *mentioned_links(text)] if spaced else targets


def _address(text: str, knowledge: Knowledge, *, spaced: bool) -> Address | None:
    address = read_address(text, knowledge)
    if address is None:
        return None
    if has_web_scheme(address.written) or address.written.startswith("//"):
        # Joined across a line break, "https://shop.example" and "Thanks" make no real host.
        joined = spaced and not address.numeric and "." in address.host
        return None if joined and not knowledge.domains.has_real_ending(address.host) else address
    # Without a scheme, `alex@company.example` is an e-mail address and not a disguised link.
    is_email = address.userinfo and address.tail == ("/", "", "")
    return None if is_email or spaced else address


def _leads_somewhere(target: str, knowledge: Knowledge) -> bool:
    return bool(meaning_of(target) or read_address(target, knowledge))


def _forwarding(address: Address) -> Finding:
    if address.service is Service.REDIRECTOR:
        message = f"{address.host} only passes you on, so the link behind it was judged."
    else:
        message = f"{address.domain} may pass you on to a link that it carries. Both were judged."
    return Finding(Weight.NOTE, "qr.redirect", message)
