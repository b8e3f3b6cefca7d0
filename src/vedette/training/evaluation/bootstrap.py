"""Every figure of a model, on the rows as they are and on resamples of whole groups."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vedette.core.report import Level
from vedette.training.evaluation.outcomes import Answers
from vedette.training.evaluation.ranking import FALSE_ALARM_RATES, Ranking, Weights
from vedette.training.metrics import Labels

Draws = NDArray[np.float64]
"""A figure on the rows as they are, then on each resample; NaN where it is undefined."""

_TAIL = 0.025
# Each row lies in one of eight cells: its class, then its level.
_POSITIVE = np.repeat([False, True], len(Level))
_LEVEL = np.tile([level.value for level in Level], 2)
_FLAGGED = np.isin(_LEVEL, [Level.REVIEW.value, Level.ALERT.value])
_CLASS_SHARES = {
    "recall": (_FLAGGED, _POSITIVE),
    "false_alarms": (_FLAGGED, ~_POSITIVE),
    "specificity": (~_FLAGGED, ~_POSITIVE),
    **{f"negative_{level}": (level == _LEVEL, ~_POSITIVE) for level in Level},
    **{f"positive_{level}": (level == _LEVEL, _POSITIVE) for level in Level},
}
_MIXED_SHARES = {
    "accuracy": (_FLAGGED == _POSITIVE, np.ones_like(_POSITIVE)),
    "precision": (_POSITIVE, _FLAGGED),
}


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval. A bound is None where the rows set none."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Resampled:
    """One model's draws. Those of models that were resampled together are paired."""

    draws: dict[str, Draws]
    groups: dict[str, int]
    """For each figure that is a share, how many groups it rests on."""

    def figures(self) -> dict[str, Figure]:
        """All that can be measured."""
        return {
            name: _widened(figure, self.groups[name]) if name in self.groups else figure
            for name, draws in self.draws.items()
            if (figure := interval(draws))
        }


def resample(
    models: Sequence[Answers], truth: Labels, groups: Sequence[str], resamples: int
) -> list[Resampled]:
    """Measure every model on the same seeded resamples."""
    numbers: dict[str, int] = {}
    owners = np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.intp)
    tallies = [_Tally(answers, truth, owners, resamples) for answers in models]
    for draw, weights in enumerate(_weights(len(numbers), resamples)):
        for tally in tallies:
            tally.add(draw, weights)
    return [tally.finish() for tally in tallies]


def interval(draws: Draws) -> Figure | None:
    """The percentile interval, over the resamples that define the figure."""
    if not np.isfinite(draws[0]):
        return None
    defined = draws[1:][~np.isnan(draws[1:])]
    if not len(defined):
        return Figure(float(draws[0]), None, None)
    bounds = np.quantile(defined, [_TAIL, 1 - _TAIL], method="inverted_cdf")
    low, high = (float(bound) if np.isfinite(bound) else None for bound in bounds)
    return Figure(float(draws[0]), low, high)


def _widened(share: Figure, groups: int) -> Figure:
    """Resampling cannot show what never happened, so 0% and 100% get the exact binomial bound."""
    if share.value == 0:
        return Figure(0.0, 0.0, max(share.high or 0, 1 - _TAIL ** (1 / groups)))
    if share.value == 1:
        return Figure(1.0, min(1 if share.low is None else share.low, _TAIL ** (1 / groups)), 1.0)
    return share


def _weights(groups: int, resamples: int) -> Iterator[Weights]:
    random = np.random.default_rng(0)
    yield np.ones(groups)
    # One group can only be drawn as it is, which tells nothing of the spread.
    for _ in range(resamples if groups > 1 else 0):
        yield np.bincount(random.integers(groups, size=groups), minlength=groups).astype(np.float64)


class _Tally:
    def __init__(
        self, answers: Answers, truth: Labels, owners: NDArray[np.intp], resamples: int
    ) -> None:
        self._mixed = bool(truth.any() and not truth.all())
        self._ranking = Ranking(answers.scores, truth, owners)
        cells = zip(_POSITIVE, _LEVEL, strict=True)
        self._by_group = np.array(
            [np.bincount(owners, (truth == kind) & (answers.levels == at)) for kind, at in cells]
        )
        self._cells = np.full((resamples + 1, len(_LEVEL)), np.nan)
        self._ranked: dict[str, Draws] = defaultdict(lambda: np.full(resamples + 1, np.nan))

    def add(self, draw: int, weights: Weights) -> None:
        self._cells[draw] = self._by_group @ weights
        if self._mixed:
            for name, value in self._ranking.figures(weights).items():
                self._ranked[name][draw] = value

    def finish(self) -> Resampled:
        shares = _CLASS_SHARES | (_MIXED_SHARES if self._mixed else {})
        with np.errstate(invalid="ignore"):
            draws = {
                name: self._count(part & whole) / self._count(whole)
                for name, (part, whole) in shares.items()
            }
            if self._mixed:
                tp, fn = (self._count(_POSITIVE & said) for said in (_FLAGGED, ~_FLAGGED))
                fp, tn = (self._count(~_POSITIVE & said) for said in (_FLAGGED, ~_FLAGGED))
                draws["f1"] = 2 * tp / (2 * tp + fp + fn)
                margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
                draws["mcc"] = (tp * tn - fp * fn) / np.sqrt(margins)
        groups = {name: int(self._by_group[w].any(axis=0).sum()) for name, (_, w) in shares.items()}
        groups |= dict.fromkeys(FALSE_ALARM_RATES, groups["recall"])
        return Resampled(draws | self._ranked, groups)

    def _count(self, cells: Labels) -> Draws:
        return np.asarray(self._cells[:, cells].sum(axis=1))
