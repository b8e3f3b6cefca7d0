"""Who owns a host: its registrable domain, with tenants of hosting services told apart."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from publicsuffixlist import PSLFILE, PublicSuffixList

RESERVED_ENDINGS = frozenset({"example", "invalid", "test"})

_INTERNATIONAL = "xn--"


class Ownership(NamedTuple):
    """A host in three parts: `subdomain`.`name`.`suffix`, without any leading `www.`."""

    subdomain: str
    name: str
    suffix: str
    hosted: bool
    """The suffix belongs to a company that hands out names under it, not to a registry."""

    @property
    def domain(self) -> str:
        """The part that one owner controls."""
        return f"{self.name}.{self.suffix}" if self.suffix else self.name


class Domains:
    """The Public Suffix List, extended by hosting services that it lacks."""

    def __init__(self, hosting: Collection[str]) -> None:
        self._hosting = frozenset(hosting)

    def has_real_ending(self, host: str) -> bool:
        """Whether `host` ends like a domain rather than like a file name or a sentence."""
        ending = host.rstrip(".").rpartition(".")[2].lower()
        if ending in RESERVED_ENDINGS:
            return True
        return _suffixes_for(ending).registries.publicsuffix(f"a.{ending}") is not None

    def split(self, host: str) -> Ownership:
        """Split a lower-case ASCII host name."""
        host = host.rstrip(".")
        while host.startswith("www.") and "." in host[4:]:
            host = host[4:]
        suffixes = _suffixes_for(host)
        suffix = suffixes.every.publicsuffix(host) or host
        if suffix == host:
            name, _, suffix = host.partition(".")
            return Ownership("", name, suffix, hosted=False)
        rest = host[: -len(suffix) - 1]
        hosted = "." in suffix and suffixes.registries.publicsuffix(host) != suffix
        subdomain, _, name = rest.rpartition(".")
        if subdomain and f"{name}.{suffix}" in self._hosting:
            suffix, hosted = f"{name}.{suffix}", True
            subdomain, _, name = subdomain.rpartition(".")
        return Ownership(subdomain, name, suffix, hosted)


def parse_every_ending() -> None:
    """For a host that will have no files when it judges."""
    for ending in _rules():
        _parsed(ending)


class _Suffixes(NamedTuple):
    every: PublicSuffixList
    registries: PublicSuffixList


def _suffixes_for(host: str) -> _Suffixes:
    """Only the rules for the host's ending, since parsing them all takes a tenth of a second."""
    ending = _ending(host)
    return _parsed(ending if ending in _rules() else "")


@cache
def _parsed(ending: str) -> _Suffixes:
    registries, companies = _rules().get(ending, ([], []))
    international = not all(map(str.isascii, registries + companies))
    parse = partial(PublicSuffixList, accept_encoded_idn=international)
    return _Suffixes(parse(registries + companies), parse(registries, accept_unknown=False))


@cache
def _rules() -> dict[str, tuple[list[str], list[str]]]:
    """By ending: the registries' rules, and the companies'."""
    rules: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    sections = Path(PSLFILE).read_text(encoding="utf-8").split("// ===END ICANN DOMAINS===")
    for side, section in enumerate(sections):
        for line in section.splitlines():
            if line and line[0] != "/":
                rules[_ending(line.rstrip())][side].append(line)
    return dict(rules)


def _ending(name: str) -> str:
    """The last label. All international ones count as one, since each has two spellings."""
    last = name.rpartition(".")[2].lower()
    return last if last.isascii() and not last.startswith(_INTERNATIONAL) else _INTERNATIONAL
