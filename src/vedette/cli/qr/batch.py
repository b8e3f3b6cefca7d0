"""Runs `scan` or `decode` over many files, on every core."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vedette.bulk.pool import GRACE_SECONDS, Failure, run_isolated, usable_cores
from vedette.cli.progress import Progress
from vedette.cli.qr import output
from vedette.cli.qr.output import Form
from vedette.cli.qr.wording import AnyReport
from vedette.core.bundle import open_bundle
from vedette.core.errors import VedetteError
from vedette.core.inputs import Input, walk
from vedette.core.limits import Limits
from vedette.qr.reputation.local import local_lists
from vedette.qr.results import DETECTOR, unreadable_report
from vedette.qr.sources import inputs_of

if TYPE_CHECKING:
    from vedette.cli.qr.page import Page
    from vedette.qr.scanner import Scanner

_LOOKUP_SECONDS = 30


@dataclass(frozen=True)
class Outcome:
    """What a worker sends back."""

    report: AnyReport
    previews: Sequence[bytes] = field(default=())
    """Small JPEG pictures for the HTML report."""


@dataclass(frozen=True)
class Job:
    """The work on one input."""

    limits: Limits
    passwords: Sequence[str]
    judge: bool
    model: Path | None = None
    annotate: Path | None = None
    html: Path | None = None
    threads: int = 1
    cache: bool = True
    online: bool = False

    @property
    def seconds(self) -> float:
        """How long a worker may take over one input."""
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

    def __call__(self, item: Input) -> Outcome:
        if not self.judge:
            return Outcome(self._scanner.decode(item))
        if not self.annotate and not self.html:
            return Outcome(self._scanner.scan(item))
        from vedette.cli.qr.pictures import Album

        album = Album()
        report = self._scanner.scan(item, on_picture=album.add)
        if self.annotate:
            album.save_outlined(report, self.annotate)
        return Outcome(report, album.previews(report) if self.html else ())


def run(job: Job, paths: Sequence[str], form: Form, workers: int | None) -> int:
    """Report on every input, and return the exit code."""
    if job.judge:
        open_bundle(DETECTOR, job.model)
        local_lists()
    # Listed first, so that the progress bar has an end and the run's own output is not scanned.
    files = list(walk(paths))
    workers = workers or usable_cores()
    if len(files) == 1:
        job = replace(job, threads=workers)
    else:
        # The workers fill the cores already.
        os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    with ExitStack() as stack:
        if job.annotate:
            _make_folder(job.annotate)
        progress = stack.enter_context(Progress(len(files)))
        inputs = inputs_of(progress.counted(files), job.limits.max_bytes)
        results = stack.enter_context(
            closing(run_isolated(job, inputs, workers=workers, seconds=job.seconds))
        )
        outcomes: Iterable[Outcome] = map(outcome_of, results)
        if job.html:
            from vedette.cli.qr.page import Page

            outcomes = _shown_on(stack.enter_context(Page(job.html)), outcomes)
        tally = output.write(progress.around(o.report for o in outcomes), form, typed=False)
    return output.finish(tally)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VedetteError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def outcome_of(result: Outcome | Failure) -> Outcome:
    """An input that its worker did not survive is unreadable."""
    if isinstance(result, Failure):
        return Outcome(unreadable_report(result.name, result.cause))
    return result


def _shown_on(page: "Page", outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    for outcome in outcomes:
        page.add(outcome.report, outcome.previews)
        yield outcome
