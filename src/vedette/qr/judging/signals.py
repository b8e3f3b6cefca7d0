"""What a look-up can learn about a link, and how much that counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vedette.qr.judging.address import tidy
from vedette.qr.judging.findings import Finding, Source, Weight
from vedette.qr.judging.knowledge import Service
from vedette.qr.judging.links import HIDDEN_DESTINATION, Link
from vedette.qr.judging.mentions import refang

_LEVELS = {
    "DV": "proves control of the name only, as those of phishing sites do too",
    "OV": "names a checked organisation",
    "EV": "names an organisation after an extended check",
}
_INVALID_LIFT = 1.0
_AGES = ((7, Weight.WARNING, 0.8), (30, Weight.UNVERIFIED, 1.5), (180, Weight.NOTE, 0.5))
"""Under so many days, a domain's age has this weight and lift."""


@dataclass(frozen=True, kw_only=True)
class Signals:
    """Facts about one link. None means not known."""

    link: str = ""
    """Which link they are about; by default, the one that the payload opens."""
    redirect: str | None = None
    """The whole address to which the link sends its visitor."""
    certificate_valid: bool | None = None
    certificate_level: str | None = None
    """DV, OV or EV."""
    domain_age_days: float | None = None
    reached: bool = True
    """False where the link was to be opened, and gave no answer."""
    failures: tuple[str, ...] = ()
    """A sentence for each look-up that failed."""

    def __post_init__(self) -> None:
        if self.certificate_level not in (None, *_LEVELS):
            raise ValueError("certificate_level must be DV, OV, EV or None.")
        if self.domain_age_days is not None and not self.domain_age_days >= 0:
            raise ValueError("domain_age_days must not be below zero.")


def with_signals(links: Sequence[Link], signals: Sequence[Signals], opened: Link) -> list[Link]:
    """`links` with what is known about each. `opened` is the one that the payload opens."""
    known: dict[str, Signals] = {}
    for one in signals:
        text = _written(one.link) or opened.address.written
        known[text] = _joined(known[text], one) if text in known else one
    by_text = {link.address.written: link for link in links}
    weighed = []
    for link in links:
        if its := known.get(link.address.written):
            link = replace(link, findings=[*link.findings, *_findings(link, its)])
            if its.redirect:
                link = _redirected(link, _end_of(link.address.written, known, by_text))
        weighed.append(link)
    return weighed


def _joined(first: Signals, second: Signals) -> Signals:
    """All that two sources know of one link. Where both know a fact, the second counts."""
    facts = {name: value for name, value in vars(second).items() if value is not None}
    reached, failures = first.reached and second.reached, (*first.failures, *second.failures)
    return replace(replace(first, **facts), reached=reached, failures=failures)


def _written(text: str) -> str:
    return tidy(refang(text))


def _end_of(text: str, known: Mapping[str, Signals], links: Mapping[str, Link]) -> Link | None:
    """The web page at which a chain of redirects ends, if it was followed all the way."""
    for _ in range(len(known) + 1):
        step = known.get(text)
        if step is None or not step.redirect:
            return links.get(text) if step is None or step.reached else None
        text = _written(step.redirect)
    return None


def _redirected(link: Link, end: Link | None) -> Link:
    address = link.address
    if end is None or end.address.domain == address.domain:
        return link
    message = f"{address.domain} led to {end.address.domain} just now. Its owner can change that."
    findings = [*link.findings, _finding(Weight.NOTE, "qr.redirect_followed", message)]
    if address.service in (Service.FORM, Service.PAGE):
        # These send a stranger to their sign-in page, which says nothing of what lies behind it.
        return replace(link, findings=findings)
    # A site can show a scanner another destination, so all else that counts against it stays.
    kept = [finding for finding in findings if finding.code != HIDDEN_DESTINATION]
    return replace(link, findings=kept, followed=address.service is Service.SHORT)


def _findings(link: Link, signals: Signals) -> Iterator[Finding]:
    host, domain = link.address.host, link.address.domain
    for failure in signals.failures:
        yield _finding(Weight.NOTE, "qr.lookup_failed", failure)
    if signals.certificate_valid is False:
        message = f"The certificate of {host} is not valid, so it may not be the site it names."
        yield _finding(Weight.UNVERIFIED, "qr.certificate_invalid", message, _INVALID_LIFT)
    elif signals.certificate_valid or signals.certificate_level:
        says = _LEVELS.get(signals.certificate_level or "", "is valid")
        yield _finding(Weight.NOTE, "qr.certificate", f"The certificate of {host} {says}.")
    if (days := signals.domain_age_days) is not None:
        count = f"{days // 1:,.0f}"
        message = f"{domain} was registered {count} day{'s' * (count != '1')} ago."
        young = [(weight, lift) for limit, weight, lift in _AGES if days < limit]
        if young and not link.allowed:
            weight, lift = young[0]
            yield _finding(weight, "qr.new_domain", f"{message} Phishers use new names.", lift)
        else:
            yield _finding(Weight.NOTE, "qr.domain_age", message)


def _finding(weight: Weight, code: str, message: str, lift: float = 0.0) -> Finding:
    return Finding(weight, code, message, Source.REPUTATION, lift)
