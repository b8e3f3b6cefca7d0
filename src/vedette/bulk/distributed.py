"""Runs a job on Ray Data.

A task takes some files through a pool of one worker, which its process keeps between tasks. So
limits and crashes end as they do on one machine. They are tasks and not actors, because the work
of a lost node can then go to any other, while an actor would wait for a core of its own.
"""

import logging
import os
import pickle
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from vedette import __version__
from vedette.bulk.cluster import joined
from vedette.bulk.job import Job, Source
from vedette.bulk.listing import STORED, File, Listing
from vedette.bulk.local import Results, leave_cores_to_workers, scan_in
from vedette.bulk.objects import Store
from vedette.bulk.parts import Done, Parts
from vedette.bulk.pool import Pool
from vedette.bulk.records import Record, Recorder
from vedette.bulk.settings import settings_of
from vedette.core.errors import VedetteError

_MOST_FILES, _MOST_BYTES = 1000, 32 << 20
"""In one task."""
_TASKS_FOR_THE_REST = 3
"""For each core. Tasks shrink towards the end, so that all cores finish together."""
_TASKS_IN_LINE = 3
"""For each core, with the one that runs."""
_LEAST_SHARE = 0.01
"""Of a core's files. A smaller task would cost more than it saves."""


def scan_on_ray(
    recorder: Recorder, files: Listing, address: str, workers: int | None, store: Store | None
) -> Results:
    """Every input of every file, in order. Local paths must be the same on every node."""
    with joined(address) as cores:
        if not files:
            return
        # Not at the top: `cluster` must first turn its usage statistics off.
        import ray

        used = min(workers or cores, cores)
        for _ in range(min(used, len(files))):
            ray.remote(_load).remote()
        from ray import data

        _configure(data.DataContext.get_current())
        job = _anchored(recorder.job)
        node = pickle.dumps(_Node(replace(recorder, job=job), _conditions(job), store))
        shares = [_block(share) for share in _shares(files, used)]
        results = data.from_blocks(shares).map_batches(
            _task,
            fn_args=(node,),
            batch_size=None,
            batch_format="pyarrow",
            compute=data.TaskPoolStrategy(size=workers or _TASKS_IN_LINE * cores),
            num_cpus=1,
        )
        for block in results.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from (_accept(answer) for answer in _values(block))


def _load() -> None:
    """Start a node's process while this one imports Ray Data, which takes each about a second."""
    import ray.data  # noqa: F401 - for the tasks that follow


def _configure(context: Any) -> None:
    context.execution_options.preserve_order = True
    # Ray Data takes a fifth of a second to notice that a task has ended. Either of these would
    # hold the next one back until then, to save room that packed reports hardly need.
    context.op_resource_reservation_enabled = False
    context.downstream_capacity_backpressure_ratio = None
    # One long video may take hours.
    context.execution_no_progress_timeout_s = -1
    context.enable_progress_bars = context.print_on_execution_start = False
    context.enable_auto_log_stats = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)


def _anchored(option: Any) -> Any:
    """A job, or one of its options, with absolute paths: nodes have other working folders."""
    if is_dataclass(option) and not isinstance(option, type):
        given = (field.name for field in fields(option) if field.init)
        return replace(option, **{name: _anchored(getattr(option, name)) for name in given})
    return option.absolute() if isinstance(option, Path) else option


def _conditions(job: Job[Any]) -> dict[str, str]:
    return {"release": __version__, "model": settings_of(job)["model"], **job.surroundings()}


def _shares(files: Listing, cores: int) -> Iterator[list[File]]:
    share: list[File] = []
    here, left, size = os.fspath(Path.cwd()), len(files), 0
    for file in files:
        is_local = file.path and not file.path.startswith(STORED)
        share.append(file._replace(path=os.path.join(here, file.path)) if is_local else file)  # noqa: PTH118 - quicker
        size += file.size
        fair = max(left / _TASKS_FOR_THE_REST, len(files) * _LEAST_SHARE) / cores
        if size >= _MOST_BYTES or len(share) >= min(_MOST_FILES, fair, left):
            yield share
            share, left, size = [], left - len(share), 0


def _block(value: object) -> pa.Table:
    packed = zlib.compress(pickle.dumps(value), level=1)
    return pa.table({"value": pa.array([packed], pa.large_binary())})


def _values(block: pa.Table) -> Iterator[Any]:
    return (pickle.loads(zlib.decompress(packed)) for packed in block["value"].to_pylist())


def _accept(answer: tuple[list[Done], list[str]] | VedetteError) -> list[Done]:
    if isinstance(answer, VedetteError):
        raise answer
    done, unseen = answer
    if path := next((path for path in unseen if os.access(path, os.F_OK)), None):
        raise VedetteError(
            f"A Ray node cannot see {path}. Mount it there under that path, or use s3:// storage."
        )
    return done


@dataclass(frozen=True)
class _Node:
    """What a process on a node needs for all its tasks."""

    recorder: Recorder
    conditions: dict[str, str]
    store: Store | None

    @cached_property
    def _pool(self) -> Pool[Source, list[Record]]:
        job = self.recorder.job
        job.prepare()
        for name, value in _conditions(job).items():
            if value != self.conditions[name]:
                raise VedetteError(f"A Ray node differs from this machine in its {name}.")
        leave_cores_to_workers()
        # A fresh process would first run this one's main file again, and with it import Ray.
        vars(sys.modules["__main__"]).pop("__file__", None)
        return Pool(self.recorder, workers=1, seconds=job.seconds, fresh=True)

    def scan(self, files: list[File]) -> tuple[list[Done], list[str]]:
        """What is done, and the paths that do not exist here."""
        paths = (file.path for file in files if file.path and not file.path.startswith(STORED))
        unseen = [path for path in paths if not os.access(path, os.F_OK)]
        if self.store:
            results = self.store.scan(files, self._scan, off_disk=self.recorder.job.off_disk)
        else:
            results = self._scan(files)
        return [done for ready in results for done in ready], unseen

    def _scan(self, files: Iterable[File]) -> Results:
        parts = Parts(self.recorder.job, files)
        return scan_in(self._pool, self.recorder, parts, parts)


@lru_cache(maxsize=1)
def _node(pickled: bytes) -> _Node:
    node: _Node = pickle.loads(pickled)
    return node


def _task(block: pa.Table, node: bytes) -> pa.Table:
    try:
        return _block(_node(node).scan([file for share in _values(block) for file in share]))
    except VedetteError as error:
        # Its pool may hold half a task.
        _node.cache_clear()
        return _block(error)
