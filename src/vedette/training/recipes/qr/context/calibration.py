"""How much the context network may raise a score, so that honest sightings stay unflagged."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vedette.inference import Network
from vedette.qr.checker import arrays
from vedette.qr.judging.context.impressions import COVER, LIFTS, PICTURE, WORDS
from vedette.qr.judging.findings import Weight
from vedette.qr.judging.judge import BUILT_IN, CONTEXT_NETWORK, LINK_NETWORK, Judge
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.scoring import FLOORS, LIFTED_FROM, swayed
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM
from vedette.training.metrics import Labels, Scores, threshold_at
from vedette.training.recipes.qr.material import Seen
from vedette.training.recipes.qr.trained import Trained

# Links alone use two thirds of the 1% and a third of the 0.1% that are allowed.
ADDED_ALARMS = {
    "words": {WARNING_FROM: 0.0015, BLOCK_FROM: 0.0002},
    # Of the one honest link in fifty that is hidden.
    "words_on_hidden_link": {WARNING_FROM: 0.025, BLOCK_FROM: 0.003},
    "picture": {WARNING_FROM: 0.0003, BLOCK_FROM: 0.0001},
}
COVER_ALARMS = 0.0005

Ramp = dict[str, list[float]]

_NO_LIFT = {"logits": [0.0, 1.0], "lifts": [0.0, 0.0]}
_NEVER = 1e6
_START_STEP = 0.125
_ABOUT = 0.9
_GAINS = (0.2, 0.3, 0.45, 0.7, 1.0, 1.5, 2.5)
_MOST_LIFT = 4.5
"""Takes a link that looks as honest as most to WARNING."""
# Validation has few layouts, and a new one can look more like a sticker than any of them.
_LEAST_COVER_LOGIT, _LEAST_PICTURE_LOGIT = 4.0, 3.0
_AT_ONCE = 1024


class Judged(NamedTuple):
    """The rows that give the network anything to read, before any lift."""

    scores: Scores
    """What a lift starts from."""
    logits: NDArray[np.float64]
    """(rows, 3), with NaN where a row lacks that input."""
    phishing: Labels
    hidden: Labels
    """Whether the link hides where it leads."""

    def logits_for(self, lift: str) -> Scores:
        """Those that one of LIFTS is given, and NaN for the other rows."""
        if lift == "picture":
            return self.logits[:, PICTURE]
        return np.where(self.hidden == (lift != "words"), self.logits[:, WORDS], np.nan)


def judged(onnx: bytes, link: Trained, rows: Sequence[Seen], knowledge: Knowledge) -> Judged:
    """What the link model, the rules and the final ONNX file make of `rows`."""
    silent = {**dict.fromkeys(LIFTS, _NO_LIFT), "covered_from": _NEVER}
    judge = Judge({**BUILT_IN, **link.manifest, "context": silent}, knowledge)
    networks = {LINK_NETWORK: Network(link.onnx), CONTEXT_NETWORK: Network(onnx)}
    parts = (rows[start : start + _AT_ONCE] for start in range(0, len(rows), _AT_ONCE))
    found = [row for part in parts for row in _judged(judge, networks, part)]
    scores, logits, phishing, hidden = map(np.array, zip(*found, strict=True))
    scores[scores == FLOORS[Weight.UNVERIFIED]] = LIFTED_FROM[Weight.UNVERIFIED]
    return Judged(scores, logits, phishing, hidden)


def _judged(
    judge: Judge, networks: Mapping[str, Network], rows: Sequence[Seen]
) -> Iterator[tuple[float, Scores, bool, bool]]:
    docket = judge.open([row.sighting for row in rows])
    outputs = [networks[run.network].run(arrays(run.inputs))[0].tolist() for run in docket.runs]
    own = (o[0] for run, o in zip(docket.runs, outputs, strict=True) if run.network != LINK_NETWORK)
    verdicts = judge.close(docket, outputs)
    for row, context, verdict in zip(rows, docket.contexts, verdicts, strict=True):
        if context and (view := context.view):
            has = [bool(view.words), bool(view.picture and view.link), bool(view.picture)]
            logits = np.where(has, next(own), np.nan)
            yield verdict.score, logits, row.phishing, "link_is_hidden" in view.facts


def calibrate_context(rows: Judged, covers: Scores) -> dict[str, Any]:
    """A manifest's `context`. `covers` are the network's logits for more uncovered codes."""
    curves = {name: _curve_of(rows, name) for name in LIFTS}
    honest = rows.logits[~rows.phishing, COVER]
    honest = np.concatenate([honest[np.isfinite(honest)], covers, [_LEAST_COVER_LOGIT]])
    return curves | {"covered_from": max(threshold_at(honest, COVER_ALARMS), _LEAST_COVER_LOGIT)}


def lifted_figures(rows: Judged) -> dict[str, float]:
    """How well the rows are told apart once these logits are calibrated and lift the scores."""
    scores = rows.scores
    for name in LIFTS:
        scores = _after(scores, rows.logits_for(name), _curve_of(rows, name))
    flagged = scores >= WARNING_FROM
    recall, alarms = flagged[rows.phishing].mean(), flagged[~rows.phishing].mean()
    return {
        "balanced_accuracy": float(recall + 1 - alarms) / 2,
        "recall": float(recall),
        "false_alarms": float(alarms),
    }


def _curve_of(rows: Judged, name: str) -> Ramp:
    logits = rows.logits_for(name)
    has = np.isfinite(logits)
    # Below 0 the network takes a row for honest, and its lift would be given a false reason.
    least = _LEAST_PICTURE_LOGIT if name == "picture" else 0.0
    return _lift_curve(rows.scores[has], logits[has], rows.phishing[has], ADDED_ALARMS[name], least)


def _lift_curve(
    scores: Scores, logits: Scores, phishing: Labels, allowed: Mapping[float, float], least: float
) -> Ramp:
    """Of the ramps that flag about the most phishing within the allowance, the steepest.

    A steep one leaves ordinary words alone, and takes a plain lure to WARNING with any link.
    """
    if phishing.all() or not phishing.any():
        return _NO_LIFT

    def added(ramp: Ramp, rows: Labels, level: float) -> float:
        before = scores[rows]
        return float(((_after(before, logits[rows], ramp) >= level) & (before < level)).mean())

    def earliest(gain: float) -> Ramp:
        starts = np.arange(
            least, logits[~phishing].max(initial=least) + _START_STEP * 2, _START_STEP
        )
        ramps = [
            {"logits": [start, start + _MOST_LIFT / gain], "lifts": [0.0, _MOST_LIFT]}
            for start in starts.tolist()
        ]

        def is_allowed(ramp: Ramp) -> bool:
            return all(added(ramp, ~phishing, level) <= rate for level, rate in allowed.items())

        return ramps[bisect_left(ramps, True, key=is_allowed)]

    caught = [(added(ramp, phishing, WARNING_FROM), ramp) for ramp in map(earliest, _GAINS)]
    best = max(share for share, _ in caught)
    return [ramp for share, ramp in caught if share >= best * _ABOUT][-1] if best else _NO_LIFT


def _after(scores: Scores, logits: Scores, ramp: Ramp) -> Scores:
    lifts, after = np.interp(logits, ramp["logits"], ramp["lifts"]), scores.copy()
    raised = lifts > 0
    after[raised] = list(map(swayed, scores[raised].tolist(), lifts[raised].tolist()))
    return after
