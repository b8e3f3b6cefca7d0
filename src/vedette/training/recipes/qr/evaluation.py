"""The figures for a bundle, measured through the public `check`, rules included."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vedette.qr.checker import Checker
from vedette.qr.judging.verdict import Label
from vedette.training.metrics import area_under_curve, grouped_interval, recall_at
from vedette.training.recipes.qr.table import LabelledLink

_SIGN_IN = re.compile(r"log-?[io]n|sign-?_?in|\b(?:sso|o?auth|accounts?)\b", re.IGNORECASE)
_MIN_COUNTRY_ROWS = 20

_Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval, bootstrapped by group."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Slice:
    """How many of some links got each label."""

    name: str
    phishing: bool
    rows: int
    unverified: int
    warning_or_worse: int
    block: int


@dataclass(frozen=True)
class Evaluation:
    """Overall figures, then counts by source, for sign-in pages and by country ending."""

    honest: int
    phishing: int
    figures: dict[str, Figure]
    slices: list[Slice]


def evaluate(
    links: Sequence[LabelledLink],
    checker: Checker,
    popular_by_construction: Sequence[str] = (),
    resamples: int = 1000,
) -> Evaluation:
    """Check each link. One that is refused counts as neither flagged nor clear."""
    reports = list(checker.check_many(link.url for link in links))
    codes = [report.details.codes[0] if report.details.codes else None for report in reports]
    scores = np.array([report.score or 0.0 for report in reports])
    labels = np.array([str(report.label) for report in reports])
    phishing = np.array([link.phishing for link in links])
    sources = np.array([link.source for link in links])
    domains = [code.domain if code and code.domain else "" for code in codes]
    names = [link.group or domain or link.url for link, domain in zip(links, domains, strict=True)]
    groups = np.unique(np.array(names, dtype=object), return_inverse=True)[1]
    block, unverified = labels == Label.BLOCK, labels == Label.UNVERIFIED
    flagged = block | (labels == Label.WARNING)
    natural = ~np.isin(sources, popular_by_construction)

    def recall(rate: float, among: NDArray[np.bool_] | None = None) -> Callable[[_Rows], float]:
        def statistic(rows: _Rows) -> float:
            rows = rows if among is None else rows[among[rows]]
            return recall_at(scores[rows], phishing[rows], rate)

        return statistic

    def share(marked: NDArray[np.bool_], among: NDArray[np.bool_]) -> Callable[[_Rows], float]:
        return lambda rows: float(np.mean(marked[rows[among[rows]]]))

    statistics = {
        "AUC": lambda rows: area_under_curve(scores[rows], phishing[rows]),
        "Recall at 1% false alarms": recall(0.01),
        "Recall at 0.1% false alarms": recall(0.001),
        "Honest, WARNING or worse": share(flagged, ~phishing),
        "Honest, BLOCK": share(block, ~phishing),
        "Honest, UNVERIFIED": share(unverified, ~phishing),
        "Phishing, WARNING or worse": share(flagged, phishing),
        "Phishing, BLOCK": share(block, phishing),
        "Phishing, UNVERIFIED": share(unverified, phishing),
    }
    if not natural.all() and (natural & ~phishing).any():
        without = f"without {', '.join(popular_by_construction)}"
        statistics[f"Recall at 1%, {without}"] = recall(0.01, natural)
        statistics[f"Recall at 0.1%, {without}"] = recall(0.001, natural)
        statistics[f"Honest, WARNING or worse, {without}"] = share(flagged, natural & ~phishing)
    figures = {
        name: Figure(
            statistic(np.arange(len(links))),
            *grouped_interval(statistic, groups, phishing, resamples=resamples),
        )
        for name, statistic in statistics.items()
    }
    slices = [
        Slice(name, kind, *(int(m[rows].sum()) for m in (rows, unverified, flagged, block)))
        for name, members in _slices(links, sources, domains).items()
        for kind in (False, True)
        if (rows := members & (phishing == kind)).any()
    ]
    return Evaluation(int((~phishing).sum()), int(phishing.sum()), figures, slices)


def _slices(
    links: Sequence[LabelledLink], sources: NDArray[np.str_], domains: Sequence[str]
) -> dict[str, NDArray[np.bool_]]:
    slices = {f"source {source}": sources == source for source in np.unique(sources) if source}
    slices["sign-in pages"] = np.array([bool(_SIGN_IN.search(link.url)) for link in links])
    endings = np.array([domain.rpartition(".")[2] for domain in domains])
    for ending, count in zip(*np.unique(endings, return_counts=True), strict=True):
        if len(ending) == 2 and ending.isalpha() and count >= _MIN_COUNTRY_ROWS:
            slices[f"country .{ending}"] = endings == ending
    return slices
