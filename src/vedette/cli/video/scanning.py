"""What `video scan` does with each input."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import cv2
import typer

from vedette.bulk.job import Illustrated, Job, Source
from vedette.cli.batch import Batch
from vedette.cli.batch.command import OpenCollector
from vedette.cli.video.receivers import Receivers
from vedette.core.archives import is_litter
from vedette.core.inputs import is_pipe
from vedette.core.outputs import make_folder
from vedette.core.report import Reason
from vedette.video import wording
from vedette.video.addresses import is_stream, shown
from vedette.video.examination import OnNews
from vedette.video.reading.folders import is_picture
from vedette.video.results import DETECTOR, Details, News, ScanReport, unreadable_report
from vedette.video.scanner import Scanner
from vedette.video.settings import Settings

if TYPE_CHECKING:
    from vedette.cli.video.page import Page
    from vedette.cli.video.terminal import Terminal


@dataclass(frozen=True)
class VideoJob(Job[Details]):
    """Videos can be larger than memory, so each is streamed from its path."""

    detector = DETECTOR
    headlines = ("TAMPERING", "EVENT", "UNREADABLE", "INCOMPLETE", "NO EVENT")

    settings: Settings

    @cached_property
    def _scanner(self) -> Scanner:
        # Its threads cost more than they save on pictures this small.
        cv2.setNumThreads(1)
        return Scanner(self.model)

    def scan(self, source: Source) -> Iterator[Illustrated[Details]]:
        yield self.follow(source)

    def follow(
        self, source: Source, stop: Event | None = None, on_news: OnNews | None = None
    ) -> Illustrated[Details]:
        """The report, and beside it the same with its thumbnails, which JSON is spared."""
        pictured = self._scanner.scan(
            source.path, self.settings, name=shown(source.name), on_news=on_news, stop=stop
        )
        bare = tuple(replace(interval, thumbnail=None) for interval in pictured.details.intervals)
        report = replace(pictured, details=replace(pictured.details, intervals=bare))
        return Illustrated(report, (pictured,))

    def unreadable(self, name: str, cause: Reason) -> ScanReport:
        return unreadable_report(shown(name), cause)

    def split(self, source: Source) -> Iterable[Source]:
        return () if is_litter(Path(source.name).name) else (source,)

    def belongs_to_folder(self, file_name: str) -> bool:
        return is_picture(file_name)

    def is_live(self, path: str) -> bool:
        return is_stream(path) or is_pipe(path)

    def headline(self, report: ScanReport) -> str:
        return wording.verdict(report)

    def prepare(self) -> None:
        if self.model:
            super().prepare()
        for folder in filter(None, (self.settings.thumbnail_folder, self.settings.clip_folder)):
            make_folder(folder)


def run(batch: Batch, job: VideoJob, html: Path | None, receivers: Receivers) -> None:
    """Report on every input, and exit."""
    if len(batch.paths) > 1 and any(map(is_stream, batch.paths)):
        raise typer.BadParameter("A stream never ends, so run one command for each camera.")

    def watch(source: Source, stop: Event) -> Illustrated[Details]:
        show = _tell_as_json if batch.json else _terminal().tell

        def on_news(news: News) -> None:
            receivers.follow(news)
            show(news)

        return job.follow(source, stop, on_news)

    collectors: list[OpenCollector] = [lambda: receivers] if receivers else []
    collectors += [partial(_page, html)] if html else []
    batch.run(job, lambda: _terminal().show, collectors=collectors, watch=watch)


def _terminal() -> "Terminal":
    from vedette.cli.video.terminal import Terminal

    return Terminal()


def _page(path: Path) -> "Page":
    from vedette.cli.video.page import Page

    return Page(path)


def _tell_as_json(news: News) -> None:
    """On standard error, since standard output has one line for each input."""
    typer.echo(json.dumps(wording.message(news)), err=True)
