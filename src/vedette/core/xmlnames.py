"""XML's tags and attributes, whatever their namespace."""

from xml.etree.ElementTree import Element


def local_name(tag: str) -> str:
    """A tag or attribute name without its namespace."""
    return tag.rpartition("}")[2]


def attribute(element: Element | None, wanted: str) -> str:
    """An attribute's value; empty if it or the element is absent."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if local_name(key) == wanted), "")
