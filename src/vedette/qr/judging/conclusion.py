"""The second half of a judgement: from findings and the model's scores to a verdict."""

from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter

from vedette.core.report import Reason
from vedette.qr.judging.case import Case
from vedette.qr.judging.findings import Finding, Source, Weight
from vedette.qr.judging.impersonation import LURE
from vedette.qr.judging.knowledge import Popularity
from vedette.qr.judging.links import Link
from vedette.qr.judging.scoring import Opinion, score_of, shares_of
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM, Label, Verdict

_WEIGHT = attrgetter("weight", "lift")
_NO_LINK = Finding(Weight.NOTE, "qr.no_link", "It holds no link, so nothing opens in a browser.")


def conclude(
    payload: str,
    case: Case,
    opinions: Iterator[Opinion],
    abused_suffixes: Collection[str],
    context: Sequence[Finding] = (),
) -> Verdict:
    """The worst of a case decides, and its context can only make that worse.

    Takes one of `opinions` for each link that has a view.
    """
    findings = list(case.findings)
    own, worst, opinion = -1.0, None, None
    for link in case.links:
        its_opinion = next(opinions) if link.view else None
        its_score = score_of(its_opinion.link if its_opinion else 0.0, link.findings)
        # Harmless hints about one link must not be told as grounds for another's warning.
        findings += [f for f in link.findings if f.weight or its_score >= WARNING_FROM]
        if worst is None or its_score > own or (its_score == own and worst.only_forwards):
            own, worst, opinion = its_score, link, its_opinion

    evidence = [*case.findings, *(worst.findings if worst else ()), *context]
    score = max(own, score_of(opinion.link if opinion else 0.0, evidence))
    flagged = score >= WARNING_FROM
    findings += [finding for finding in context if finding.weight or flagged]
    label = _label(score, findings)
    host = domain = None
    if worst is not None:
        host = (worst if case.meaning else case.links[0]).address.host
        shown = worst if own >= WARNING_FROM else case.destination or worst
        domain = shown.address.domain
        if opinion and opinion.link >= WARNING_FROM:
            findings += _resemblance(worst, opinion, abused_suffixes)
        elif flagged and own < WARNING_FROM:
            findings += [*shown.findings, *_unknown(shown)]
        elif label is Label.SAFE and not shown.allowed:
            findings.append(_all_clear(shown))
    findings.sort(key=_WEIGHT, reverse=True)
    reasons = tuple(Reason(f.code, f.message) for f in dict.fromkeys(findings or [_NO_LINK]))
    kind, summary = (case.meaning.kind, case.meaning.summary) if case.meaning else _opens(domain)
    shares = shares_of(opinion, evidence) if flagged else None
    return Verdict(payload, kind, summary, host, domain, label, score, reasons, shares)


def _label(score: float, findings: list[Finding]) -> Label:
    if score >= BLOCK_FROM:
        return Label.BLOCK
    if score >= WARNING_FROM:
        return Label.WARNING
    unverified = any(finding.weight is Weight.UNVERIFIED for finding in findings)
    return Label.UNVERIFIED if unverified else Label.SAFE


def _opens(domain: str | None) -> tuple[str, str]:
    return "link", f"Opens {domain}."


def _all_clear(link: Link) -> Finding:
    domain = link.address.domain
    if link.address.well_known:
        message = f"{domain} is a much-visited site, and nothing in the link looks like phishing."
        return Finding(Weight.NOTE, "qr.well_known", message)
    message = f"Nothing in the link looks like phishing. Check that {domain} is who you expect."
    return Finding(Weight.NOTE, "qr.no_signs", message)


def _unknown(link: Link) -> Iterator[Finding]:
    address = link.address
    if address.popularity is Popularity.UNLISTED and not (address.numeric or address.service):
        message = f"{address.domain} is not among the million or so best-known sites."
        yield Finding(Weight.HINT, "qr.unknown_domain", message, Source.REPUTATION)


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
    yield from _unknown(link)
    suffix = address.ownership.suffix
    if suffix in abused_suffixes and not address.ownership.hosted:
        message = f"Phishers often choose addresses that end in .{suffix}."
        yield Finding(Weight.HINT, "qr.abused_ending", message)
    if LURE.search(f"{address.host}{address.tail.path}".lower()):
        message = "The link's wording is about signing in, an account or a payment."
        yield Finding(Weight.HINT, "qr.lure_words", message)
