"""Turns a bundle's list files into the knowledge that the judgement uses."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from vedette.core.errors import BundleError
from vedette.qr.judging.brands import Brand, Brands
from vedette.qr.judging.domains import Domains
from vedette.qr.judging.knowledge import Knowledge, Service, UrlParser
from vedette.qr.judging.popularity import PopularityTable

LISTS_FILE = "lists.json"
POPULARITY_FILE = "popularity.bin"


def read_knowledge(read: Callable[[str], bytes], parse_url: UrlParser) -> Knowledge:
    """Load the lists; `read` gives the content of a file by its name."""
    try:
        popularity = PopularityTable(read(POPULARITY_FILE))
        return _knowledge(json.loads(read(LISTS_FILE)), popularity, parse_url)
    except (ValueError, LookupError, TypeError) as error:
        raise BundleError("The lists are damaged; build them again.") from error


def brands_of(lists: Mapping[str, Any]) -> list[Brand]:
    """The brands in the content of LISTS_FILE."""
    return [
        Brand(name, tuple(words.split()), tuple(domains.split()), imitated=group == "imitated")
        # The imitated come last, and so win a word or domain that two brands claim.
        for group in ("other", "imitated")
        for name, (words, domains) in lists["brands"][group].items()
    ]


def _knowledge(
    lists: Mapping[str, Any], popularity: PopularityTable, parse_url: UrlParser
) -> Knowledge:
    services = defaultdict(list)
    for kind in Service:
        for entry in lists["services"][kind]:
            host, slash, prefix = entry.partition("/")
            services[host].append((slash + prefix, kind))
    return Knowledge(
        parse_url=parse_url,
        domains=Domains(lists["hosting"]),
        popularity=popularity,
        services={host: tuple(sorted(kinds, reverse=True)) for host, kinds in services.items()},
        checkouts=frozenset(lists["checkouts"]),
        brands=Brands(brands_of(lists), lists["ordinary_words"]),
        confusables=str.maketrans(lists["confusables"]),
    )
