"""What both methods share: members in the unit cube, their turns, and the Cauchy mutation.

A trial's number decides whose turn it is. Proposing changes nothing and observing draws only on the
trial, so any process can rebuild a population from a study's trials.
"""

import math
from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Point = NDArray[np.float64]
_Position = TypeVar("_Position", float, Point)

_MUTANTS_PER_MEMBER = 0.6
_WIDEST_BETA, _NARROWEST_BETA = 0.2, 0.001
_BETA_GROWTH, _BETA_DECAY = 2.5, 0.88


def reflect(position: _Position) -> _Position:
    """Fold into the unit cube, since clipping would spend many trials on its walls."""
    return 1 - abs(position % 2 - 1)


class Population(ABC):
    """Members that minimise a loss. A trial without a result has an infinite one."""

    def __init__(self, start: Point, turns: int, *, cauchy_mutation: bool) -> None:
        """`start` is (members, dimensions). A round is the method's `turns`, then the mutants."""
        self.size, self.dimensions = start.shape
        self.bests = start.copy()
        self.losses = np.full(self.size, math.inf)
        self.leader = 0
        self._turns = turns
        self._round = turns + cauchy_mutation * round(_MUTANTS_PER_MEMBER * self.size)
        self._beta = _WIDEST_BETA

    @property
    def least_loss(self) -> float:
        """The leader's, which is the best of the study."""
        return float(self.losses[self.leader])

    def is_starting(self, number: int) -> bool:
        """Whether this trial has nothing to follow yet."""
        return number < self.size or self.least_loss == math.inf

    def propose(self, number: int, random: np.random.Generator) -> Point:
        """The point for a trial that is not starting."""
        turn = self._turn(number)
        if turn < self._turns:
            point = self._move(turn, random)
        else:
            tails = np.tan(np.pi * (random.random(self.dimensions) - 0.5))
            point = self.heart() + self._beta / math.sqrt(self.dimensions) * tails
        return reflect(point)

    def observe(self, number: int, point: Point, loss: float) -> None:
        """Take in a finished trial. `point` is NaN where the trial had no such parameter."""
        turn = self._turn(number)
        owner = turn if turn < self.size else self.leader
        point = np.where(np.isnan(point), self.bests[owner], point)
        record = loss < self.least_loss
        if number < self.size:
            self._place(turn, point)
            self.keep_if_better(turn, point, loss)
            return
        if turn < self.size:
            self._moved(turn, point, loss, number)
        elif self.keep_if_better(weakest := self._weakest(), point, loss):
            self._replaced(weakest)
        if turn >= self._turns:
            self._beta *= _BETA_GROWTH if record else _BETA_DECAY
            if not _NARROWEST_BETA <= self._beta <= _WIDEST_BETA:
                self._beta = _WIDEST_BETA
        self._aged(number, record=record)

    def keep_if_better(self, member: int, point: Point, loss: float) -> bool:
        """Make a point the member's best, if it is, and say so."""
        if loss >= self.losses[member]:
            return False
        self.bests[member], self.losses[member] = point, loss
        if loss < self.least_loss:
            self.leader = member
        return True

    def heart(self) -> Point:
        """The mean of the members' bests, weighted by rank, which smooths over ripples."""
        scored = int((self.losses < math.inf).sum())
        weights = np.log((scored + 1) / np.arange(1, scored + 1))
        mean: Point = weights @ self.bests[self.losses.argsort(kind="stable")[:scored]]
        return mean / float(weights.sum())

    def _turn(self, number: int) -> int:
        return number if number < self.size else (number - self.size) % self._round

    def _weakest(self) -> int:
        return int(self.losses.argmax())

    @abstractmethod
    def _move(self, turn: int, random: np.random.Generator) -> Point:
        """The method's own step. Turns past the members' own compete with the weakest member."""

    @abstractmethod
    def _moved(self, member: int, point: Point, loss: float, number: int) -> None:
        """Take in the result of a member's own step."""

    def _place(self, member: int, point: Point) -> None:  # noqa: B027 (an optional hook)
        """A member has started here."""

    def _replaced(self, member: int) -> None:  # noqa: B027 (an optional hook)
        """A newcomer has taken this member's place."""

    def _aged(self, number: int, *, record: bool) -> None:  # noqa: B027 (an optional hook)
        """One more trial has ended, perhaps with the best loss yet."""
