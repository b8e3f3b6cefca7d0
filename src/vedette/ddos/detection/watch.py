"""Follows every target through a stream, and picks out the rows that attack one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vedette.ddos.addresses import Scope
from vedette.ddos.arrays import Array, Columns, find, mix
from vedette.ddos.detection import judge, trickle
from vedette.ddos.detection.conversations import GRACE, Conversations, Sorted
from vedette.ddos.detection.families import Family
from vedette.ddos.detection.pacing import whole_seconds
from vedette.ddos.detection.windows import Windows, describe, series_of
from vedette.ddos.traffic import SECOND, Traffic

_MAX_KEPT_ROWS = 50_000


class Basis(IntEnum):
    """What found a row to be part of an attack."""

    WINDOWS = 0
    TRICKLE = 1
    FLOW_MODEL = 2


@dataclass(frozen=True)
class Hits(Columns):
    """Rows of attacks."""

    rows: Sorted
    scope: Array
    score: Array
    known_at: Array
    """The time in the traffic by which the verdict on it could be given."""
    basis: Array


def make_hits(rows: Sorted, scope: Scope, score: Array, known_at: Array, basis: Basis) -> Hits:
    """Hits of one scope and basis."""
    return Hits(rows, np.full(len(rows), scope), score, known_at, np.full(len(rows), basis))


@dataclass(frozen=True)
class Step:
    """A stretch of traffic, sorted and described."""

    rows: Sorted
    suspects: Sorted
    candidates: dict[Scope, judge.Candidates]
    now: int


def steps(stream: Iterable[Traffic | None], sampling_rate: int) -> Iterator[Step]:
    """Everything that comes before the network; training takes its examples from here."""
    conversations, earlier = Conversations(), dict[Scope, Windows]()
    for batch, due in whole_seconds(stream):
        rows = conversations.sort(batch, due)
        suspects, found = rows[rows.family != Family.HONEST], {}
        for scope in Scope:
            windows = describe(suspects, rows, scope, sampling_rate)
            found[scope] = judge.candidates(windows, earlier.get(scope, windows[:0]))
            context = found[scope].context
            recent = np.abs(context.second - rows.traffic.time[-1] // SECOND) <= judge.STEPS
            earlier[scope] = context[recent][:_MAX_KEPT_ROWS]
        yield Step(rows, suspects, found, int(batch.time.max()))


class Watch:
    """Turns the scores of windows into rows."""

    def __init__(self, scorer: judge.Scorer, sampling_rate: int) -> None:
        self._scorer, self._sampled = scorer, sampling_rate > 1
        self._alarms: dict[Scope, tuple[Windows, Array]] = {}
        self._undecided: list[Sorted] = []
        self._slow: list[Sorted] = []
        self._slow_reported = np.zeros(0, bool)
        self.highest_score = 0.0

    def hits(self, step: Step) -> Hits:
        """The rows of this step, and of the second before it, that are part of an attack."""
        rest, found = Sorted.join([*self._undecided, step.suspects]), []
        late = len(rest) - len(step.suspects)
        is_new, last = np.arange(len(rest)) >= late, int(step.rows.traffic.time[-1])
        for scope in reversed(Scope):
            alarms, scores = self._raise(scope, step.candidates[scope], last // SECOND)
            alarm = _nearest_alarm(rest, scope, alarms)
            hit, alarm = alarm >= 0, alarm[alarm >= 0]
            known_at = np.minimum((alarms.second[alarm] + 1) * SECOND + GRACE, step.now)
            found.append(make_hits(rest[hit], scope, scores[alarm], known_at, Basis.WINDOWS))
            rest, is_new = rest[~hit], is_new[~hit]
        recent = np.abs(rest.traffic.time // SECOND - last // SECOND) < 1
        self._undecided = [rest[recent][-_MAX_KEPT_ROWS:]]
        if not self._sampled:
            found.append(self._trickle(rest[is_new & trickle.may_trickle(rest)], last))
        return Hits.join(found)

    def _raise(self, scope: Scope, found: judge.Candidates, second: int) -> tuple[Windows, Array]:
        """The windows in alarm and their scores, with those that the last step ended on."""
        scores = found.scores(self._scorer)
        self.highest_score = max(self.highest_score, float(scores.max(initial=0)))
        alarms, scores = found.windows[scores >= judge.ALARM], scores[scores >= judge.ALARM]
        if scope in self._alarms:
            old, old_scores = self._alarms[scope]
            alarms, scores = Windows.join([old, alarms]), np.concatenate([old_scores, scores])
        recent = np.abs(alarms.second - second) <= 1
        self._alarms[scope] = alarms[recent][-_MAX_KEPT_ROWS:], scores[recent][-_MAX_KEPT_ROWS:]
        return alarms, scores

    def _trickle(self, new: Sorted, last: int) -> Hits:
        rows = Sorted.join([*self._slow, new])
        reported = np.concatenate([self._slow_reported, np.zeros(len(new), bool)])
        numbers, known_at = trickle.trickles(rows)
        unreported = ~reported[numbers]
        reported[numbers] = True
        kept = np.flatnonzero(np.abs(rows.traffic.time - last) <= trickle.SPAN)[-_MAX_KEPT_ROWS:]
        self._slow, self._slow_reported = [rows[kept]], reported[kept]
        score = np.full(len(numbers), trickle.SCORE)
        return make_hits(rows[numbers], Scope.HOST, score, known_at, Basis.TRICKLE)[unreported]


def _nearest_alarm(rows: Sorted, scope: Scope, alarms: Windows) -> Array:
    """The alarm in each row's own second or, since attacks begin and end mid-second, beside it."""
    alarm = np.full(len(rows), -1)
    if len(alarms):
        series, second, keys = series_of(rows, scope), rows.traffic.time // SECOND, alarms.keys()
        for shift in (0, -1, 1):
            open_rows = np.flatnonzero(alarm < 0)
            alarm[open_rows] = find(mix(series[open_rows], second[open_rows] + shift), keys)
    return alarm
