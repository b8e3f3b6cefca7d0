"""Follows a payload's links, and gathers the signals of each."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import ada_url
from selectolax.lexbor import LexborHTMLParser

from vedette.qr.judging.address import Address, has_web_scheme, read_address
from vedette.qr.judging.case import prepare
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.secrets import mask_secrets
from vedette.qr.judging.signals import Signals
from vedette.qr.judging.tricks import is_local
from vedette.qr.reputation.online.rdap import Registries
from vedette.qr.reputation.online.web import (
    Answer,
    InvalidCertificateError,
    LookupFailedError,
    Web,
)

MAX_REQUESTS = 10
"""To the sites behind one payload."""
MAX_PAGE_BYTES = 65_536
SECONDS_PER_PAYLOAD = 10.0
AT_ONCE, ROUNDS = 8, 3
"""Payloads looked up side by side, and how many times their time limit one input may take."""

_REDIRECTS = (301, 302, 303, 307, 308)
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_LONGEST_REFRESH_SECONDS = 30
"""Later than this, it is a session's time-out."""


class Lookup:
    """Opens links. Their owners, the resolver and the domains' registries all learn of it."""

    capacity = AT_ONCE * ROUNDS
    """So many payloads in one call each get their full time."""

    def __init__(self, web: Web | None = None, seconds: float = SECONDS_PER_PAYLOAD) -> None:
        self._web, self._seconds = web or Web(), seconds
        self._registries = Registries(self._web)

    def signals(self, payloads: Sequence[str], knowledge: Knowledge) -> list[Sequence[Signals]]:
        """What can be learned in time about the links of each payload."""
        end = time.monotonic() + ROUNDS * self._seconds

        def look(payload: str) -> list[Signals]:
            return self._look(payload, knowledge, min(end, time.monotonic() + self._seconds))

        distinct = list(dict.fromkeys(payloads))
        with ThreadPoolExecutor(AT_ONCE) as pool:
            found = dict(zip(distinct, pool.map(look, distinct), strict=True))
        return [found[payload] for payload in payloads]

    def _look(self, payload: str, knowledge: Knowledge, deadline: float) -> list[Signals]:
        # A redirector that shows its target has no findings, and nothing to add.
        links = prepare(payload, knowledge).links
        waiting = [link.address for link in links if link.findings or not link.only_forwards]
        visits: dict[str, tuple[Address, Signals]] = {}
        while waiting:
            address = waiting.pop(0)
            if address.written in visits:
                continue
            signals = self._visit(address, deadline, spent=len(visits) >= MAX_REQUESTS)
            visits[address.written] = (address, signals)
            onward = signals.redirect or ""
            if has_web_scheme(onward) and (target := read_address(onward, knowledge)):
                waiting.insert(0, target)
        # Ages come last: where a link leads matters more, if time is short.
        asked: set[str] = set()
        gathered = []
        for address, signals in visits.values():
            if _has_own_age(address) and address.domain not in asked and len(asked) < MAX_REQUESTS:
                asked.add(address.domain)
                signals = self._with_age(signals, address.domain, deadline)
            gathered.append(signals)
        return _without_loops(gathered)

    def _visit(self, address: Address, deadline: float, *, spent: bool) -> Signals:
        written = address.written
        url = written if has_web_scheme(written) else f"https://{written}"
        try:
            if spent:
                raise LookupFailedError(f"{MAX_REQUESTS} links were opened before it")
            if mask_secrets(written) != written:
                raise LookupFailedError("the link holds a secret, which opening it could use up")
            accept = "text/html, */*"
            answer = self._web.get(url, accept=accept, max_bytes=MAX_PAGE_BYTES, deadline=deadline)
            if answer.status >= 500 or answer.status == 429:
                raise LookupFailedError(f"it answered with status {answer.status}")
            redirect = _redirect(url, answer)
        except LookupFailedError as error:
            return Signals(
                link=written,
                certificate_valid=False if isinstance(error, InvalidCertificateError) else None,
                reached=False,
                failures=(f"The link on {address.host} could not be looked at: {error}.",),
            )
        return Signals(
            link=written,
            redirect=redirect,
            certificate_valid=True if answer.certificate else None,
            certificate_level=_level(answer.certificate) if answer.certificate else None,
        )

    def _with_age(self, signals: Signals, domain: str, deadline: float) -> Signals:
        try:
            age = datetime.now(UTC) - self._registries.registered(domain, deadline)
        except LookupFailedError as error:
            failure = f"The registry gave no age for {domain}: {error}."
            return replace(signals, failures=(*signals.failures, failure))
        return replace(signals, domain_age_days=max(age / timedelta(days=1), 0.0))


def _has_own_age(address: Address) -> bool:
    """A provider's age says nothing about its tenants."""
    shared = address.ownership.hosted or address.service
    return not (shared or address.numeric or is_local(address))


def _without_loops(gathered: list[Signals]) -> list[Signals]:
    """Says so where redirects go round in a circle, as they do for want of a cookie."""
    onward = {signals.link: signals.redirect for signals in gathered}
    for index, signals in enumerate(gathered):
        link: str | None = signals.link
        for _ in range(MAX_REQUESTS + 1):
            link = onward.get(link or "")
        if link:
            failures = (*signals.failures, "The link's redirects go round in a circle.")
            gathered[index] = replace(signals, failures=failures)
    return gathered


def _redirect(url: str, answer: Answer) -> str | None:
    if answer.status in _REDIRECTS:
        # Headers are read as Latin-1, but browsers take this one as UTF-8.
        location = answer.headers.get("Location", "").encode("latin-1").decode(errors="replace")
        with suppress(ValueError):
            if location.strip():
                return ada_url.join_url(url, location)
        raise LookupFailedError("it redirects to no valid address")
    tags = LexborHTMLParser(answer.body).css("meta[http-equiv=refresh i]")
    for text in (answer.headers.get("Refresh"), *(tag.attributes.get("content") for tag in tags)):
        if (refresh := _REFRESH.match(text or "")) and int(refresh[1]) <= _LONGEST_REFRESH_SECONDS:
            with suppress(ValueError):
                return ada_url.join_url(url, refresh[2])
    return None


def _level(certificate: dict[str, Any]) -> str:
    """By the CA/Browser Forum's rules, a subject holds only what its issuer has checked."""
    fields = {name for group in certificate.get("subject", ()) for name, _ in group}
    if "organizationName" not in fields:
        return "DV"
    return "EV" if "jurisdictionCountryName" in fields else "OV"
