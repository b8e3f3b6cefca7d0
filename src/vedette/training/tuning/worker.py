"""Runs trials until a study has enough. Any number of workers may share the study."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from random import Random
from typing import Any, cast

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.exceptions import UpdateFinishedTrialError
from optuna.pruners import MedianPruner, NopPruner
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial, Trial, TrialState

from vedette.training.progress import Tell
from vedette.training.samplers import ParticleSwarmSampler, PolarFoxSampler
from vedette.training.tuning import storage
from vedette.training.tuning.plan import Plan
from vedette.training.tuning.search import Fit

FAILURES = (ArithmeticError, MemoryError, RuntimeError, ValueError)
"""How settings diverge, or turn out too large or not to go together."""

_OURS: dict[str, Callable[..., BaseSampler]] = {
    "pso": ParticleSwarmSampler,
    "dspfoa": PolarFoxSampler,
}
_OPTUNAS: dict[str, Callable[..., BaseSampler]] = {"tpe": TPESampler, "random": RandomSampler}
_TRIALS_BEFORE_PRUNING = 8
_POLL_SECONDS, _QUIET_SECONDS = 1, 10
_FAILURE = "failure"


def counted(study: optuna.Study) -> list[FrozenTrial]:
    """The trials that ran their course. One that was killed or interrupted uses no budget."""
    return [
        trial
        for trial in study.get_trials(deepcopy=False)
        if trial.state in (TrialState.COMPLETE, TrialState.PRUNED)
        or (trial.state == TrialState.FAIL and _FAILURE in trial.user_attrs)
    ]


def failure(trial: FrozenTrial) -> str:
    """Why a counted trial failed."""
    return str(trial.user_attrs[_FAILURE])


def work(plan: Plan, url: str, name: str, tell: Tell, remote: Fit[Any] | None = None) -> None:
    """Return when the study has `plan.trials` counted trials, whoever ran them."""
    study = storage.open_study(url, name, plan.defaults)
    study.pruner = MedianPruner(_TRIALS_BEFORE_PRUNING) if plan.prune else NopPruner()
    if plan.sampler in _OURS:
        study.sampler = (_OURS | dict(plan.search.samplers))[plan.sampler](seed=plan.seed)
    fit = remote or plan.prepare()

    def objective(trial: Trial) -> float:
        return _run_trial(trial, plan, fit, tell)

    def finished(study: optuna.Study, trial: FrozenTrial) -> None:
        _announce(study, trial, plan, tell)

    waiting = False
    while True:
        storage.fail_killed_trials(study)
        # A trial killed before it had its settings has no heartbeat, and would be awaited for ever.
        running = study.get_trials(deepcopy=False, states=(TrialState.RUNNING,))
        under_way = sum(len(trial.params) == len(plan.space) for trial in running)
        if (done := len(counted(study))) >= plan.trials:
            return
        if done + under_way < plan.trials:
            # A worker that slept through its grace finds its trial given to another.
            with suppress(UpdateFinishedTrialError):
                study.optimize(objective, n_trials=1, callbacks=[finished])
            continue
        if not waiting:
            tell("Waiting for trials that are under way elsewhere; a killed one will be run again")
        waiting = True
        time.sleep(_POLL_SECONDS)


def _run_trial(trial: Trial, plan: Plan, fit: Fit[Any], tell: Tell) -> float:
    storage.beat(trial)
    if plan.sampler in _OPTUNAS:
        # With one seed for the whole run, each worker and each resumption would repeat the first.
        seed = Random(f"{plan.seed} {trial.number}").getrandbits(32)
        trial.study.sampler = _OPTUNAS[plan.sampler](seed=seed)
    params = {name: suggest(trial, name, span) for name, span in plan.space.items()}
    steps, spoke = count(), time.monotonic()

    def report(score: float) -> None:
        nonlocal spoke
        trial.report(score, next(steps))
        if trial.should_prune():
            raise optuna.TrialPruned
        if time.monotonic() - spoke > _QUIET_SECONDS:
            tell(f"Trial {trial.number}: {score:.4f} so far")
            spoke = time.monotonic()

    try:
        score = fit(plan.settings(params), report)
    except KeyboardInterrupt:
        trial.study.enqueue_trial(params)
        raise
    except FAILURES as error:
        trial.set_user_attr(_FAILURE, f"{type(error).__name__}: {error}")
        return math.nan
    if not math.isfinite(score):
        trial.set_user_attr(_FAILURE, f"the score was {score}")
        return math.nan
    return score


def suggest(trial: Trial, name: str, span: BaseDistribution) -> Any:
    """A trial's value for one setting."""
    if isinstance(span, FloatDistribution):
        return trial.suggest_float(name, span.low, span.high, step=span.step, log=span.log)
    if isinstance(span, IntDistribution):
        return trial.suggest_int(name, span.low, span.high, step=span.step, log=span.log)
    return trial.suggest_categorical(name, cast(CategoricalDistribution, span).choices)


def _announce(study: optuna.Study, trial: FrozenTrial, plan: Plan, tell: Tell) -> None:
    if trial.state == TrialState.COMPLETE:
        best = study.best_trial
        plan.write_settings(best.params)
        outcome = f"{trial.value:.4f}; the best is {best.value:.4f}"
    elif trial.state == TrialState.PRUNED:
        outcome = "pruned"
    else:
        outcome = f"failed ({trial.user_attrs.get(_FAILURE, 'given up as killed')})"
    tell(f"[{len(counted(study))}/{plan.trials}] Trial {trial.number}: {outcome}")
