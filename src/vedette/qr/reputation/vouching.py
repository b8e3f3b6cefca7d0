"""Checks and stores what a user vouches for: allowed domains and own brands."""

import re
from collections.abc import Sequence

from vedette.core.bundle import open_bundle
from vedette.qr.judging.address import Address, has_web_scheme, read_address
from vedette.qr.judging.alphabets import as_displayed, without_accents
from vedette.qr.judging.brands import Brand, words_of
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.reputation.home import StoreError
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.reputation.own import editing_own

_HOST = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:]+\]")
_SHORTEST_WORD = 3


def allow_domains(domains: Sequence[str]) -> list[str]:
    """Vouch for domains, and return them as they are stored."""
    knowledge = _shipped_knowledge()
    hosts = [_host(_owned(domain, knowledge)) for domain in domains]
    with editing_own() as own:
        own.allowed.update(hosts)
    return hosts


def disallow_domains(domains: Sequence[str]) -> list[str]:
    """Undo `allow_domains`."""
    knowledge = _shipped_knowledge()
    hosts = [_host(_address(domain, knowledge)) for domain in domains]
    with editing_own() as own:
        if unknown := sorted(set(hosts) - own.allowed):
            raise StoreError(f"{unknown[0]} is not an allowed domain; see: vedette qr allow list")
        own.allowed.difference_update(hosts)
    return hosts


def protect_brand(name: str, domains: Sequence[str], words: Sequence[str] = ()) -> Brand:
    """Add a brand, or add to it. Its name and that of its main domain stand for it by default."""
    if not (name := name.strip()) or not name.isprintable() or not domains:
        raise StoreError("A brand needs a name on one line, and a domain.")
    knowledge = _shipped_knowledge()
    addresses = [_owned(domain, knowledge) for domain in domains]
    for address in addresses:
        if _host(address) != address.domain:
            raise StoreError(
                f"{_host(address)} is a part of {address.domain}. If all of that is yours, give "
                f"it; if not, run: vedette qr allow add {_host(address)}"
            )
    with editing_own() as own:
        old = own.brands.get(name.casefold())
        main = () if old else (as_displayed(addresses[0].ownership.name),)
        spelt = ("".join(words_of(without_accents(w).casefold())) for w in (name, *main, *words))
        new_words = [word for word in spelt if len(word) >= _SHORTEST_WORD]
        all_words = [*(old.words if old else ()), *new_words]
        if not all_words:
            raise StoreError(f"Give a --word of {_SHORTEST_WORD} or more Latin letters for it.")
        all_domains = [*(old.domains if old else ()), *(address.domain for address in addresses)]
        own.protect(name, list(dict.fromkeys(all_words)), list(dict.fromkeys(all_domains)))
        return own.brands[name.casefold()]


def drop_brand(name: str) -> Brand:
    """Undo `protect_brand`."""
    with editing_own() as own:
        if (brand := own.brands.pop(name.strip().casefold(), None)) is None:
            raise StoreError(f"You have no brand called {name}; see: vedette qr brands list")
        return brand


def _shipped_knowledge() -> Knowledge:
    return load_knowledge(open_bundle("qr").read)


def _address(text: str, knowledge: Knowledge) -> Address:
    text = text.strip().removeprefix("*").removeprefix(".")
    address = read_address(text if has_web_scheme(text) else f"https://{text}", knowledge)
    if not address or address.userinfo or not _HOST.fullmatch(address.host):
        raise StoreError(f"{text} is not a domain.")
    if address.tail != ("/", "", ""):
        raise StoreError(f"{text} is one page. To vouch for all of {address.host}, give just that.")
    return address


def _owned(text: str, knowledge: Knowledge) -> Address:
    """Refuses a domain under which strangers publish."""
    address = _address(text, knowledge)
    host, domains = _host(address), knowledge.domains
    is_ending = not address.numeric and domains.split(f"tenant.{host}").name == "tenant"
    shared = address.service or host in knowledge.services
    if shared or (is_ending and domains.has_real_ending(host)):
        raise StoreError(f"Anyone can publish on or under {host}. Give an address of your own.")
    return address


def _host(address: Address) -> str:
    return address.host.rstrip(".").removeprefix("www.")
