"""Turns a bundle's list files into the knowledge that the judgement uses."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, cast

import ada_url

from vedette.core.errors import BundleError
from vedette.qr.judging.brands import Brand, Brands
from vedette.qr.judging.domains import Domains
from vedette.qr.judging.knowledge import Knowledge, Service
from vedette.qr.reputation.popularity import PopularityTable

LISTS_FILE = "lists.json"
POPULARITY_FILE = "popularity.bin"

_URL_ATTRIBUTES = ("username", "password", "hostname", "port", "pathname", "search", "hash")


def parse_url(text: str) -> Mapping[str, str]:
    """Parse as browsers do."""
    return cast("Mapping[str, str]", ada_url.parse_url(text, _URL_ATTRIBUTES))


def load_knowledge(read: Callable[[str], bytes]) -> Knowledge:
    """Load the lists; `read` gives the content of a file by its name."""
    try:
        return _knowledge(json.loads(read(LISTS_FILE)), PopularityTable(read(POPULARITY_FILE)))
    except (ValueError, LookupError, TypeError) as error:
        raise BundleError("The lists are damaged; build them again.") from error


def _knowledge(lists: Mapping[str, Any], popularity: PopularityTable) -> Knowledge:
    services = defaultdict(list)
    for kind in Service:
        for entry in lists["services"][kind]:
            host, slash, prefix = entry.partition("/")
            services[host].append((slash + prefix, kind))
    brands = (
        Brand(name, tuple(words.split()), tuple(domains.split()), imitated=group == "imitated")
        # The imitated come last, and so win a word or domain that two brands claim.
        for group in ("other", "imitated")
        for name, (words, domains) in lists["brands"][group].items()
    )
    return Knowledge(
        parse_url=parse_url,
        domains=Domains(lists["hosting"]),
        popularity=popularity,
        services={host: tuple(sorted(kinds, reverse=True)) for host, kinds in services.items()},
        brands=Brands(brands, lists["ordinary_words"]),
        confusables=str.maketrans(lists["confusables"]),
    )
