"""Checks between the inputs: does the sign agree with the code on it?"""

from dataclasses import dataclass

from vedette.qr.judging.address import Address
from vedette.qr.judging.brands import Brand
from vedette.qr.judging.case import Case
from vedette.qr.judging.context import voice
from vedette.qr.judging.context.features import ContextView, view_of
from vedette.qr.judging.context.pressure import Demands, demands_of
from vedette.qr.judging.context.printed import check_printed
from vedette.qr.judging.context.words import excerpt, passage, plain_words, unmasked
from vedette.qr.judging.findings import CHECK_LIFT, Finding, Source, Weight
from vedette.qr.judging.knowledge import Knowledge, Service
from vedette.qr.judging.links import Link
from vedette.qr.judging.sighting import MAX_TEXT_CHARACTERS, Sighting

COVERED = Finding(
    Weight.WARNING,
    "qr.code_on_code",
    "This code seems to sit on top of another one, as a fraudster's sticker would. "
    "Look and feel for a sticker before you use it.",
    Source.PICTURE,
    CHECK_LIFT,
)

_SHORTEST_NAME = 4
# Shops show the means of payment that they take, and where to follow them.
_ON_SHOP_SIGNS = frozenset(
    """alipay americanexpress amex jcb klarna mastercard mercadopago paypal paypay revolut venmo
    visa facebook instagram tiktok whatsapp""".split()
)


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
        host = link.address.host
        words, more, facts = _compare(sighting.text, link, knowledge)
        findings += more
    seen = words or sighting.surroundings
    return Context(findings, view_of(words, host, sighting.surroundings, facts) if seen else None)


def _compare(seen: str, link: Link, knowledge: Knowledge) -> tuple[str, list[Finding], set[str]]:
    """The plain words for the network, what the rules found, and the network's facts."""
    whole = excerpt(seen, MAX_TEXT_CHARACTERS)
    as_printed = passage(whole)
    text = unmasked(as_printed, knowledge.confusables)
    words = plain_words(text)
    address, demands = link.address, demands_of(words)
    checkout = knowledge.is_checkout(address.host)
    hidden = any(finding.code == "qr.destination_hidden" for finding in link.findings)
    short = hidden and address.service not in (Service.FORM, Service.PAGE)
    differing = check_printed(as_printed, whole, address, knowledge, go_between=checkout or short)
    findings = [differing] if differing else []

    brand = voice.speaker(text, knowledge.brands)
    may_be_owned = not hidden and bool(address.well_known or knowledge.brands.owner(address.domain))
    owned = may_be_owned and any(_owns(b, address) for b in voice.named(text, knowledge.brands))
    stranger = brand is not None and not owned
    if brand and stranger:
        unknown = hidden or not address.well_known
        weight = _weight_of_posing(brand, demands, unknown=unknown, checkout=checkout)
        findings.append(_posing(brand, address, weight))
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
    return words, findings, {fact for fact, holds in facts.items() if holds}


def _owns(brand: Brand, address: Address) -> bool:
    """Brands have more country domains than any list holds."""
    own_name = address.well_known and address.ownership.name in brand.words
    return own_name or address.domain in brand.domains


def _weight_of_posing(brand: Brand, demands: Demands, *, unknown: bool, checkout: bool) -> Weight:
    if not (brand.imitated and unknown):
        return Weight.HINT
    if demands.credentials:
        return Weight.WARNING
    if checkout or (_ON_SHOP_SIGNS.intersection(brand.words) and not demands.urgent):
        return Weight.HINT
    return Weight.WARNING if demands.payment else Weight.UNVERIFIED


def _posing(brand: Brand, opened: Address, weight: Weight) -> Finding:
    message = f"The words speak as {brand.name}, but the code opens "
    if opened.domain in brand.domains:
        message += f"a page on {opened.host} that anyone can make."
    else:
        message += f"{opened.domain}, which is not among that brand's known sites. "
        message += f"Its own is {brand.domains[0]}."
    lift = CHECK_LIFT if weight is Weight.WARNING else 0.0
    return Finding(weight, "qr.brand_differs", message, Source.WORDS, lift)


def _demanding(demands: Demands) -> Finding:
    verb = "press" if demands.urgent else "ask"
    message = f"The words beside the code {verb} you to {demands.wanted}."
    weight = Weight.NOTE if demands.urgent or demands.credentials else Weight.HINT
    return Finding(weight, "qr.pressing_words", message, Source.WORDS)
