"""Who owns a host: its registrable domain, with tenants of hosting services told apart."""

from collections.abc import Collection
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

RESERVED_ENDINGS = frozenset({"example", "invalid", "test"})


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
        self._all = PublicSuffixList()
        self._registries = PublicSuffixList(only_icann=True, accept_unknown=False)

    def has_real_ending(self, host: str) -> bool:
        """Whether `host` ends like a domain rather than like a file name or a sentence."""
        ending = host.rstrip(".").rpartition(".")[2].lower()
        return (
            ending in RESERVED_ENDINGS or self._registries.publicsuffix(f"a.{ending}") is not None
        )

    def split(self, host: str) -> Ownership:
        """Split a lower-case ASCII host name."""
        host = host.rstrip(".")
        while host.startswith("www.") and "." in host[4:]:
            host = host[4:]
        suffix = self._all.publicsuffix(host) or host
        if suffix == host:
            name, _, suffix = host.partition(".")
            return Ownership("", name, suffix, hosted=False)
        rest = host[: -len(suffix) - 1]
        hosted = "." in suffix and self._registries.publicsuffix(host) != suffix
        subdomain, _, name = rest.rpartition(".")
        if subdomain and f"{name}.{suffix}" in self._hosting:
            suffix, hosted = f"{name}.{suffix}", True
            subdomain, _, name = subdomain.rpartition(".")
        return Ownership(subdomain, name, suffix, hosted)
