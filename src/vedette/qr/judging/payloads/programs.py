"""Links that are handled by something other than a web site: scripts, files and apps."""

import re

from vedette.qr.judging.encoded import from_base64, unescape
from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.payloads.meaning import Meaning, quoted

_PASSIVE_DATA = re.compile(r"image/(?!svg)|audio/|video/|text/plain|$")
_INTENT_SCHEME = re.compile(r";scheme=([\w+.-]+)")


def script(payload: str) -> Meaning:
    """`javascript:` or `vbscript:`"""
    advice = "It runs a program in your browser instead of opening a site. No honest code does."
    finding = Finding(Weight.BLOCK, "qr.script", advice)
    return Meaning("script", "Runs a script.", finding, unescape(payload.partition(":")[2]))


def inline_data(payload: str) -> Meaning:
    """`data:`"""
    header, _, body = payload[5:].partition(",")
    header, body = header.strip().lower(), unescape(body)
    kind = header.partition(";")[0]
    text = from_base64(body).decode(errors="replace") if header.endswith("base64") else body
    return Meaning(
        "data",
        f"Opens {quoted(kind or 'text/plain')} content that is packed into the code itself.",
        Finding(
            Weight.WARNING if _PASSIVE_DATA.match(kind) else Weight.BLOCK,
            "qr.inline_data",
            "Content without a web address slips past filters, and can imitate any sign-in page.",
        ),
        text if kind.startswith("text/") else "",
    )


def system_link(payload: str) -> Meaning:
    """A scheme that opens files or shares, or installs software."""
    scheme, _, rest = payload.partition(":")
    advice = (
        "It opens a file, a network share or an installer outside the browser, which can run "
        "programs or give your sign-in details away."
    )
    finding = Finding(Weight.WARNING, "qr.system_link", advice)
    return Meaning("app", f"Opens a {quoted(scheme.lower())} link.", finding, unescape(rest))


def app_link(payload: str) -> Meaning:
    """Any other scheme, Android's `intent:` among them."""
    scheme, _, rest = payload.partition(":")
    scheme, text = scheme.lower(), unescape(rest)
    if scheme == "intent" and (inner := _INTENT_SCHEME.search(rest)):
        target, _, extras = rest.partition("#")
        text = f"{inner[1]}:{target} {unescape(extras.replace(';', ' '))}"
        text = re.sub(r"\b(?:package|action|category|component)=\S*", "", text)
    advice = "What the app does with it cannot be checked. Go on only if you expected that app."
    finding = Finding(Weight.UNVERIFIED, "qr.app_link", advice)
    return Meaning("app", f"Opens the app for {quoted(scheme)} links.", finding, text)
