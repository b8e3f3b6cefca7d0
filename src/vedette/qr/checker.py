"""Judges payloads: the pure judgement, with the networks run between its two halves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vedette.core.bundle import open_bundle
from vedette.core.inputs import StrPath
from vedette.inference import Network
from vedette.qr.judging.judge import Judge, Logits, Run, refusal
from vedette.qr.judging.sighting import Sighting
from vedette.qr.judging.signals import Signals
from vedette.qr.judging.tensors import Tensor
from vedette.qr.judging.verdict import Verdict
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.reputation.local import NO_LISTS, local_lists
from vedette.qr.results import DETECTOR, Code, ScanReport, scan_report, unreadable_report

if TYPE_CHECKING:
    from vedette.qr.reputation.online.lookup import Lookup

_PAYLOADS_AT_ONCE = 1024


def arrays(inputs: Mapping[str, Tensor]) -> dict[str, NDArray[Any]]:
    """Tensors as read-only numpy arrays."""
    return {name: np.ndarray(shape, dtype, data) for name, (dtype, shape, data) in inputs.items()}


class Checker:
    """Holds a bundle's models and lists. Threads may share one.

    The user's feeds and lists count, as they are at each call; with `local=False` the bundle alone
    decides. `online` opens each link, which tells its owner and others that it was scanned.
    """

    def __init__(
        self, model: StrPath | None = None, *, local: bool = True, online: "bool | Lookup" = False
    ) -> None:
        self._local = local
        self._bundle = open_bundle(DETECTOR, None if model is None else Path(model))
        self._knowledge = load_knowledge(self._bundle.read)
        self._current = (NO_LISTS, Judge(self._bundle.manifest, self._knowledge))
        if online is True:
            from vedette.qr.reputation.online.lookup import Lookup

            online = Lookup()
        self._lookup = online or None
        self._networks: dict[str, Network] = {}

    @property
    def manifest(self) -> Mapping[str, Any]:
        """That of the bundle in use."""
        return self._bundle.manifest

    def judge(self, sightings: Sequence[Sighting]) -> list[Verdict]:
        """A verdict for each sighting."""
        judge = self._judge()
        if self._lookup:
            found = self._lookup.signals([seen.payload for seen in sightings], judge.knowledge)
            sightings = [
                replace(seen, signals=(*signals, *seen.signals))
                for seen, signals in zip(sightings, found, strict=True)
            ]
        docket = judge.open(sightings)
        return judge.close(docket, [self._run(run) for run in docket.runs])

    def check(
        self, payload: str, text: str = "", signals: Signals | Sequence[Signals] = ()
    ) -> ScanReport:
        """Judge one payload, with the words around it and what is known about its links."""
        known = (signals,) if isinstance(signals, Signals) else signals
        return next(self._reports([payload], text, known))

    def check_many(self, payloads: Iterable[str], text: str = "") -> Iterator[ScanReport]:
        """A report for each payload, in order, in bounded memory."""
        return self._reports(payloads, text, ())

    def _reports(
        self, payloads: Iterable[str], text: str, signals: Sequence[Signals]
    ) -> Iterator[ScanReport]:
        stream = iter(payloads)
        at_once = self._lookup.capacity if self._lookup else _PAYLOADS_AT_ONCE
        while batch := [(item, refusal(item)) for item in islice(stream, at_once)]:
            sightings = [Sighting(item, text, signals=signals) for item, no in batch if not no]
            verdicts = iter(self.judge(sightings))
            for payload, refused in batch:
                if refused:
                    yield unreadable_report(payload, refused)
                else:
                    yield scan_report(payload, [Code(**vars(next(verdicts)), text=text)])

    def _judge(self) -> Judge:
        lists, judge = self._current
        if self._local and (now := local_lists()) is not lists:
            judge = Judge(self._bundle.manifest, now.added_to(self._knowledge))
            self._current = (now, judge)
        return judge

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
