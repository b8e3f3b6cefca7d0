"""Lists a run's files, has them scanned, and hands each report to whatever writes it."""

import sys
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from typing import Any

import typer

from vedette.bulk.job import Job, Source
from vedette.bulk.listing import Listing
from vedette.bulk.local import Done, leave_cores_to_workers, scan_files
from vedette.bulk.pool import usable_cores
from vedette.bulk.records import Recorder, parts_of, sources
from vedette.bulk.tally import Tally
from vedette.cli.batch.command import Batch, OpenCollector, OpenShow, Watch
from vedette.cli.batch.ending import finish, reader_may_leave, stop_on_interrupt
from vedette.cli.progress import Progress
from vedette.core.inputs import walk


def run(
    batch: Batch,
    job: Job[Any],
    terminal: OpenShow,
    form: OpenShow | None,
    collectors: Sequence[OpenCollector],
    watch: Watch | None,
) -> int:
    """Report on every input, and return the exit code."""
    if form and batch.json:
        raise typer.BadParameter("Choose either --json or another form of output.")
    job.prepare()
    workers = batch.workers or usable_cores()
    live = {path for path in batch.paths if job.is_live(path)}
    tally = Tally(job.headlines)
    with reader_may_leave(), ExitStack() as stack:
        files = stack.enter_context(Listing(sources(walk(batch.paths, job.belongs_to_folder))))
        if len(files) == 1:
            job = job.alone(workers)
        else:
            leave_cores_to_workers()
        adders = [stack.enter_context(collector()).add for collector in collectors]
        show = None if batch.json else (form or terminal)()
        if isinstance(show, AbstractContextManager):
            show = stack.enter_context(show)
        recorder = Recorder(job, lines=batch.json, objects=bool(show or adders))
        if watch and live:
            results = _watched(recorder, files, live, watch)
        else:
            results = scan_files(recorder, files, workers)
        progress = stack.enter_context(Progress(0 if live else len(files)))
        for ready in stack.enter_context(closing(results)):
            with progress.aside():
                for record in (record for _, records in ready for record in records):
                    tally.add(record.word, record.status, record.level)
                    for add in adders:
                        add(record.report, *record.extras)
                    if show:
                        show(record.report)
                    else:
                        sys.stdout.write(record.line + "\n")
                sys.stdout.flush()
            progress.reach(ready[-1][0])
    return finish(tally)


def _watched(
    recorder: Recorder, files: Iterable[Source], live: set[str], watch: Watch
) -> Generator[list[Done], None, None]:
    """With a live input among them, all are read here, one after another."""
    for number, file in enumerate(files, start=1):
        if file.path in live:
            with stop_on_interrupt() as stop:
                yield [(number, [recorder.record(watch(file, stop))])]
        else:
            yield from ([(number, recorder(part))] for part in parts_of(recorder.job, file))
