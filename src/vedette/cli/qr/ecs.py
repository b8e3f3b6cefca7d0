"""Reports as events of the Elastic Common Schema: one for each code, or for an input without."""

import json
from collections.abc import Iterator
from typing import Any

from vedette import __version__
from vedette.cli.qr.exported import judged, link_of, now, valid_text
from vedette.cli.qr.wording import AnyReport, input_reasons
from vedette.core.report import Level, Status
from vedette.qr.judging.secrets import mask_secrets
from vedette.qr.judging.verdict import LEVELS, Label
from vedette.qr.results import Code

ECS_VERSION = "9.0.0"
_MAX_REFUSED_CHARACTERS = 1024

# The numbers that Elastic Security gives to low, medium and high.
_SEVERITY = {Level.CLEAR: 0, Level.INCONCLUSIVE: 21, Level.REVIEW: 47, Level.ALERT: 73}
_CONFIDENCE = {Level.REVIEW: "Medium", Level.ALERT: "High"}
_SPEARPHISHING_LINK = {
    "framework": "MITRE ATT&CK",
    "tactic": {"id": ["TA0001"], "name": ["Initial Access"]},
    "technique": {
        "id": ["T1566"],
        "name": ["Phishing"],
        "subtechnique": {"id": ["T1566.002"], "name": ["Spearphishing Link"]},
    },
}


def lines(report: AnyReport, *, typed: bool) -> Iterator[str]:
    """One line of JSON for each event."""
    codes: list[Code | None] = [*judged(report)]
    for code in codes or [None]:
        yield json.dumps(_pruned(_event(report, code, typed=typed))) + "\n"


def _event(report: AnyReport, code: Code | None, *, typed: bool) -> dict[str, Any]:
    label = code.label if code else Label(report.label)
    if LEVELS[label] is Level.CLEAR and report.status is not Status.OK:
        # No other event may be there to say that the input is not clear.
        label = Label.UNVERIFIED
    level = LEVELS[label]
    reasons = [*(code.reasons if code else ()), *input_reasons(report)]
    told = " ".join(reason.message for reason in reasons)
    link, flagged = code and link_of(code), level in _CONFIDENCE
    url = {"full": link, "domain": code.host} if code and link else None
    indicator = {"type": "url", "url": url, "confidence": _CONFIDENCE.get(level)}
    payload = code and mask_secrets(code.payload)
    if typed and not code:
        payload = mask_secrets(report.input)[:_MAX_REFUSED_CHARACTERS]
    return {
        "@timestamp": now(),
        "ecs": {"version": ECS_VERSION},
        "message": f"{label}: {code.summary if code else told}",
        "event": {
            "kind": "alert" if flagged else "event",
            "category": ["intrusion_detection"],
            "type": ["info"],
            "action": "qr-check" if typed else "qr-scan",
            "module": "vedette",
            "dataset": "vedette.qr",
            "outcome": "success" if report.status is Status.OK else "failure",
            "severity": _SEVERITY[level],
            "risk_score": code and code.score,
            "risk_score_norm": code and 100 * code.score,
            "reason": told,
        },
        "observer": {"product": "Vedette", "type": "sensor", "version": __version__},
        "file": None
        if typed
        else {"path": report.input, "hash": {"sha256": report.details.sha256}},
        "url": url,
        "related": {"hosts": (code and sorted({*filter(None, (code.host, code.domain))})) or None},
        "threat": {**_SPEARPHISHING_LINK, "indicator": indicator} if flagged and url else None,
        "vedette": {
            "status": report.status,
            "level": level,
            "label": label,
            "reasons": list(dict.fromkeys(reason.code for reason in reasons)),
            "kind": code and code.kind,
            "payload": payload,
            "place": code and code.place,
        },
    }


def _pruned(value: Any) -> Any:
    """Without the fields that have no value."""
    if isinstance(value, dict):
        fields = ((name, _pruned(inner)) for name, inner in value.items())
        return {name: inner for name, inner in fields if inner not in (None, {})}
    return valid_text(value) if isinstance(value, str) else value
