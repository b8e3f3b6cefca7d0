"""Judges payloads: the pure judgement, with the networks run between its two halves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vedette.core.bundle import open_bundle
from vedette.core.inputs import StrPath
from vedette.inference import Network
from vedette.qr.judging.judge import Judge, Logits, Run, refusal
from vedette.qr.judging.sighting import Sighting
from vedette.qr.judging.tensors import Tensor
from vedette.qr.judging.verdict import Verdict
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.results import DETECTOR, Code, ScanReport, scan_report, unreadable_report

_PAYLOADS_AT_ONCE = 1024


def arrays(inputs: Mapping[str, Tensor]) -> dict[str, NDArray[Any]]:
    """Tensors as read-only numpy arrays."""
    return {name: np.ndarray(shape, dtype, data) for name, (dtype, shape, data) in inputs.items()}


class Checker:
    """Holds a bundle's models and lists. Threads may share one.

    With `local=False` the bundle alone decides: the user's folders are neither read nor written.
    """

    def __init__(self, model: StrPath | None = None, *, local: bool = True) -> None:
        self._local = local
        self._bundle = open_bundle(DETECTOR, None if model is None else Path(model))
        self._judge = Judge(self._bundle.manifest, load_knowledge(self._bundle.read))
        self._networks: dict[str, Network] = {}

    def judge(self, sightings: Sequence[Sighting]) -> list[Verdict]:
        """A verdict for each sighting."""
        docket = self._judge.open(sightings)
        return self._judge.close(docket, [self._run(run) for run in docket.runs])

    def check(self, payload: str, text: str = "") -> ScanReport:
        """Judge one payload. `text` is what was written around it."""
        return next(self.check_many([payload], text))

    def check_many(self, payloads: Iterable[str], text: str = "") -> Iterator[ScanReport]:
        """A report for each payload, in order, in bounded memory."""
        stream = iter(payloads)
        while batch := [(item, refusal(item)) for item in islice(stream, _PAYLOADS_AT_ONCE)]:
            verdicts = iter(self.judge([Sighting(item, text) for item, no in batch if not no]))
            for payload, refused in batch:
                if refused:
                    yield unreadable_report(payload, refused)
                else:
                    yield scan_report(payload, [Code(**vars(next(verdicts)), text=text)])

    def _run(self, run: Run) -> Logits:
        # A list of links never needs the context network.
        if run.network not in self._networks:
            self._networks[run.network] = Network(self._bundle.read(run.network))
        logits: Logits = self._networks[run.network].run(arrays(run.inputs))[0].tolist()
        return logits


@cache
def shipped_checker() -> Checker:
    """The one checker for the shipped bundle, loaded on first use."""
    return Checker()
