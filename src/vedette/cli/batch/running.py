"""Lists a run's files, has them scanned, and hands each report to whatever writes it."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import typer

from vedette.bulk.job import Job, Source
from vedette.bulk.listing import STORED, File, Listing, as_stream, list_files
from vedette.bulk.local import Results, leave_cores_to_workers, scan_here
from vedette.bulk.parts import Done, IsDone, Parts
from vedette.bulk.pool import usable_cores
from vedette.bulk.records import Record, Recorder
from vedette.bulk.tally import Tally
from vedette.cli.batch.command import Batch, OpenCollector, OpenShow, Show, Watch
from vedette.cli.batch.ending import finish, reader_may_leave, stop_on_interrupt
from vedette.cli.progress import Progress, tell
from vedette.core.extras import needs_extra

if TYPE_CHECKING:
    from vedette.bulk.journal import Journal


def run(
    batch: Batch,
    job: Job[Any],
    terminal: OpenShow,
    form: OpenShow | None,
    collectors: Sequence[OpenCollector],
    watch: Watch | None,
) -> int:
    """Report on every input, and return the exit code."""
    live = {path for path in batch.paths if not path.startswith(STORED) and job.is_live(path)}
    _check(batch, exports=form is not None, collects=bool(collectors), live=bool(live))
    job.prepare()
    tally = Tally(job.headlines)
    with reader_may_leave(), ExitStack() as stack:
        journal = _open_journal(batch, job, tally, stack)
        found = list_files(batch.paths, job.belongs_to_folder, keyed=bool(journal or batch.ray))
        if live:
            found = (as_stream(file) if file.path in live else file for file in found)
        files = stack.enter_context(Listing(journal.remaining(found) if journal else found))
        if tally.total:
            tell(f"Resuming. Inputs reported: {tally.total:,}. Files to go: {len(files):,}.")
        adders = [stack.enter_context(collector()).add for collector in collectors]
        show = None if batch.json or journal else (form or terminal)()
        if isinstance(show, AbstractContextManager):
            show = stack.enter_context(show)
        recorder = Recorder(job, lines=bool(batch.json or journal), objects=bool(show or adders))
        is_done = journal.is_done if journal else None
        results = _results(batch, recorder, files, is_done, live, watch)
        progress = stack.enter_context(Progress(0 if live else len(files)))
        for ready in stack.enter_context(closing(results)):
            records = [
                r for done in (journal.add(ready) if journal else ready) for r in done.records
            ]
            if not journal:
                tally.add_all(records)
            if records and (show or batch.json):
                with progress.aside():
                    _write(records, show, adders)
            progress.advance(sum(done.ends_file for done in ready))
    code = finish(tally)
    if batch.out:
        tell(f"The reports are in {batch.out}.")
    return code


def _check(batch: Batch, *, exports: bool, collects: bool, live: bool) -> None:
    if exports and batch.json:
        raise typer.BadParameter("Choose either --json or another form of output.")
    if batch.out_format and not batch.out:
        raise typer.BadParameter("--out-format needs --out DIR.")
    if batch.out and batch.out.parts[:1] == ("s3:",):
        raise typer.BadParameter("--out takes a folder on this machine.")
    if batch.out and (exports or collects):
        raise typer.BadParameter(
            "--out goes only with --json: another output would lack what an earlier run reported."
        )
    if batch.ray and (live or "-" in batch.paths):
        raise typer.BadParameter("--ray reads files, not standard input or a live source.")


def _open_journal(batch: Batch, job: Job[Any], tally: Tally, stack: ExitStack) -> "Journal | None":
    if not batch.out:
        return None
    from vedette.bulk.journal import open_journal
    from vedette.bulk.settings import settings_of

    form = batch.out_format or "jsonl"
    return stack.enter_context(open_journal(batch.out, form, settings_of(job), tally))


def _results(
    batch: Batch,
    recorder: Recorder,
    files: Listing,
    is_done: IsDone | None,
    live: set[str],
    watch: Watch | None,
) -> Results:
    store = None
    if any(path.startswith(STORED) for path in batch.paths):
        from vedette.bulk.objects import Store

        store = Store.from_environment()
    if batch.ray:
        with needs_extra("ray"):
            from vedette.bulk.distributed import scan_on_ray

        return scan_on_ray(recorder, files, batch.ray, batch.workers, store)
    workers = batch.workers or usable_cores()
    if len(files) == 1:
        recorder = replace(recorder, job=recorder.job.alone(workers))
    else:
        leave_cores_to_workers()
    scan: Callable[[Iterable[File]], Results]
    if watch and live:
        scan = partial(_watched, recorder, live=live, watch=watch)
    else:
        # Objects are fetched by threads, beside which forking is not safe.
        scan = partial(scan_here, recorder, is_done=is_done, workers=workers, fresh=bool(store))
    return store.scan(files, scan, off_disk=recorder.job.off_disk) if store else scan(files)


def _watched(recorder: Recorder, files: Iterable[File], live: set[str], watch: Watch) -> Results:
    """With a live input among them, all are read here, one after another."""
    for file in files:
        if file.path in live:
            with stop_on_interrupt() as stop:
                report = watch(Source(file.name, file.path), stop)
                yield [Done(file.key, [recorder.record(report)], True)]
        else:
            parts = Parts(recorder.job, [file])
            yield from (parts.settle([recorder(part)]) for part in parts)
            yield parts.settle([])


def _write(records: list[Record], show: Show | None, adders: list[Callable[..., object]]) -> None:
    for record in records:
        for add in adders:
            add(record.report, *record.extras)
        if show:
            show(record.report)
        else:
            sys.stdout.write(record.line + "\n")
    sys.stdout.flush()
