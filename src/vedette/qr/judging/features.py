"""What the link model sees. Scheme, `www.` and a trailing slash are gone before it looks."""

from collections.abc import Iterable
from typing import NamedTuple

from vedette.qr.judging.address import Address
from vedette.qr.judging.alphabets import as_displayed, without_accents
from vedette.qr.judging.findings import Finding
from vedette.qr.judging.tricks import EMAIL

HOST_BYTES = 64
TAIL_BYTES = 96

# Bytes that no host holds mark its parts; 0 is padding.
START, NAME, END, ADDRESS = "\x01", "\x02", "\x03", "\x04"
_CONTROLS_OUT = bytes.maketrans(b"\x00\x01\x02\x03", b"    ")

FLAGS = (
    "listed",
    "visited",
    "top",
    "hosted",
    "numeric",
    "port",
    "international",
    "qr.address_inside_address",
    "qr.brand_in_host",
    "qr.look_alike",
    "qr.brand_in_path",
    "qr.email_in_link",
)
"""The meaning of each bit of `LinkView.flags`, from the lowest."""
BITS = {name: 1 << index for index, name in enumerate(FLAGS)}
POPULARITY_BITS = BITS["listed"] | BITS["visited"] | BITS["top"]
HOST_FLAG_COUNT = FLAGS.index("qr.brand_in_path")
"""The flags before this one depend on the host alone."""


class LinkView(NamedTuple):
    """The model's input for one link."""

    host: bytes
    """START, the subdomain, NAME, the registered name, END."""
    suffix: str
    tail: bytes
    """START, then path, query and fragment, END."""
    flags: int


def view_of(address: Address, text: str, findings: Iterable[Finding]) -> LinkView:
    """Encode a link; `text` is its unescaped tail."""
    subdomain, name, suffix, hosted = address.ownership
    flags = (1 << address.popularity) - 1
    if hosted:
        flags |= BITS["hosted"]
    if address.numeric:
        # Which numbers were once abused says nothing about the next one.
        flags, name = flags | BITS["numeric"], ""
    if address.port not in ("", "80", "443"):
        flags |= BITS["port"]
    if "xn--" in address.host:
        flags |= BITS["international"]
        subdomain, name = (without_accents(as_displayed(part)) for part in (subdomain, name))
    for finding in findings:
        flags |= BITS.get(finding.code, 0)
    if "@" in text:
        text = EMAIL.sub(ADDRESS, text)
    host = f"{START}{subdomain}{NAME}{name}{END}".encode(errors="replace")
    tail = b"\x01" + text.encode(errors="replace").translate(_CONTROLS_OUT) + b"\x03"
    return LinkView(_both_ends(host, HOST_BYTES), suffix, _both_ends(tail, TAIL_BYTES), flags)


def _both_ends(text: bytes, limit: int) -> bytes:
    return text if len(text) <= limit else text[: limit // 2] + text[-(limit // 2) :]
