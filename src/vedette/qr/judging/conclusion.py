"""The second half of a judgement: from findings and the model's scores to a verdict."""

from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import NamedTuple

from vedette.core.report import Reason
from vedette.qr.judging.case import Case
from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.impersonation import LURE
from vedette.qr.judging.knowledge import Popularity, Service
from vedette.qr.judging.links import Link
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM, Label, Verdict

FLOORS = {
    Weight.HINT: 0.0,
    Weight.NOTE: 0.0,
    Weight.UNVERIFIED: 0.3,
    Weight.WARNING: 0.65,
    Weight.BLOCK: 0.9,
}
"""The least that a payload with such a finding scores."""

_WEIGHT = attrgetter("weight")
_NO_LINK = Finding(Weight.NOTE, "qr.no_link", "It holds no link, so nothing opens in a browser.")


class Opinion(NamedTuple):
    """The model's calibrated scores for one link."""

    link: float
    host: float
    """For the host alone."""


def conclude(
    payload: str, case: Case, opinions: Iterator[Opinion], abused_suffixes: Collection[str]
) -> Verdict:
    """The worst of a case decides. Takes one of `opinions` for each link that has a view."""
    score = _floor(case.findings)
    findings = list(case.findings)
    worst: tuple[float, Link, Opinion | None] | None = None
    for link in case.links:
        opinion = next(opinions) if link.view else None
        own = max(_floor(link.findings), opinion.link if opinion else 0.0)
        # Harmless hints about one link must not be told as grounds for another's warning.
        findings += [f for f in link.findings if f.weight or own >= WARNING_FROM]
        if worst is None or own > worst[0] or (own == worst[0] and _only_forwards(worst[1])):
            worst = own, link, opinion
        score = max(score, own)

    label = _label(score, findings)
    if worst is None:
        host = domain = None
        findings = findings or [_NO_LINK]
    else:
        own, link, opinion = worst
        host = (link if case.meaning else case.links[0]).address.host
        shown = _shown_link(case, link, own)
        domain = shown.address.domain
        if opinion and opinion.link >= WARNING_FROM:
            findings += _resemblance(link, opinion, abused_suffixes)
        elif label is Label.SAFE:
            findings.append(_all_clear(shown))
    findings.sort(key=_WEIGHT, reverse=True)
    reasons = tuple(Reason(f.code, f.message) for f in dict.fromkeys(findings))
    kind, summary = (case.meaning.kind, case.meaning.summary) if case.meaning else _opens(domain)
    return Verdict(payload, kind, summary, host, domain, label, score, reasons)


def _floor(findings: list[Finding]) -> float:
    return FLOORS[max(map(_WEIGHT, findings))] if findings else 0.0


def _label(score: float, findings: list[Finding]) -> Label:
    if score >= BLOCK_FROM:
        return Label.BLOCK
    if score >= WARNING_FROM:
        return Label.WARNING
    unverified = any(finding.weight is Weight.UNVERIFIED for finding in findings)
    return Label.UNVERIFIED if unverified else Label.SAFE


def _only_forwards(link: Link) -> bool:
    return link.address.service is Service.REDIRECTOR


def _shown_link(case: Case, worst: Link, score: float) -> Link:
    """A suspect link; failing that the first real site, never one that it merely names."""
    if score >= WARNING_FROM:
        return worst
    return next((link for link in case.links if not _only_forwards(link)), worst)


def _opens(domain: str | None) -> tuple[str, str]:
    return "link", f"Opens {domain}."


def _all_clear(link: Link) -> Finding:
    domain = link.address.domain
    if link.address.well_known:
        message = f"{domain} is a much-visited site, and nothing in the link looks like phishing."
        return Finding(Weight.NOTE, "qr.well_known", message)
    message = f"Nothing in the link looks like phishing. Check that {domain} is who you expect."
    return Finding(Weight.NOTE, "qr.no_signs", message)


def _resemblance(
    link: Link, opinion: Opinion, abused_suffixes: Collection[str]
) -> Iterator[Finding]:
    """The model's view, and the plain facts that go with it."""
    address = link.address
    advice = "Do not enter a password or payment details there."
    if opinion.host >= WARNING_FROM:
        code = "qr.phishing_like_host"
        message = f"The name {address.host} resembles those of known phishing sites. {advice}"
    else:
        code = "qr.phishing_like_link"
        message = f"This link on {address.domain} is built like known phishing links. {advice}"
    yield Finding(Weight.WARNING, code, message)
    if address.numeric:
        return
    if address.popularity is Popularity.UNLISTED:
        message = f"{address.domain} is not among the million or so best-known sites."
        yield Finding(Weight.HINT, "qr.unknown_domain", message)
    suffix = address.ownership.suffix
    if suffix in abused_suffixes and not address.ownership.hosted:
        message = f"Phishers often choose addresses that end in .{suffix}."
        yield Finding(Weight.HINT, "qr.abused_ending", message)
    if LURE.search(f"{address.host}{address.tail.path}".lower()):
        message = "The link's wording is about signing in, an account or a payment."
        yield Finding(Weight.HINT, "qr.lure_words", message)
