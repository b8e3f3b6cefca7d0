"""What an essay's report holds. Offsets count the characters of the essay's text."""

from dataclasses import dataclass, field

from vedette.core.report import Level, Reason, Report, Status
from vedette.essay.cleaning.characters import Normalised
from vedette.essay.cleaning.draft import LeftOut

DETECTOR = "essay"

NO_SIGNS = "no signs"
UNCLEAR = "unclear"
WORTH_A_CONVERSATION = "worth a conversation"
NOT_JUDGED = "not judged"


@dataclass(frozen=True)
class Passage:
    """Sentences that read as machine-written."""

    start: int
    end: int
    score: float
    text: str


@dataclass(frozen=True)
class FalseAlarms:
    """How often essays that people wrote were called "worth a conversation" in a test."""

    flagged: int
    essays: int
    rate: float
    upper: float
    """The rate's upper bound, at 95%."""
    learners_rate: float | None
    """The highest rate in any one source of writing by learners of English."""
    measured_on: str


@dataclass(frozen=True)
class Findings:
    """What was found in one essay."""

    passages: tuple[Passage, ...] = ()
    """Empty where there are no signs."""
    words: int = 0
    """Of the writer's own prose."""
    passage_words: int = 0
    left_out: tuple[LeftOut, ...] = ()
    normalised: Normalised = field(default_factory=Normalised)
    false_alarms: FalseAlarms | None = None
    """Beside every score."""
    format: str | None = None


@dataclass(frozen=True)
class Details(Findings):
    """The findings in one essay, or the reports on the essays of a class."""

    essays: tuple[Report[Findings], ...] = ()
    """Only where a ZIP or a table with several essays had to give a single report."""


ScanReport = Report[Details]


def unreadable_report(name: str, cause: Reason) -> ScanReport:
    """The report on an input of which nothing could be examined."""
    status, level = Status.UNREADABLE, Level.INCONCLUSIVE
    return Report(DETECTOR, name, status, level, NOT_JUDGED, None, (cause,), Details())
