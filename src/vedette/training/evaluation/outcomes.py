"""What a detector's recipe hands to `evaluate`: labelled rows, and what a model said of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vedette.core.errors import DataError
from vedette.core.report import Level, Report


@dataclass(frozen=True)
class Words:
    """A detector's own names for its two classes and for the levels that it uses."""

    negative: str = "benign"
    positive: str = "malicious"
    levels: Mapping[Level, str] = field(default_factory=dict)
    """A level that is left out keeps its shared name."""

    def level(self, level: Level) -> str:
        """The name that users know this level by."""
        return self.levels.get(level, level.value)


@dataclass(frozen=True)
class Answers:
    """What one model said about each row. A higher score is more suspect."""

    scores: NDArray[np.float64]
    levels: NDArray[np.str_]
    """Values of `Level`."""

    def __post_init__(self) -> None:
        if self.scores.shape != self.levels.shape or not np.isfinite(self.scores).all():
            raise ValueError("Each row needs one finite score and one level.")
        if not np.isin(self.levels, [level.value for level in Level]).all():
            raise ValueError(f"Levels must be among: {', '.join(Level)}.")

    @classmethod
    def from_reports(cls, reports: Iterable[Report[object]]) -> Self:
        """A report without a score, such as that of a refused input, scores 0."""
        said = [(report.score or 0.0, report.level.value) for report in reports]
        return cls(
            np.array([score for score, _ in said], np.float64),
            np.array([level for _, level in said], np.str_),
        )

    @property
    def flagged(self) -> NDArray[np.bool_]:
        """The product's own verdict: review or alert."""
        return np.isin(self.levels, [Level.REVIEW.value, Level.ALERT.value])

    def only(self, rows: NDArray[np.bool_]) -> "Answers":
        """The answers for some of the rows."""
        return Answers(self.scores[rows], self.levels[rows])


@dataclass(frozen=True)
class Outcomes:
    """One set of labelled rows. Sets are never pooled."""

    title: str
    synthetic: bool
    truth: NDArray[np.bool_]
    """True for a threat."""
    answers: Answers
    groups: Sequence[str]
    """Related rows share a group, which is the unit of the bootstrap."""
    slices: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    ablations: Mapping[str, Answers] = field(default_factory=dict)
    """The same rows with some inputs withheld, such as "link alone"."""
    words: Words = field(default_factory=Words)
    probability: bool = False
    """Whether a score is meant as the chance that its row is a threat."""

    def __post_init__(self) -> None:
        if not len(self.truth):
            raise DataError(f"{self.title} has no rows.")
        masks = [self.truth, *self.slices.values()]
        scores = [answers.scores for answers in (self.answers, *self.ablations.values())]
        if any(len(column) != len(self.groups) for column in (*masks, *scores)):
            raise ValueError(f"The columns of {self.title} differ in length.")
        if any(mask.dtype != np.bool_ for mask in masks):
            raise ValueError(f"The truth and slices of {self.title} must be boolean arrays.")

    def only(self, rows: NDArray[np.bool_], title: str) -> "Outcomes":
        """Some of the rows as a set of their own, without slices."""
        return Outcomes(
            title,
            self.synthetic,
            self.truth[rows],
            self.answers.only(rows),
            [self.groups[row] for row in np.flatnonzero(rows).tolist()],
            ablations={name: answers.only(rows) for name, answers in self.ablations.items()},
            words=self.words,
            probability=self.probability,
        )
