"""The first half of a judgement: from a payload to its links, findings and model inputs."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from vedette.qr.judging.address import Address, has_web_scheme, read_address, tidy
from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.links import Link, examine_link
from vedette.qr.judging.mentions import mentioned_links, refang, spaced_out
from vedette.qr.judging.payloads.kinds import meaning_of
from vedette.qr.judging.payloads.meaning import Meaning
from vedette.qr.judging.redirects import unwrap
from vedette.qr.judging.signals import Signals, with_signals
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
_SECRET_OR_LINK = Finding(
    Weight.UNVERIFIED,
    "qr.secret_or_link",
    "What is given as a password could also be a link. It is masked, and was not judged.",
)
_TEXT = Meaning("text", "Shows text.")
# White space after which the host goes on, unseen by whoever reads the first line only.
_BREAK_IN_HOST = re.compile(r"https?://[^\s/?#]*\s+[.@-]\S", re.IGNORECASE)
_SPACES_IN_PATH = re.compile(r"https?://[^\s/?#]+[/?#]\S*[^\s/](?: [^\s@]+)+", re.IGNORECASE)


@dataclass(slots=True)
class Case:
    """All that the rules found in a payload."""

    meaning: Meaning | None = None
    """None where the payload is a web link, which is then the first of `links`."""
    links: list[Link] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Those that belong to no one link."""

    @property
    def destination(self) -> Link | None:
        """The first link that does more than forward, and never one that it merely names."""
        sites = [link for link in self.links if not link.only_forwards] or self.links[-1:]
        # An allowed site does not vouch for a stranger that it forwards to.
        return next((link for link in sites if not link.allowed), sites[0] if sites else None)


def prepare(payload: str, knowledge: Knowledge, signals: Sequence[Signals] = ()) -> Case:
    """Examine a payload, and each link that it mentions or forwards to."""
    case = Case()
    seen: set[str] = set()
    _gather(deque([(refang(payload), 0)]), seen, case, knowledge)
    if signals and (opened := case.destination):
        onward = deque((refang(one.redirect), 1) for one in signals if one.redirect)
        _gather(onward, seen, case, knowledge)
        case.links = with_signals(case.links, signals, opened)
    return case


def _gather(
    waiting: deque[tuple[str, int]], seen: set[str], case: Case, knowledge: Knowledge
) -> None:
    """Add each text, given with its depth, and all that lies inside it to `case`."""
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


def _examine(
    text: str, case: Case, knowledge: Knowledge, *, whole: bool
) -> tuple[Meaning | None, list[str]]:
    """Add what `text` itself shows to `case`. Returns its meaning and the links inside it."""
    if meaning := meaning_of(text):
        if meaning.finding:
            case.findings.append(meaning.finding)
        return meaning, _mentions(meaning.text, case, knowledge)
    address = read_address(text, knowledge)
    prose = len((text if has_web_scheme(text) else spaced_out(text)).split(maxsplit=1)) > 1
    inner = _mentions(text, case, knowledge) if prose or (whole and not address) else []
    if address is None or not _opens_whole(text, address, knowledge, prose=prose):
        if has_web_scheme(tidy(text)) and not (prose and inner):
            case.findings += [_MALFORMED, *invisible_characters(text, text, text)]
        # A scanner that opens all of "https://a.example\ninfo@b.example" lands on b.example.
        if address and address.userinfo and has_web_scheme(address.written):
            inner.append(address.host)
        return _TEXT, inner
    targets, rest, settled = unwrap(address, lambda target: _is_link(target, knowledge))
    case.links.append(examine_link(address, rest, knowledge, settled=settled))
    if targets:
        case.findings.append(_forwarding(address, settled=settled))
    return None, targets + inner


def _mentions(text: str, case: Case, knowledge: Knowledge) -> list[str]:
    links, secrets = mentioned_links(text)
    if any(_is_link(secret, knowledge) for secret in secrets):
        case.findings.append(_SECRET_OR_LINK)
    return links


def _opens_whole(text: str, address: Address, knowledge: Knowledge, *, prose: bool) -> bool:
    """Whether `text` is this one link, and not text that merely starts like it."""
    if not has_web_scheme(address.written) and not address.written.startswith("//"):
        return not prose and not (address.userinfo and address.tail == ("/", "", ""))
    if not prose:
        return True
    if _BREAK_IN_HOST.match(text.strip()):
        return "." in address.host and knowledge.domains.has_real_ending(address.host)
    return _SPACES_IN_PATH.fullmatch(text.strip()) is not None


def _is_link(text: str, knowledge: Knowledge) -> bool:
    return bool(meaning_of(text) or read_address(text, knowledge))


def _forwarding(address: Address, *, settled: bool) -> Finding:
    if settled:
        message = f"{address.host} only passes you on, so the link behind it was judged."
    else:
        message = f"{address.domain} may pass you on to a link that it carries. Both were judged."
    return Finding(Weight.NOTE, "qr.redirect", message)
