"""When a domain was registered, from its registry's RDAP service (RFC 9082, 9083 and 9224)."""

import json
import threading
from datetime import UTC, datetime
from typing import Any

import ada_url

from vedette.qr.reputation.online.web import LookupFailedError, Web

BOOTSTRAP_URL = "https://data.iana.org/rdap/dns.json"
_MAX_BYTES = 1_000_000
_MAX_REDIRECTS = 3
_MAX_REMEMBERED = 10_000
_NOT_UNDERSTOOD = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Registries:
    """Asks about each domain once. Nothing is kept on disk."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self._services: dict[str, str] = {}
        self._asking_for_services = threading.Lock()
        self._dates: dict[str, datetime] = {}

    def registered(self, domain: str, deadline: float) -> datetime:
        """The time of registration, or `LookupFailedError`."""
        if date := self._dates.get(domain):
            return date
        try:
            record = self._json(f"{self._service(domain, deadline)}/domain/{domain}", deadline)
            events = {event["eventAction"]: event for event in record["events"]}
            event = events.get("reregistration") or events["registration"]
            date = datetime.fromisoformat(event["eventDate"].upper())
        except _NOT_UNDERSTOOD as error:
            raise LookupFailedError("its answer held no date of registration") from error
        date = date if date.tzinfo else date.replace(tzinfo=UTC)
        if len(self._dates) >= _MAX_REMEMBERED:
            self._dates.clear()
        self._dates[domain] = date
        return date

    def _service(self, domain: str, deadline: float) -> str:
        with self._asking_for_services:
            self._services = self._services or {
                ending: min(urls, key=lambda url: not url.startswith("https:")).rstrip("/")
                for endings, urls in self._json(BOOTSTRAP_URL, deadline)["services"]
                for ending in endings
            }
        ending = domain
        while ending := ending.partition(".")[2]:
            if ending in self._services:
                return self._services[ending]
        raise LookupFailedError("it has no RDAP service")

    def _json(self, url: str, deadline: float) -> Any:
        accept = "application/rdap+json, application/json"
        for _ in range(_MAX_REDIRECTS + 1):
            answer = self._web.get(url, accept=accept, max_bytes=_MAX_BYTES, deadline=deadline)
            if answer.status == 200:
                return json.loads(answer.body)
            if answer.status // 100 != 3 or "Location" not in answer.headers:
                break
            url = ada_url.join_url(url, answer.headers["Location"])
        raise LookupFailedError(f"it answered with status {answer.status}")
