"""The context network's logits as findings. They can raise a score, and never lower it."""

from collections.abc import Mapping, Sequence
from typing import Any

from vedette.qr.judging.calibration import Curve
from vedette.qr.judging.context.checks import COVERED
from vedette.qr.judging.context.features import ContextView
from vedette.qr.judging.findings import Finding, Source, Weight

WORDS, PICTURE, COVER = range(3)
"""The columns of the network's output."""

LIFTS = ("words", "words_on_hidden_link", "picture")
"""The curves from logit to lift. Where a link hides its end, only the words are left to go by."""

_LURE = "The words beside the code read like those of known scams."
_LOOK = "What surrounds the code looks like that in known scams."


class Impressions:
    """Holds the calibration of the context network, from a manifest's `context`."""

    def __init__(self, calibration: Mapping[str, Any]) -> None:
        self._words, self._only_words, self._picture = (
            Curve(calibration[name]["logits"], calibration[name]["lifts"]) for name in LIFTS
        )
        self._covered_from: float = calibration["covered_from"]

    def added_to(
        self, findings: list[Finding], view: ContextView, logits: Sequence[float]
    ) -> list[Finding]:
        """`findings`, and what the network makes of the inputs that `view` has."""
        findings = list(findings)
        curve = self._only_words if "link_is_hidden" in view.facts else self._words
        if view.words and (lift := curve(logits[WORDS])) > 0:
            findings.append(Finding(Weight.HINT, "qr.scam_wording", _LURE, Source.WORDS, lift))
        if not view.picture or COVERED in findings:
            return findings
        if logits[COVER] >= self._covered_from:
            findings.append(COVERED)
        elif view.link and (lift := self._picture(logits[PICTURE])) > 0:
            findings.append(Finding(Weight.HINT, "qr.scam_look", _LOOK, Source.PICTURE, lift))
        return findings
