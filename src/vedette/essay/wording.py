"""Every sentence about a result. None says who wrote an essay, since nothing here can know."""

from collections import Counter
from collections.abc import Iterable

from vedette.core.report import Level, Reason, Status
from vedette.core.text import counted
from vedette.essay.cleaning.characters import Normalised
from vedette.essay.cleaning.draft import Kind, LeftOut
from vedette.essay.results import (
    NO_SIGNS,
    NOT_JUDGED,
    UNCLEAR,
    WORTH_A_CONVERSATION,
    FalseAlarms,
    ScanReport,
)

ADVICE = (
    "A flag is not proof, and must not be the ground for a penalty. Ask the student about the "
    "ideas, the sources and earlier drafts. Translators and grammar tools can leave the same signs."
)
ORDER = (WORTH_A_CONVERSATION, UNCLEAR, "incomplete", NOT_JUDGED, "unreadable", NO_SIGNS)
"""What `verdict` can say, with what needs attention first."""

FALSE_ALARMS, IN_PART = "essay.false_alarms", "essay.machine_like_part"
NO_SIGNS_REASON = Reason(
    "essay.no_signs", "No signs of machine writing were found, which does not rule it out."
)
UNCLEAR_REASON = Reason(
    "essay.unclear",
    "The signs are weak, and honest essays show them too. This is no ground for suspicion.",
)
_PLURALS = {
    Kind.QUOTATION: "quotations",
    Kind.HEADING: "headings",
    Kind.CITATION: "citations",
    Kind.BIBLIOGRAPHY: "the bibliography",
    Kind.TABLE: "tables",
    Kind.CODE: "code",
}


def percent(rate: float) -> str:
    """A small rate, in two figures."""
    return f"{float(f'{rate * 100:.2g}'):g}%"


def verdict(report: ScanReport) -> str:
    """The label, unless the input's trouble matters more."""
    if report.status is Status.OK or report.level is Level.REVIEW:
        return report.label
    return report.status.value


def extent(report: ScanReport) -> str:
    """Such as "score 0.97, 512 words". No score is shown as certain."""
    if report.score is None:
        return ""
    return f"score {shown_score(report.score)}, {counted(report.details.words, 'word')}"


def shown_score(score: float) -> str:
    """Two decimals, and never 0 or 1."""
    return f"{min(max(score, 0.01), 0.99):.2f}"


def tally(verdicts: Iterable[str]) -> str:
    """Such as "1 worth a conversation, 24 no signs"."""
    counts = Counter(verdicts)
    return ", ".join(f"{counts[word]:,} {word}" for word in ORDER if counts[word])


def signs(passage_words: int, words: int) -> Reason:
    """Why an essay is worth a conversation."""
    share = max(1, round(100 * passage_words / words))
    subject = (
        f"About {share}% of the prose reads" if passage_words and share < 95 else "The essay reads"
    )
    return Reason("essay.machine_like", f"{subject} like machine writing. That is not proof.")


def in_part(passage_words: int, words: int) -> Reason:
    """Why an essay is not cleared, though its score raises no flag."""
    return Reason(
        IN_PART,
        f"About {passage_words:,} of {words:,} words read like machine writing. That is not enough "
        "for a flag, and honest essays can have such passages too.",
    )


def false_alarms(measured: FalseAlarms) -> Reason:
    """How often a flag was wrong."""
    message = (
        f"In a test, {measured.flagged:,} of {measured.essays:,} texts that people wrote were "
        f"flagged too: {percent(measured.rate)}, and at most {percent(measured.upper)} with 95% "
        f"confidence ({measured.measured_on})."
    )
    if measured.learners_rate:
        worst = percent(measured.learners_rate)
        message += f" In one group of learners of English it was {worst}."
    elif measured.learners_rate is not None:
        message += " No learner of English was flagged there, but it can happen."
    return Reason(FALSE_ALARMS, message)


def false_alarms_in_brief(measured: FalseAlarms) -> str:
    """The same for a table's row."""
    return f"False alarms: {percent(measured.rate)}, at most {percent(measured.upper)}."


def by_chance(measured: FalseAlarms, essays: int) -> str:
    """What the false-alarm rate means for a class of this size."""
    chance = 1 - (1 - measured.upper) ** essays
    return (
        f"Had all {essays:,} judged essays been written without a machine, the chance of one flag "
        f"or more would still be up to {min(max(chance, 0.01), 1):.0%}."
    )


def mostly_left_out(examined: int, left_out: int) -> Reason:
    """Why a low score does not clear an essay."""
    return Reason(
        "essay.mostly_left_out",
        f"Only {examined:,} of {examined + left_out:,} words are the writer's own prose. They show "
        "no signs of machine writing, but the rest was not examined.",
    )


def remarks(left_out: Iterable[LeftOut], normalised: Normalised) -> list[Reason]:
    """What was left out and what was normalised."""
    found = []
    words: Counter[Kind] = Counter()
    for part in left_out:
        words[part.kind] += part.words
    if words:
        parts = (
            f"{name} ({counted(words[k], 'word')})" for k, name in _PLURALS.items() if words[k]
        )
        found.append(Reason("essay.left_out", f"Not examined: {', '.join(parts)}."))
    if normalised.homoglyphs:
        letters = counted(normalised.homoglyphs, "look-alike letter")
        message = f"Read as Latin: {letters}. A second keyboard or a disguise can leave these."
        found.append(Reason("essay.homoglyphs", message))
    if normalised.invisible:
        characters = counted(normalised.invisible, "invisible character")
        message = f"Ignored: {characters}. Pasting from the web or a disguise can leave these."
        found.append(Reason("essay.invisible_characters", message))
    return found


def notable(report: ScanReport) -> list[Reason]:
    """The reasons for a list of a whole class, without those that most essays share."""
    usual = (NO_SIGNS_REASON.code, "essay.left_out")
    return [reason for reason in report.reasons if reason.code not in usual]
