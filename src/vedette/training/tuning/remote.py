"""Runs trials on a Ray cluster. The study stays in this process, so no database is shared."""

import asyncio
import pickle
import threading
import uuid
from collections import defaultdict
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from typing import Any

import optuna
import ray
from ray.exceptions import NodeDiedError, OutOfMemoryError, WorkerCrashedError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from vedette import __version__
from vedette.bulk.cluster import joined
from vedette.core.errors import VedetteError
from vedette.training.progress import Tell
from vedette.training.tuning import storage
from vedette.training.tuning.plan import Plan
from vedette.training.tuning.search import Fit, Report
from vedette.training.tuning.worker import FAILURES, work

_ATTEMPTS = 2
"""The settings themselves may have been what killed the first."""


def work_on_ray(
    plan: Plan, url: str, name: str, tell: Tell, address: str, workers: int | None
) -> None:
    """Return when the study is complete. By default each core of the cluster runs a trial."""
    with joined(address) as cores:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        board = ray.remote(_Board).options(num_cpus=0, scheduling_strategy=here).remote()
        order = pickle.dumps((replace(plan, data=plan.data.absolute()), _inputs(plan)))
        fit = partial(_fit_remotely, board, order)
        ends: list[Future[None]] = [Future() for _ in range(min(workers or cores, plan.trials))]

        def follow(end: "Future[None]") -> None:
            try:
                work(plan, url, name, tell, fit)
                end.set_result(None)
            except Exception as error:  # noqa: BLE001 - raised again below
                end.set_exception(error)

        for end in ends:
            # An executor's threads would outlast Ctrl-C.
            threading.Thread(target=follow, args=(end,), daemon=True).start()
        for end in wait(ends, return_when=FIRST_EXCEPTION).done:
            end.result()


class _Board:
    """Carries each score to the study, and back whether its trial may go on."""

    def __init__(self) -> None:
        self._lines: defaultdict[str, asyncio.Queue[Any]] = defaultdict(asyncio.Queue)

    async def put(self, line: str, value: object) -> None:
        self._lines[line].put_nowait(value)

    async def take(self, line: str) -> Any:
        return await self._lines[line].get()


def _fit_remotely(board: Any, order: bytes, settings: Any, report: Report) -> float:
    reported: list[float] = []
    for _ in range(_ATTEMPTS):
        with suppress(NodeDiedError, OutOfMemoryError, WorkerCrashedError):
            return _attempt(board, order, settings, report, reported)
    raise RuntimeError("its worker was killed twice")


def _attempt(
    board: Any, order: bytes, settings: Any, report: Report, reported: list[float]
) -> float:
    line = uuid.uuid4().hex
    task = _trial.remote(board, line, order, settings)
    for step in count():
        heard = board.take.remote(f"{line} score")
        if ray.wait([task, heard])[0] == [task]:
            board.put.remote(f"{line} score", None)
            break
        go_on = False
        try:
            # A second attempt repeats the first one's steps.
            if step == len(reported):
                reported.append(ray.get(heard))
                report(reported[-1])
            go_on = True
        finally:
            board.put.remote(f"{line} answer", go_on)
    outcome: float | Exception = ray.get(task)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@ray.remote(num_cpus=1, max_retries=0)
def _trial(board: Any, line: str, order: bytes, settings: Any) -> float | Exception:
    def report(score: float) -> None:
        board.put.remote(f"{line} score", score)
        if not ray.get(board.take.remote(f"{line} answer")):
            raise optuna.TrialPruned

    try:
        return _prepared(order)(settings, report)
    except (*FAILURES, VedetteError, optuna.TrialPruned) as error:
        return error


@lru_cache(maxsize=1)
def _prepared(order: bytes) -> Fit[Any]:
    """Each process reads the data once."""
    ordered: tuple[Plan, str] = pickle.loads(order)
    plan, inputs = ordered
    if not plan.data.exists() or _inputs(plan) != inputs:
        raise VedetteError(f"Every Ray node needs this release of Vedette, and {plan.data}.")
    return plan.prepare()


def _inputs(plan: Plan) -> str:
    return storage.digest(plan.data, __version__)
