"""A study's finished trials, each read once, through Optuna's public API."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from vedette.training.samplers.axes import Axis


class Outcome(NamedTuple):
    """A finished trial. Its loss is infinite if it failed or was pruned."""

    number: int
    params: dict[str, Any]
    loss: float


class History:
    """The outcomes in the order in which they were seen, and the axes that they span."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.outcomes: list[Outcome] = []
        self.axes: dict[str, Axis] = {}
        """Replaced, never changed, when a trial brings a new parameter or range."""
        self._sign = -1 if study.direction == StudyDirection.MAXIMIZE else 1
        self._unfinished: set[int] = set()
        self._unseen_from = 0
        self._latest: FrozenTrial | None = None

    def follows(self, study: Study) -> bool:
        """Whether this is the history of `study`, which may be another object than before."""
        if study is self.study:
            return True
        trials, latest = _trials(study), self._latest
        if latest is None or study.study_name != self.study.study_name:
            return False
        if len(trials) < self._unseen_from:
            return False
        same = trials[latest.number]
        return (same.datetime_start, same.params) == (latest.datetime_start, latest.params)

    def catch_up(self, study: Study, number: int) -> None:
        """Read what has finished. A lone worker has been told it all, and asks no storage."""
        self.study = study
        if number == self._unseen_from:
            self._unfinished.add(number)
            self._unseen_from += 1
        if number < self._unseen_from and self._unfinished <= {number}:
            return
        trials = _trials(study)
        self._unfinished.update(range(self._unseen_from, len(trials)))
        self._unseen_from = len(trials)
        for earlier in sorted(self._unfinished):
            if (trial := trials[earlier]).state.is_finished():
                self.add(trial, trial.state, trial.values)

    def add(self, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        """Record the end of a trial that was known to be under way."""
        if trial.number not in self._unfinished:
            return
        self._unfinished.remove(trial.number)
        self._latest = trial
        # A pruned trial's last report comes from less training, so it is not a result.
        loss = self._sign * values[0] if values and state == TrialState.COMPLETE else math.inf
        self.outcomes.append(Outcome(trial.number, trial.params, loss))
        for name, distribution in trial.distributions.items():
            known = self.axes.get(name)
            if known is None and distribution.single():
                continue
            axis = known.including(distribution) if known else Axis.of(distribution)
            if axis is not known and axis != known:
                self.axes = dict(sorted({**self.axes, name: axis}.items()))


def _trials(study: Study) -> list[FrozenTrial]:
    # Hyperband passes a subclass that shows one bracket's trials; a population spans them all.
    return Study.get_trials(study, deepcopy=False)
