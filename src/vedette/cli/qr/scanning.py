"""What `qr scan` and `qr decode` do with each input."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from vedette.bulk.job import Illustrated, Job, Source
from vedette.bulk.pool import GRACE_SECONDS
from vedette.cli.batch import Batch
from vedette.cli.qr.output import Form, document
from vedette.cli.qr.wording import HEADLINES, AnyReport, headline
from vedette.core.inputs import Input
from vedette.core.limits import Limits
from vedette.core.outputs import make_folder
from vedette.core.report import Reason
from vedette.qr.reputation.local import local_lists
from vedette.qr.results import DETECTOR, ScanReport, unreadable_report
from vedette.qr.sources import inputs_of

if TYPE_CHECKING:
    from vedette.cli.qr.page import Page
    from vedette.qr.scanner import Scanner

_LOOKUP_SECONDS = 30
_MAILBOX_START = b"From "


@dataclass(frozen=True)
class QrJob(Job[Any]):
    """The work on one file, or one message of a mailbox."""

    detector = DETECTOR
    headlines = HEADLINES
    always_isolated = True

    limits: Limits
    passwords: Sequence[str]
    judge: bool
    annotate: Path | None = None
    html: Path | None = None
    threads: int = field(default=1, compare=False)
    cache: bool = field(default=True, compare=False)
    online: bool = False

    @property
    def seconds(self) -> float:
        return self.limits.max_seconds + GRACE_SECONDS + self.online * _LOOKUP_SECONDS

    @cached_property
    def _scanner(self) -> "Scanner":
        from vedette.qr.scanner import Scanner

        return Scanner(
            self.model,
            limits=self.limits,
            passwords=self.passwords,
            threads=self.threads,
            cache=self.cache,
            online=self.online,
        )

    def prepare(self) -> None:
        if self.judge:
            super().prepare()
            local_lists()
        if self.annotate:
            make_folder(self.annotate)

    def surroundings(self) -> dict[str, str]:
        return {"feeds and lists": local_lists().fingerprint} if self.judge else {}

    def alone(self, cores: int) -> Self:
        return replace(self, threads=cores)

    def split(self, source: Source) -> Iterable[Source | Input]:
        return (source,) if _is_one_input(source.path) else self._inputs(source)

    def report(self, item: Input) -> AnyReport:
        """The report alone, without pictures."""
        return self._scanner.scan(item) if self.judge else self._scanner.decode(item)

    def scan(self, source: Source) -> Iterator[AnyReport | Illustrated[Any]]:
        for item in self._inputs(source):
            yield self._illustrated(item) if self.annotate or self.html else self.report(item)

    def _inputs(self, source: Source) -> Iterator[Input]:
        if source.content is not None:
            yield Input(source.name, source.content)
            return
        for item in inputs_of([source.path], self.limits.max_bytes):
            yield Input(source.name + item.name.removeprefix(source.path), item.content)

    def _illustrated(self, item: Input) -> Illustrated[Any]:
        from vedette.cli.qr.pictures import Album

        album = Album()
        report = self._scanner.scan(item, on_picture=album.add)
        if self.annotate:
            album.save_outlined(report, self.annotate)
        return Illustrated(report, tuple(album.previews(report)) if self.html else ())

    def unreadable(self, name: str, cause: Reason) -> ScanReport:
        return unreadable_report(name, cause)

    def headline(self, report: AnyReport) -> str:
        return headline(report)


def _is_one_input(path: str) -> bool:
    """Whether a worker can read it all by itself, which spares the main process the bytes."""
    # What is read from a pipe is gone.
    if path == "-" or not os.path.isfile(path):  # noqa: PTH113 - quicker
        return False
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - quicker
        return file.read(len(_MAILBOX_START)) != _MAILBOX_START


def run(batch: Batch, job: QrJob, form: Form) -> None:
    """Report on every input, and exit."""
    write = partial(document, form, typed=False)
    pages = [partial(_page, job.html)] if job.html else []
    export = None if form in (Form.TERMINAL, Form.JSON) else write
    batch.run(job, write, form=export, collectors=pages)


def _page(path: Path) -> "Page":
    from vedette.cli.qr.page import Page

    return Page(path)
