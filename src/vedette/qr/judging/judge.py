"""A whole judgement in two halves. Between them the host runs the bundle's networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from vedette.core.errors import BundleError
from vedette.core.report import Reason
from vedette.qr.judging.calibration import Curve
from vedette.qr.judging.case import Case, prepare
from vedette.qr.judging.conclusion import conclude
from vedette.qr.judging.context import features as context_features
from vedette.qr.judging.context.checks import Context, examine_context
from vedette.qr.judging.context.impressions import Impressions
from vedette.qr.judging.features import FLAGS, HOST_BYTES, TAIL_BYTES
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.scoring import Opinion
from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN, Sighting
from vedette.qr.judging.tensors import Tensor, numbered, tensors
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM, Label, Verdict

LINK_NETWORK, CONTEXT_NETWORK = "link.onnx", "context.onnx"
MAX_PAYLOAD_CHARACTERS = 120_000
"""Sixteen joined codes of the largest size hold 113,424."""

BUILT_IN = {
    "labels": list(Label),
    "thresholds": {Label.WARNING: WARNING_FROM, Label.BLOCK: BLOCK_FROM},
    "preprocessing": {
        "host_bytes": HOST_BYTES,
        "tail_bytes": TAIL_BYTES,
        "flags": list(FLAGS),
        "word_bytes": context_features.WORD_BYTES,
        "context_facts": list(context_features.FACTS),
        "surroundings": [SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN],
    },
}
"""What a manifest records of the code that it was made for."""

_LINKS_PER_RUN = 32

Logits = Sequence[Sequence[float]]
"""A network's one output, as a row for each item of the batch."""


class Run(NamedTuple):
    """A job for the host: pass these inputs through the bundle's file of this name."""

    network: str
    inputs: Mapping[str, Tensor]


@dataclass(frozen=True)
class Docket:
    """Sightings that wait for their `runs`."""

    sightings: Sequence[Sighting]
    cases: list[Case]
    contexts: list[Context | None]
    link_order: list[int]
    """For each row of the link runs, the number of its link among those that have a view."""
    runs: list[Run]


def refusal(payload: str) -> Reason | None:
    """Why a typed payload cannot be judged at all."""
    if not payload or payload.isspace():
        return Reason("input.empty", "The payload is empty.")
    if len(payload) > MAX_PAYLOAD_CHARACTERS:
        message = f"The payload has over {MAX_PAYLOAD_CHARACTERS:,} characters; no QR code does."
        return Reason("input.too_large", message)
    if not payload.isascii() and payload.encode(errors="replace").decode() != payload:
        return Reason("input.not_text", "The payload is not UTF-8 text; save the list as UTF-8.")
    return None


class Judge:
    """Holds what a bundle has learned, apart from its networks."""

    def __init__(self, manifest: Mapping[str, Any], knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        if manifest.get("preset") == "paper":
            raise BundleError("A bundle of the paper preset is for `qr evaluate` only.")
        try:
            differing = [key for key, value in BUILT_IN.items() if manifest[key] != value]
            if differing:
                raise BundleError(f"The bundle was made for other {differing[0]}; train it again.")
            self._curve = Curve(*(manifest["calibration"][key] for key in ("logits", "scores")))
            self._abused_suffixes = frozenset(manifest["abused_suffixes"])
            self._suffixes = numbered(manifest["suffixes"])
            self._impressions = Impressions(manifest["context"])
        except (KeyError, TypeError) as error:
            raise BundleError(f"The bundle's manifest is incomplete: {error}.") from error

    def open(self, sightings: Sequence[Sighting]) -> Docket:
        """Apply the rules, and encode what is left for the networks."""
        cases = [prepare(seen.payload, self.knowledge, seen.signals) for seen in sightings]
        contexts = [
            examine_context(sighting, case, self.knowledge)
            for sighting, case in zip(sightings, cases, strict=True)
        ]
        views = [link.view for case in cases for link in case.links if link.view]
        # Links of like length run together, so that little work goes into padding.
        sizes = [(len(view.tail) // 12, len(view.host)) for view in views]
        order = sorted(range(len(views)), key=sizes.__getitem__)
        batches = (order[i : i + _LINKS_PER_RUN] for i in range(0, len(order), _LINKS_PER_RUN))
        runs = [Run(LINK_NETWORK, tensors([views[i] for i in b], self._suffixes)) for b in batches]
        runs += [
            Run(CONTEXT_NETWORK, context_features.tensors([context.view]))
            for context in contexts
            if context and context.view
        ]
        return Docket(sightings, cases, contexts, order, runs)

    def close(self, docket: Docket, outputs: Sequence[Logits]) -> list[Verdict]:
        """A verdict for each sighting, given the output of each run."""
        rows = chain.from_iterable(outputs)
        by_link = sorted((number, next(rows)) for number in docket.link_order)
        opinions = (Opinion._make(map(self._curve, logits)) for _, logits in by_link)
        verdicts = []
        for seen, case, context in zip(
            docket.sightings, docket.cases, docket.contexts, strict=True
        ):
            findings = context.findings if context else []
            if context and context.view:
                findings = self._impressions.added_to(findings, context.view, next(rows))
            verdicts.append(conclude(seen.payload, case, opinions, self._abused_suffixes, findings))
        return verdicts
