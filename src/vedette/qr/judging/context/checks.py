"""Checks between the inputs: does the sign agree with the code on it?"""

from dataclasses import dataclass

from vedette.qr.judging.address import Address
from vedette.qr.judging.brands import Brand
from vedette.qr.judging.case import Case
from vedette.qr.judging.context import voice
from vedette.qr.judging.context.features import ContextView, view_of
from vedette.qr.judging.context.pressure import Demands, demands_of
from vedette.qr.judging.context.printed import agrees, cites_links, own_address, printed_addresses
from vedette.qr.judging.context.words import folded, is_about_a_code, passage, plain_words
from vedette.qr.judging.findings import Finding, Source, Weight
from vedette.qr.judging.knowledge import Knowledge, Service
from vedette.qr.judging.links import Link
from vedette.qr.judging.sighting import MAX_TEXT_CHARACTERS, Sighting

CHECK_LIFT = 0.8
"""Enough that a failed check on top of another warning comes to BLOCK."""

COVERED = Finding(
    Weight.WARNING,
    "qr.code_on_code",
    "This code seems to sit on top of another one, as a fraudster's sticker would. "
    "Look and feel for a sticker before you use it.",
    Source.PICTURE,
    CHECK_LIFT,
)

_SHORTEST_NAME = 4


@dataclass(frozen=True, slots=True)
class Context:
    """What the rules found around a code, and what is left for the network."""

    findings: list[Finding]
    view: ContextView | None


def examine_context(sighting: Sighting, case: Case, knowledge: Knowledge) -> Context | None:
    """None where nothing was seen but the payload."""
    if not (sighting.text or sighting.surroundings or sighting.on_another):
        return None
    findings = [COVERED] if sighting.on_another else []
    words, host, facts = "", "", set[str]()
    link = case.destination
    # The address in a contact card or a Wi-Fi name is not what the sign is about.
    if link and not link.allowed and (case.meaning is None or case.meaning.kind == "text"):
        whole = sighting.text[:MAX_TEXT_CHARACTERS]
        text = passage(whole)
        words, host = plain_words(text), link.address.host
        more, facts = _compare(text, whole, words, link, knowledge)
        findings += more
    seen = words or sighting.surroundings
    return Context(findings, view_of(words, host, sighting.surroundings, facts) if seen else None)


def _compare(
    text: str, whole: str, words: str, link: Link, knowledge: Knowledge
) -> tuple[list[Finding], set[str]]:
    address, demands = link.address, demands_of(words)
    checkout = knowledge.is_checkout(address.host)
    hidden = any(finding.code == "qr.destination_hidden" for finding in link.findings)
    short = hidden and address.service not in (Service.FORM, Service.PAGE)
    findings = []

    comparable = is_about_a_code(whole) and not cites_links(whole)
    other = own_address(printed_addresses(text, knowledge)) if comparable else None
    if other and not _is_printed(address, (text, whole), knowledge):
        findings.append(_differs(other, address, go_between=checkout or short))

    brand = voice.speaker(text, knowledge.brands)
    owned = not hidden and any(
        _owns(b, address) for b in voice.named(folded(text), knowledge.brands)
    )
    stranger = brand is not None and not owned
    if brand and stranger:
        asks = demands.credentials or (demands.payment and not checkout)
        unknown = hidden or not address.well_known
        findings.append(_posing(brand, address, sure=brand.imitated and asks and unknown))
    if demands.wanted:
        findings.append(_demanding(demands))

    name = address.ownership.name.replace("-", "")
    facts = {
        "link_is_named": len(name) >= _SHORTEST_NAME and name in words.replace(" ", ""),
        "link_is_the_brands": owned,
        "link_is_a_strangers": stranger,
        "link_is_hidden": hidden,
        "link_is_checkout": checkout,
        "asks_credentials": demands.credentials,
        "asks_payment": demands.payment,
        "is_urgent": demands.urgent,
    }
    return findings, {fact for fact, holds in facts.items() if holds}


def _is_printed(opened: Address, texts: tuple[str, ...], knowledge: Knowledge) -> bool:
    printed = (one for text in dict.fromkeys(texts) for one in printed_addresses(text, knowledge))
    return any(agrees(one, opened, knowledge) for one in printed)


def _owns(brand: Brand, address: Address) -> bool:
    """Brands have more country domains than any list holds."""
    own_name = address.well_known and address.ownership.name in brand.words
    return own_name or address.domain in brand.domains


def _differs(printed: Address, opened: Address, *, go_between: bool) -> Finding:
    code = "qr.printed_address_differs"
    message = f"The sign says {printed.domain}, but the code opens {opened.domain}"
    if go_between:
        message += ", a service that anyone can use. Check whose page it shows."
        return Finding(Weight.UNVERIFIED, code, message, Source.WORDS)
    return Finding(Weight.WARNING, code, f"{message}.", Source.WORDS, CHECK_LIFT)


def _posing(brand: Brand, opened: Address, *, sure: bool) -> Finding:
    message = (
        f"The words speak as {brand.name}, but the code opens {opened.domain}, which is not among "
        f"that brand's known sites. Its own is {brand.domains[0]}."
    )
    weight, lift = (Weight.WARNING, CHECK_LIFT) if sure else (Weight.HINT, 0.0)
    return Finding(weight, "qr.brand_differs", message, Source.WORDS, lift)


def _demanding(demands: Demands) -> Finding:
    verb = "press" if demands.urgent else "ask"
    message = f"The words beside the code {verb} you to {demands.wanted}."
    weight = Weight.NOTE if demands.urgent else Weight.HINT
    return Finding(weight, "qr.pressing_words", message, Source.WORDS)
