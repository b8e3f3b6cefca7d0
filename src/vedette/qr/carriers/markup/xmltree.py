"""Parses XML without reading anything that it refers to."""

from xml.etree.ElementTree import Element, fromstring

from vedette.qr.carriers.complexity import check_markup, too_complex

_MAX_ENTITY_CHARACTERS = 10_000_000


def parse(content: bytes) -> Element:
    """The root element. External entities are an error, and internal ones may not multiply."""
    check_markup(len(content), content.count(b"<"))
    if b"<!ENTITY" in content:
        # Drawing programs name a few namespaces this way. Expat stops entities inside entities,
        # but lets a long one be repeated up to a hundred times the size of the file.
        declarations = content.find(b"]", content.rfind(b"<!ENTITY")) % len(content)
        if declarations * content.count(b"&") > _MAX_ENTITY_CHARACTERS:
            raise too_complex("The XML repeats its entities too often")
    return fromstring(content)
