"""How findings and the model's opinion add up to a score, and each input's share of it."""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import comb, exp, log
from typing import NamedTuple

from vedette.qr.judging.findings import Finding, Source, Weight
from vedette.qr.judging.verdict import WARNING_FROM

FLOORS = {
    Weight.HINT: 0.0,
    Weight.NOTE: 0.0,
    Weight.UNVERIFIED: 0.3,
    Weight.WARNING: 0.65,
    Weight.BLOCK: 0.9,
}
"""The least that a payload with such a finding scores."""

# Lifts start from here. Honest signs use short links so often that their floor would be too high.
LIFTED_FROM = FLOORS | {Weight.UNVERIFIED: 0.1}
LEAST_LIFTED = 0.005
_SWAY_PAST_WARNING = 0.2


class Opinion(NamedTuple):
    """The link model's calibrated scores for one link."""

    link: float
    host: float
    """For the host alone."""
    if_well_known: float
    """For the same link on a much-visited domain."""


def lifted(score: float, lift: float) -> float:
    """`score` with `lift` added to its log-odds."""
    score = max(score, LEAST_LIFTED)
    return score / (score + (1 - score) * exp(-lift))


def swayed(score: float, lift: float) -> float:
    """`lifted` by a mere impression, which can reach WARNING but counts little beyond it."""
    score = max(score, LEAST_LIFTED)
    to_warning = log((1 - score) / score) if score < WARNING_FROM else 0.0
    return lifted(score, min(lift, to_warning + (lift - to_warning) * _SWAY_PAST_WARNING))


def score_of(opinion: float, findings: Collection[Finding]) -> float:
    """The weightiest finding or the opinion, raised by every lift. Nothing lowers it."""
    if not findings:
        return opinion
    score = max(opinion, *(FLOORS[finding.weight] for finding in findings))
    if lifts := sorted((f.weight, f.lift) for f in findings if f.lift):
        rising = max([opinion, *(LIFTED_FROM[f.weight] for f in findings if not f.lift)])
        for weight, lift in lifts:
            raised = (swayed if weight is Weight.HINT else lifted)(rising, lift)
            rising = max(raised, LIFTED_FROM[weight])
        score = max(score, rising)
    return score


def shares_of(opinion: Opinion | None, findings: Sequence[Finding]) -> dict[str, float]:
    """Shapley values: what each input adds to the score, averaged over the orders of adding."""
    counting = [finding for finding in findings if finding.lift or FLOORS[finding.weight]]
    whole = opinion.link if opinion else 0.0
    spelling = min(opinion.if_well_known, whole) if opinion else 0.0
    shares = dict.fromkeys(map(str, Source), 0.0)
    if not counting:
        # The same sum in closed form, for the commonest case.
        half = (whole - spelling) / whole / 2
        return shares | {"link": 1 - half, "reputation": half}

    def score(known: Collection[Source]) -> float:
        own = (whole if Source.REPUTATION in known else spelling) if Source.LINK in known else 0.0
        return score_of(own, [finding for finding in counting if finding.source in known])

    sources = sorted({Source.LINK, Source.REPUTATION, *(f.source for f in counting)})
    count = len(sources)
    scores = {
        frozenset(known): score(known)
        for size in range(count + 1)
        for known in combinations(sources, size)
    }
    total = scores[frozenset(sources)]
    for source in sources:
        shares[str(source)] = sum(
            (scores[known | {source}] - without) / (count * comb(count - 1, len(known)) * total)
            for known, without in scores.items()
            if source not in known
        )
    return shares
