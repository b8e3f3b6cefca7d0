"""From the model's judgement to a report, and from a class's reports to one."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from vedette.core.report import Level, Reason, Report, Status
from vedette.essay import wording
from vedette.essay.cleaning.draft import Kind
from vedette.essay.prose import Prose, prose_of
from vedette.essay.reading.document import Document
from vedette.essay.results import (
    DETECTOR,
    NO_SIGNS,
    NOT_JUDGED,
    UNCLEAR,
    WORTH_A_CONVERSATION,
    Details,
    Passage,
    ScanReport,
)
from vedette.essay.suitability import abstention

if TYPE_CHECKING:
    from vedette.essay.model import EssayModel, Stretch

_LEVELS = {
    WORTH_A_CONVERSATION: Level.REVIEW,
    UNCLEAR: Level.INCONCLUSIVE,
    NOT_JUDGED: Level.INCONCLUSIVE,
    NO_SIGNS: Level.CLEAR,
}
_LONG_PASSAGE_WORDS = 200
_STRONG_PASSAGE_SCORE = 0.85
_PARTS_CLEAN = Reason(
    "essay.partly_examined", "What could be read shows no signs of machine writing."
)


def conclude(name: str, document: Document, model: EssayModel) -> ScanReport:
    """Judge one essay, or say why not."""
    prose = prose_of(document.text, document.marked)
    details = Details(
        words=len(prose.words),
        left_out=prose.left_out,
        normalised=prose.normalised,
        format=document.format,
    )
    score = None
    if cause := abstention(document.text, prose, model.min_words):
        label, reasons = NOT_JUDGED, [cause]
    else:
        judgement = model.judge(prose.words)
        score = float(judgement.score)
        measured, stretches = model.false_alarms, judgement.passages
        if score < model.unclear_from:
            stretches = tuple(s for s in stretches if _stands_out(s, model))
        details = replace(
            details,
            passages=tuple(_passages(stretches, prose, document.text)),
            passage_words=sum(int(s.end_word - s.first_word) for s in stretches),
            false_alarms=measured,
        )
        if score >= model.review_from:
            signs = wording.signs(details.passage_words, details.words)
            label, reasons = WORTH_A_CONVERSATION, [signs, wording.false_alarms(measured)]
        elif any(_stands_out(stretch, model) for stretch in stretches):
            label, reasons = UNCLEAR, [wording.in_part(details.passage_words, details.words)]
        elif score >= model.unclear_from:
            label, reasons = UNCLEAR, [wording.UNCLEAR_REASON]
        else:
            label, reasons = _without_signs(document, prose)
    reasons += (*document.gaps, *wording.remarks(prose.left_out, prose.normalised))
    status = Status.INCOMPLETE if document.gaps else Status.OK
    return Report(DETECTOR, name, status, _LEVELS[label], label, score, tuple(reasons), details)


def _stands_out(stretch: Stretch, model: EssayModel) -> bool:
    """Whether a passage counts whatever surrounds it. Many honest essays have a short, weak one."""
    words = stretch.end_word - stretch.first_word
    if words >= _LONG_PASSAGE_WORDS:
        return stretch.score >= model.unclear_from
    strong = stretch.score >= min(_STRONG_PASSAGE_SCORE, model.review_from)
    return strong and words >= model.min_words


def _without_signs(document: Document, prose: Prose) -> tuple[str, list[Reason]]:
    """What was not examined is never clear."""
    if document.gaps:
        return UNCLEAR, [_PARTS_CLEAN]
    if (left_out := sum(part.words for part in prose.left_out)) > len(prose.words):
        return UNCLEAR, [wording.mostly_left_out(len(prose.words), left_out)]
    return NO_SIGNS, [wording.NO_SIGNS_REASON]


def _passages(stretches: Sequence[Stretch], prose: Prose, text: str) -> Iterator[Passage]:
    """Each stretch in the original, in parts where a quotation or a heading interrupts it."""
    starts = [start for start, _ in prose.spans]
    breaks = sorted(
        {bisect_left(starts, p.start) for p in prose.left_out if p.kind is not Kind.CITATION}
    )
    for stretch in stretches:
        first, last = stretch.first_word, stretch.end_word
        inside = breaks[bisect_left(breaks, first + 1) : bisect_left(breaks, last)]
        for first_word, end_word in pairwise((first, *inside, last)):
            start = starts[first_word]
            words = text[start : prose.spans[end_word - 1][1]].rstrip()
            yield Passage(start, start + len(words), float(stretch.score), words)


def of_class(name: str, reports: Sequence[ScanReport]) -> ScanReport:
    """One report for a ZIP or a table, with the label of the essay that most needs a look."""
    worst = min(reports, key=lambda report: list(_LEVELS).index(report.label))
    statuses = {report.status for report in reports}
    status = statuses.pop() if len(statuses) == 1 else Status.INCOMPLETE
    summary = f"{len(reports):,} essays: {wording.tally(map(wording.verdict, reports))}."
    reasons = [Reason("essay.several", summary)]
    measured = worst.details.false_alarms
    if measured and worst.level is Level.REVIEW:
        reasons.append(wording.false_alarms(measured))
    score = max((report.score for report in reports if report.score is not None), default=None)
    details = Details(false_alarms=measured, essays=tuple(reports))
    return Report(DETECTOR, name, status, worst.level, worst.label, score, tuple(reasons), details)
