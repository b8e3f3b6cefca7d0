"""Everything that the rules can say about one web link, and what is left for the model."""

import re
from dataclasses import dataclass

from vedette.qr.judging.address import Address, Tail
from vedette.qr.judging.encoded import unescape
from vedette.qr.judging.features import LinkView, view_of
from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.impersonation import impersonation
from vedette.qr.judging.knowledge import Knowledge, Service
from vedette.qr.judging.listing import allowance, listings, without_tracking
from vedette.qr.judging.tricks import disguises, download, hidden_email, is_local, unnamed_host

HIDDEN_DESTINATION = "qr.destination_hidden"

_SHORT_HOST_LENGTH = 8
_OPAQUE_PATH = re.compile(r"/(?=[a-z0-9]*[A-Z])(?=.+[A-Z0-9])(?=.*[a-z])[A-Za-z0-9]{5,9}/?")

_PASSES_ON = (
    "{} only passes you on, and the link does not say where. "
    "Check the address that you land on before you type anything."
)
_HIDDEN = {
    Service.SHORT: _PASSES_ON,
    Service.REDIRECTOR: _PASSES_ON,
    Service.FORM: "anyone can publish a form on {}, and the link does not say who did. "
    "Never type a password or card number into it.",
    Service.PAGE: "anyone can publish a page or file on {}, and the link does not say who did. "
    "Do not sign in through it.",
}


@dataclass(frozen=True, slots=True)
class Link:
    """One examined link."""

    address: Address
    findings: list[Finding]
    view: LinkView | None
    """The model's input; None where the string says nothing that a model should learn."""
    allowed: bool = False
    """The user vouches for the site, so the words around the code do not count against it."""
    followed: bool = False
    """It is a short link, and a look-up found where it ends."""

    @property
    def only_forwards(self) -> bool:
        """Whether the site shows no page of its own."""
        return self.followed or self.address.service is Service.REDIRECTOR


def examine_link(address: Address, tail: Tail, knowledge: Knowledge, *, settled: bool) -> Link:
    """Apply the rules. `tail` and `settled` are what unwrapping the link gave."""
    path = unescape(tail.path).rstrip("/")
    query = without_tracking(tail.query)
    text = path
    if query:
        text += "?" + unescape(query)
    if tail.fragment:
        text += "#" + unescape(tail.fragment)
    untouched = tail == address.tail and query == tail.query
    everything = text if untouched else unescape(" ".join(address.tail))
    if address.written.isupper():
        # Codes hold capitals more compactly, so honest ones often come that way.
        text = text.lower()

    findings = [*listings(address, knowledge), *disguises(address, text)]
    if settled:
        return Link(address, findings, None)
    if allowed := allowance(address, knowledge):
        # Beside a warning, the note would read as a reason to ignore it.
        return Link(address, findings or [allowed], None, allowed=True)
    if everything:
        findings += hidden_email(address, everything)
        findings += download(address, path)
    local = is_local(address)
    if local or address.numeric:
        findings.append(unnamed_host(address))
    else:
        findings += impersonation(address, text.lower(), knowledge)
    if hidden := _hidden_destination(address):
        findings.append(hidden)
    elif address.ownership.hosted:
        findings.append(
            Finding(
                Weight.NOTE,
                "qr.free_hosting",
                f"Anyone can get an address under {address.ownership.suffix}, often free of "
                "charge, so that part of the name vouches for nothing.",
            )
        )
    judged = not (local or address.service or (hidden and address.well_known))
    return Link(address, findings, view_of(address, text, findings) if judged else None)


def _hidden_destination(address: Address) -> Finding | None:
    if address.service:
        message = _HIDDEN[address.service]
    # No list holds every shortener, but they all look alike.
    elif len(address.host.removeprefix("www.")) <= _SHORT_HOST_LENGTH and _OPAQUE_PATH.fullmatch(
        address.tail.path
    ):
        message = "this looks like a short link on {}, which does not say where it ends."
    else:
        return None
    host = address.host.removeprefix("www.")
    message = f"Destination hidden: {message.format(host)}"
    return Finding(Weight.UNVERIFIED, HIDDEN_DESTINATION, message)
