"""The two ways in which payloads hold named fields."""

import re
from urllib.parse import parse_qsl

_FIELD = re.compile(r"((?>[^\\;]|\\.)++)", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def named(field: str) -> tuple[str, str]:
    """The two sides of `NAME:value`. Stray text, a link included, has no name."""
    name, colon, value = field.partition(":")
    return (name, value) if colon and not value.startswith("//") else ("", field)


def listed_fields(payload: str) -> dict[str, str]:
    """The fields of `KIND:A:one;B:two;;` by upper-case name. Repeated ones are joined."""
    values: dict[str, list[str]] = {}
    for field in _FIELD.findall(payload.partition(":")[2]):
        name, value = named(field)
        values.setdefault(name.strip().upper(), []).append(_ESCAPE.sub(r"\1", value))
    return {name: " ".join(parts) for name, parts in values.items()}


def uri_fields(payload: str) -> tuple[str, dict[str, str]]:
    """What `scheme:target?a=1` addresses, still escaped, and its parameters by lower-case name."""
    target, _, query = payload.partition(":")[2].partition("?")
    values: dict[str, list[str]] = {}
    for name, value in parse_qsl(query):
        values.setdefault(name.lower(), []).append(value)
    # Apps differ on which of two values counts, so the user gets to see both.
    return target.lstrip("/"), {name: " or ".join(parts) for name, parts in values.items()}
