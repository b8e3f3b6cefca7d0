"""A bundle's lists, with the native URL parser."""

from collections.abc import Callable, Mapping
from typing import cast

import ada_url

from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.lists import read_knowledge

_URL_ATTRIBUTES = ("username", "password", "hostname", "port", "pathname", "search", "hash")


def parse_url(text: str) -> Mapping[str, str]:
    """Parse as browsers do."""
    return cast("Mapping[str, str]", ada_url.parse_url(text, _URL_ATTRIBUTES))


def load_knowledge(read: Callable[[str], bytes]) -> Knowledge:
    """Load the lists; `read` gives the content of a file by its name."""
    return read_knowledge(read, parse_url)
