"""Hands a scan's news to the webhook and the broker that the user named."""

from contextlib import ExitStack
from typing import Self

from vedette.cli.progress import tell
from vedette.core.extras import needs_extra
from vedette.video import wording
from vedette.video.results import News, ScanReport


class Receivers:
    """With neither address, it does nothing."""

    def __init__(self, webhook: str | None, mqtt: str | None, *, thumbnails: bool) -> None:
        self._thumbnails = thumbnails
        self._followed: set[str] = set()
        self._stack = ExitStack()
        self._couriers = []
        if webhook or mqtt:
            from vedette.video.messages import Courier

            with needs_extra("video"):
                kinds = ((Courier.webhook, webhook), (Courier.mqtt, mqtt))
                self._couriers = [make(address, tell) for make, address in kinds if address]

    def __bool__(self) -> bool:
        return bool(self._couriers)

    def __enter__(self) -> Self:
        for courier in self._couriers:
            self._stack.enter_context(courier)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def follow(self, news: News) -> None:
        """Pass on what happens on a stream, as it happens."""
        self._followed.add(news.input)
        self._send(news)

    def add(self, report: ScanReport, pictured: ScanReport | None = None) -> None:
        """Pass on the events of a file, once it is done."""
        if report.input not in self._followed:
            for interval in (pictured or report).details.intervals:
                self._send(News.of("ends", report.input, interval))

    def _send(self, news: News) -> None:
        for courier in self._couriers:
            courier.send(wording.message(news, thumbnail=self._thumbnails))
