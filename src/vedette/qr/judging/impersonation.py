"""Signs that a link poses as somebody else's."""

import re
from collections.abc import Iterator

from vedette.qr.judging.address import Address
from vedette.qr.judging.alphabets import alphabets_of, as_displayed, skeleton
from vedette.qr.judging.brands import Brand, words_of
from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.knowledge import Knowledge, Popularity

LURE = re.compile(
    r"log-?[io]n|sign-?in|verif|secur|account(?!in|an)|passw|billing|wallet|unlock|suspend|confirm"
    r"|recover|refund|reward|airdrop|validat|update|payment|redeliver|tracking|support|auth(?!or)"
    r"|webmail|anmeld|connexion|acesso|claim|appeal"
)
"""Words with which a page asks for credentials or money."""

_ENDINGS = r"com|net|org|gov|co\.(?:uk|jp)|ne\.jp"
# A whole address before the real domain: `bank.com.evil.test`, `bank.com-login.test`.
_INNER_ADDRESS = re.compile(rf"(?:^|\.)([a-z0-9-]+\.(?:{_ENDINGS}|example))(?=[.-])")
_DASHED_ADDRESS = re.compile(r"(?<![a-z0-9])([a-z0-9]+)-(com|co-uk|co-jp|ne-jp|gov)(?![a-z0-9])")
_DISTINCTIVE_LENGTH = 8
_SWAPS = (("0", "o"), ("1", "l"), ("1", "i"), ("rn", "m"), ("vv", "w"))


def impersonation(address: Address, text: str, knowledge: Knowledge) -> Iterator[Finding]:
    """Look at a named host, and at `text`: the rest of the link, unescaped and in lower case."""
    brands = knowledge.brands
    subdomain, name, _, _ = address.ownership
    if not address.well_known and not address.service and not brands.owner(address.domain):
        chosen = f"{subdomain}.{name}" if subdomain else name
        finding = (
            (_foreign_letters(address, knowledge) if "xn--" in chosen else None)
            or _inner_address(address, chosen, knowledge)
            or (_own_brand(address, chosen, knowledge) if brands.has_own else None)
            or _look_alike(address, chosen, knowledge)
            or _brand_in_host(address, chosen, text, knowledge)
        )
        if finding:
            yield finding
            return
    if (address.service or not address.well_known) and (brand := brands.named_in(text)):
        yield from _brand_in_path(address, brand, text)


def _foreign_letters(address: Address, knowledge: Knowledge) -> Finding | None:
    shown = as_displayed(address.host)
    plain = skeleton(shown, knowledge.confusables)
    # In Latin letters alone it is usually a language's own spelling: münchen.de, munchen.de.
    latin = all(alphabets_of(letter) <= {"LATIN"} for letter in shown)
    really = f"It really opens {address.domain}."
    if plain.isascii() and (twin := _twin(plain, knowledge, latin=latin)):
        message = f"The address looks like {twin}, but is spelt with other letters. {really}"
        return Finding(Weight.BLOCK, "qr.look_alike", message)
    if any(len(alphabets_of(word)) > 1 for word in re.split(r"[.-]", shown)):
        return Finding(
            Weight.BLOCK if plain.isascii() else Weight.WARNING,
            "qr.mixed_alphabets",
            f"The address mixes alphabets, a trick for copying a trusted name. {really}",
        )
    # Under a country's own ending, a word of look-alike letters is just a word of its language.
    if plain.isascii() and not latin and len(plain.rpartition(".")[2]) > 2:
        message = f"The address reads like {plain}, but is in another alphabet. {really}"
        return Finding(Weight.WARNING, "qr.look_alike", message)
    return None


def _twin(plain: str, knowledge: Knowledge, *, latin: bool) -> str | None:
    """The trusted domain that an ASCII skeleton passes for."""
    brands, twin = knowledge.brands, knowledge.domains.split(plain)
    if knowledge.popularity(twin.domain) >= (Popularity.TOP if latin else Popularity.VISITED):
        brand = brands.disguised_as(twin.name)
        return brand.domains[0] if brand else twin.domain
    chosen = f"{twin.subdomain}.{twin.name}"
    brand = brands.owner(twin.domain) or brands.named_in(chosen) or brands.disguised_as(twin.name)
    # "Itaú" is how that bank is spelt; its name with the accent disguises nothing.
    return brand.domains[0] if brand and brand.imitated and brand.name.isascii() else None


def _inner_address(address: Address, chosen: str, knowledge: Knowledge) -> Finding | None:
    dotted = _INNER_ADDRESS.findall(chosen + ".")
    dashed = [f"{name}.{end.replace('-', '.')}" for name, end in _DASHED_ADDRESS.findall(chosen)]
    for inner in (*dotted, *dashed):
        brand = knowledge.brands.owner(inner)
        if brand and brand.imitated:
            weight = Weight.BLOCK
        elif inner in dotted and not inner.startswith("www."):
            # Libraries' proxies and hosts' preview addresses are built the same way.
            luring = LURE.search(chosen) and address.popularity is Popularity.UNLISTED
            weight = Weight.WARNING if brand or luring else Weight.HINT
        else:
            continue
        return Finding(
            weight,
            "qr.address_inside_address",
            f"The address is made to read like {inner}, but only its end counts: "
            f"it opens {address.domain}.",
        )
    return None


def _own_brand(address: Address, chosen: str, knowledge: Knowledge) -> Finding | None:
    brands, joined = knowledge.brands, chosen.replace("-", "")
    for word in (*words_of(joined), *words_of(chosen)):
        if (brand := brands.disguised_as(word)) and brand.own:
            return _looks_like(Weight.BLOCK, address, brand.domains[0])
        if (brand := brands.misspelt_as(word)) and brand.own:
            return _looks_like(Weight.WARNING, address, brand.domains[0])
    for spelling in (chosen, joined):
        if (brand := brands.named_in(spelling)) and brand.own:
            return _uses_name(Weight.WARNING, address, brand)
    return None


def _look_alike(address: Address, chosen: str, knowledge: Knowledge) -> Finding | None:
    brands = knowledge.brands
    _, name, suffix, _ = address.ownership
    for word in words_of(chosen):
        if brand := brands.disguised_as(word):
            return _looks_like(Weight.BLOCK, address, brand.domains[0])
        if brand := brands.misspelt_as(word):
            # Short names are one slip from many an honest word.
            sure = (word == name and len(word) >= _DISTINCTIVE_LENGTH) or LURE.search(chosen)
            return _looks_like(Weight.WARNING if sure else Weight.HINT, address, brand.domains[0])
    for written, meant in _SWAPS:
        if written in name and len(name) > 5:
            twin = f"{name.replace(written, meant)}.{suffix}"
            if knowledge.popularity(twin) is Popularity.TOP:
                return _looks_like(Weight.WARNING, address, twin)
    return None


def _looks_like(weight: Weight, address: Address, twin: str) -> Finding:
    return Finding(
        weight, "qr.look_alike", f"{address.domain} is spelt almost like {twin}, but is not it."
    )


def _brand_in_host(
    address: Address, chosen: str, text: str, knowledge: Knowledge
) -> Finding | None:
    brand = knowledge.brands.named_in(chosen)
    if brand is None:
        return None
    # Brands own more country domains than any list holds, and rent subdomains of their suppliers.
    luring = brand.imitated and (
        LURE.search(chosen) or (LURE.search(text) and address.ownership.name not in brand.words)
    )
    sure = luring and address.popularity is Popularity.UNLISTED
    return _uses_name(Weight.WARNING if sure else Weight.HINT, address, brand)


def _uses_name(weight: Weight, address: Address, brand: Brand) -> Finding:
    return Finding(
        weight,
        "qr.brand_in_host",
        f"The address uses the name {brand.name}, but {address.domain} is not among that brand's "
        f"known domains. Its own site is {brand.domains[0]}.",
    )


def _brand_in_path(address: Address, brand: Brand, text: str) -> Iterator[Finding]:
    if brand.imitated and address.domain not in brand.domains:
        # The model weighs ordinary sites' paths; it never sees those of shared services.
        luring = address.service and LURE.search(text)
        yield Finding(
            Weight.WARNING if luring else Weight.HINT,
            "qr.brand_in_path",
            f"The link names {brand.name}, but opens {address.domain}, not {brand.domains[0]}.",
        )
