"""Runs a search from start to results, in one process or several."""

import multiprocessing
import os
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import optuna
from optuna.trial import FrozenTrial, TrialState
from threadpoolctl import threadpool_limits

from vedette import __version__
from vedette.bulk.pool import end_with_parent
from vedette.core.errors import VedetteError
from vedette.training.progress import Tell
from vedette.training.tuning import plots, storage
from vedette.training.tuning.plan import STUDY_FILE, Plan
from vedette.training.tuning.worker import counted, failure, work


@dataclass(frozen=True)
class Result:
    """How a search ended."""

    trials: int
    best: FrozenTrial
    default_score: float | None
    """What the recipe's own settings scored, unless they failed."""
    plots: list[Path]


def tune(
    plan: Plan,
    tell: Tell,
    *,
    url: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Result:
    """Start or resume the search, and write its best settings and plots into `plan.out`.

    With several workers, `tell` must be a function that another process can import. `ray` is the
    address of a cluster to run the trials on.
    """
    if not plan.space:
        raise VedetteError("--settings fixes every setting that could be searched; leave some out.")
    _hush()
    try:
        plan.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VedetteError(f"Cannot write to {plan.out}: {error.strerror}.") from error
    url = url or storage.sqlite_url(plan.out / STUDY_FILE)
    choices = (__version__, plan.module, plan.space, plan.settings({}), plan.rows, plan.seed)
    name = f"{plan.sampler}-{storage.digest(plan.data, choices)}"
    study = storage.open_study(url, name, plan.defaults)
    done = len(counted(study))
    if not done and storage.other_studies(url):
        tell("The stored studies are kept, but had other data, options or another release")
    tell(f"Resuming study {name}, which has {done} trials" if done else f"Starting study {name}")
    if ray and done < plan.trials:
        from vedette.training.tuning.remote import work_on_ray

        work_on_ray(plan, url, name, tell, ray, workers)
    elif (workers := min(workers or 1, plan.trials - done)) == 1:
        work(plan, url, name, tell)
    elif workers > 1:
        _work_in_parallel(plan, url, name, tell, workers)
    return _conclude(study, plan)


def _conclude(study: optuna.Study, plan: Plan) -> Result:
    trials = counted(study)
    complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    if not complete:
        raise VedetteError(f"Every trial failed, the last with: {failure(trials[-1])}")
    best = study.best_trial
    plan.write_settings(best.params)
    default = next((trial.value for trial in complete if trial.params == plan.defaults), None)
    drawn = plots.draw(study, trials, default, plan.search.measure, plan.out)
    return Result(len(trials), best, default, drawn)


def _work_in_parallel(plan: Plan, url: str, name: str, tell: Tell, workers: int) -> None:
    threads = max((os.cpu_count() or 1) // workers, 1)
    # Forking would share the database connection, and torch's threads do not survive it.
    context = multiprocessing.get_context("spawn")
    try:
        with ProcessPoolExecutor(workers, context, _start_worker, (threads,)) as pool:
            for job in [pool.submit(work, plan, url, name, tell) for _ in range(workers)]:
                job.result()
    except BrokenExecutor as error:
        raise VedetteError(
            "A worker was killed, perhaps for want of memory. Resume with fewer --workers."
        ) from error


def _start_worker(threads: int) -> None:
    _hush()
    threadpool_limits(int(os.environ.setdefault("OMP_NUM_THREADS", str(threads))))
    threading.Thread(target=end_with_parent, daemon=True).start()


def _hush() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
