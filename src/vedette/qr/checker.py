"""Judges payloads: the pure judgement, with the network run between its two halves."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vedette.core.bundle import open_bundle
from vedette.core.errors import BundleError
from vedette.core.inputs import StrPath
from vedette.core.report import Reason
from vedette.inference import Network
from vedette.qr.judging.calibration import opinions
from vedette.qr.judging.case import prepare
from vedette.qr.judging.conclusion import conclude
from vedette.qr.judging.features import FLAGS, HOST_BYTES, TAIL_BYTES, LinkView
from vedette.qr.judging.tensors import numbered, tensors
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM, Label, Verdict
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.results import DETECTOR, Code, ScanReport, scan_report, unreadable_report

NETWORK_FILE = "link.onnx"
MAX_PAYLOAD_CHARACTERS = 120_000
"""Sixteen joined codes of the largest size hold 113,424."""

BUILT_IN = {
    "labels": list(Label),
    "thresholds": {Label.WARNING: WARNING_FROM, Label.BLOCK: BLOCK_FROM},
    "preprocessing": {"host_bytes": HOST_BYTES, "tail_bytes": TAIL_BYTES, "flags": list(FLAGS)},
}
"""What a manifest records of the code that it was made for."""

_PAYLOADS_AT_ONCE = 1024
_LINKS_PER_RUN = 32
_SURROGATE = re.compile("[\ud800-\udfff]")


class LinkModel:
    """The link network, with the vocabulary that its inputs need."""

    def __init__(self, onnx: bytes, suffixes: Sequence[str]) -> None:
        self._network = Network(onnx)
        self._suffixes = numbered(suffixes)

    def logits(self, views: Sequence[LinkView]) -> NDArray[np.float32]:
        """Shape (links, 2): for the whole link, and for its host alone."""
        if len(views) == 1:
            return self._run(views)
        # Links of like length run together, so that little work goes into padding.
        sizes = [(len(view.tail) // 12, len(view.host)) for view in views]
        order = sorted(range(len(views)), key=sizes.__getitem__)
        logits = np.empty((len(views), 2), np.float32)
        for start in range(0, len(order), _LINKS_PER_RUN):
            rows = order[start : start + _LINKS_PER_RUN]
            logits[rows] = self._run([views[i] for i in rows])
        return logits

    def _run(self, views: Sequence[LinkView]) -> NDArray[np.float32]:
        return self._network.run(tensors(views, self._suffixes))[0]


class Checker:
    """Holds a bundle's model and lists. Threads may share one."""

    def __init__(self, model: StrPath | None = None) -> None:
        bundle = open_bundle(DETECTOR, None if model is None else Path(model))
        manifest = bundle.manifest
        try:
            self._calibration = {key: manifest["calibration"][key] for key in ("logits", "scores")}
            self._abused_suffixes = frozenset(manifest["abused_suffixes"])
            suffixes = manifest["suffixes"]
            differing = [key for key, value in BUILT_IN.items() if manifest[key] != value]
        except (KeyError, TypeError) as error:
            raise BundleError(f"The manifest in {bundle.folder} is incomplete: {error}.") from error
        if differing:
            raise BundleError(f"{bundle.folder} was made for other {differing[0]}; train it again.")
        self._knowledge = load_knowledge(bundle.read)
        self._model = LinkModel(bundle.read(NETWORK_FILE), suffixes)

    def judge(self, payloads: Sequence[str]) -> list[Verdict]:
        """A verdict for each payload."""
        cases = [prepare(payload, self._knowledge) for payload in payloads]
        views = [link.view for case in cases for link in case.links if link.view]
        scores = iter(opinions(self._model.logits(views), self._calibration))
        return [
            conclude(payload, case, scores, self._abused_suffixes)
            for payload, case in zip(payloads, cases, strict=True)
        ]

    def check(self, payload: str, text: str = "") -> ScanReport:
        """Judge one payload. `text` is what was written around it."""
        return next(self.check_many([payload], text))

    def check_many(self, payloads: Iterable[str], text: str = "") -> Iterator[ScanReport]:
        """A report for each payload, in order, in bounded memory."""
        stream = iter(payloads)
        while batch := [(item, _refusal(item)) for item in islice(stream, _PAYLOADS_AT_ONCE)]:
            verdicts = iter(self.judge([payload for payload, refusal in batch if not refusal]))
            for payload, refusal in batch:
                if refusal:
                    yield unreadable_report(payload, refusal)
                else:
                    yield scan_report(payload, [Code(**vars(next(verdicts)), text=text)])


@cache
def shipped_checker() -> Checker:
    """The one checker for the shipped bundle, loaded on first use."""
    return Checker()


def _refusal(payload: str) -> Reason | None:
    if not payload or payload.isspace():
        return Reason("input.empty", "The payload is empty.")
    if len(payload) > MAX_PAYLOAD_CHARACTERS:
        message = f"The payload has over {MAX_PAYLOAD_CHARACTERS:,} characters; no QR code does."
        return Reason("input.too_large", message)
    if not payload.isascii() and _SURROGATE.search(payload):
        return Reason("input.not_text", "The payload is not UTF-8 text; save the list as UTF-8.")
    return None
