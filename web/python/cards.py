"""What the screen says about one code, and whether and how it may be opened."""

from typing import Any

from scene import Message, Scene

from vedette.core.report import Level, Reason
from vedette.core.text import printable, shortened
from vedette.qr.judging.case import Case
from vedette.qr.judging.secrets import has_secret, mask_secrets
from vedette.qr.judging.verdict import Label, Verdict
from vedette.qr.results import Code, scan_report

_MAX_PAYLOAD_SHOWN = 2000
_MAX_WORDS_SHOWN = 600
_ADVICE = {
    Label.BLOCK: "Do not open it",
    Label.WARNING: "Look closer",
    Label.UNVERIFIED: "Cannot be judged from the code",
    Label.SAFE: "No signs of phishing",
}
_CAUTIONS = {
    Label.BLOCK: "This looks like phishing. The site may steal your password or your money.",
    Label.WARNING: "Something counts against this link. Do not sign in or pay unless you are sure.",
}
_UNFINISHED = "The check is not finished. The words around the code may still count against it."


def card(scene: Scene, seen: Message, verdict: Verdict, case: Case) -> dict[str, Any]:
    """A code is never SAFE while anything is unread, and part of a link never opens."""
    gaps = list(scene.gaps)
    if seen.missing:
        message = f"A code is split into parts, and {seen.missing} of them did not show."
        gaps.append(Reason("qr.parts_missing", message))
    report = scan_report("", [Code(**vars(verdict))], gaps)
    label = Label(report.label)
    headline: str = label
    advice = _ADVICE[label] if label is verdict.label else "Not fully checked"
    if scene.pending and label is Label.SAFE:
        headline, advice = "CHECKING", "Nothing against it so far"
    return {
        **_place(seen),
        "label": label,
        "headline": headline,
        "advice": advice,
        "level": Level.INCONCLUSIVE if headline != label else report.level,
        "pending": scene.pending,
        "kind": verdict.kind,
        "summary": printable(verdict.summary),
        "host": verdict.host,
        "domain": verdict.domain,
        "score": verdict.score,
        "shares": verdict.shares,
        "reasons": [{"code": r.code, "message": printable(r.message)} for r in report.reasons],
        "holds": _shown(verdict.payload, _MAX_PAYLOAD_SHOWN),
        "words": "" if _has_secret(scene) else _shown(seen.sighting.text, _MAX_WORDS_SHOWN),
        "link": None if seen.missing else _link(case),
        "caution": _CAUTIONS.get(label, _UNFINISHED if scene.pending else None),
    }


def refused_card(seen: Message, cause: Reason) -> dict[str, Any]:
    """For a payload that cannot be judged at all."""
    return {
        **_place(seen),
        "label": Label.UNVERIFIED,
        "headline": Label.UNVERIFIED,
        "advice": "Could not be read",
        "level": Level.INCONCLUSIVE,
        "summary": "Nothing was judged.",
        "score": None,
        "reasons": [vars(cause)],
    }


def _place(seen: Message) -> dict[str, Any]:
    return {"number": seen.number, "outlines": seen.outlines}


def _shown(text: str, limit: int) -> str:
    return printable(shortened(mask_secrets(text), limit), keep_lines=True)


def _has_secret(scene: Scene) -> bool:
    """A sign often spells out the password that its code holds."""
    return any(has_secret(m.sighting.payload) for m in scene.messages)


def _link(case: Case) -> str | None:
    """The web link, rebuilt from the parts that were judged, so that no other host can open."""
    if case.meaning is not None:
        return None
    address = case.links[0].address
    scheme = "http" if address.written.lower().startswith("http:") else "https"
    path, query, fragment = address.tail
    port = address.port and f":{address.port}"
    rest = (query and f"?{query}") + (fragment and f"#{fragment}")
    return f"{scheme}://{address.host}{port}{path}{rest}"
