"""From a judgement to careful words. A stand-in for the model sets the score."""

from dataclasses import dataclass

import pytest

from tests.essay.documents import PLAIN, POLISHED, QUOTATION
from vedette.core.report import Reason
from vedette.essay import marking, wording
from vedette.essay.conclusion import conclude, of_class
from vedette.essay.model import Judgement, Stretch
from vedette.essay.reading.document import Document
from vedette.essay.results import FalseAlarms, unreadable_report

TEXT = f"# Title\r\n\r\n{PLAIN[0]}\r\n\r\n{PLAIN[1]}\r\n\r\n> {QUOTATION}\r\n\r\n{PLAIN[2]}"
GAP = Reason("essay.no_text", "Page 2 is a picture.")


@dataclass
class Fixed:
    """Points at everything after the first paragraph."""

    score: float
    passage_score: float = 0.8
    review_from, unclear_from, min_words = 0.9, 0.5, 50
    false_alarms = FalseAlarms(4, 1000, 0.004, 0.0091, 0.0075, "school essays")

    def judge(self, words):
        stretch = Stretch(len(PLAIN[0].split()), len(words), self.passage_score)
        return Judgement(self.score, (stretch,))


def report_on(score, text=TEXT, gaps=()):
    return conclude("a", Document(text, gaps=gaps), Fixed(score))


@pytest.mark.parametrize(
    ("score", "level", "label", "passages"),
    [
        (0.49, "clear", "no signs", 0),
        (0.5, "inconclusive", "unclear", 2),
        (0.9, "review", "worth a conversation", 2),
        (1.0, "review", "worth a conversation", 2),
    ],
)
def test_the_thresholds_give_the_label(score, level, label, passages):
    report = report_on(score)
    assert (report.level, report.label, report.score) == (level, label, score)
    assert len(report.details.passages) == passages


@pytest.mark.parametrize(
    ("rest", "passage_score", "label"),
    [
        (PLAIN[1], 0.85, "unclear"),
        (PLAIN[1], 0.84, "no signs"),
        ("That is why I think so.", 0.99, "no signs"),
        (" ".join(POLISHED), 0.6, "unclear"),
    ],
    ids=["strong", "weak", "a-sentence", "long"],
)
def test_a_strong_or_long_passage_is_never_no_signs(rest, passage_score, label):
    report = conclude("a", Document(f"{PLAIN[0]}\n\n{rest}"), Fixed(0.1, passage_score))
    assert report.label == label
    if label == "unclear":
        assert report.reasons[0].code == "essay.machine_like_part"
        assert len(report.details.passages) == 1
    else:
        assert report.details.passages == ()


def test_no_false_alarm_among_learners_is_not_given_as_a_rate_of_zero():
    said = wording.false_alarms(FalseAlarms(4, 1000, 0.004, 0.0091, 0.0, "essays")).message
    assert said.endswith("but it can happen.")
    assert " 0%" not in said


def test_a_flag_comes_with_the_measured_rate():
    report = report_on(1.0)
    said = {reason.code: reason.message for reason in report.reasons}
    assert "not proof" in said["essay.machine_like"]
    for figure in ("4 of 1,000", "0.4%", "0.91%", "0.75%", "school essays"):
        assert figure in said["essay.false_alarms"]
    assert report.to_dict()["details"]["false_alarms"]["rate"] == 0.004
    assert wording.extent(report).startswith("score 0.99")


def test_passages_point_into_the_original_and_spare_the_quotation():
    text = TEXT.replace("bus", "b\u200bus")
    details = report_on(0.95, text).details
    expected = [paragraph.replace("bus", "b\u200bus") for paragraph in PLAIN[1:]]
    assert [text[p.start : p.end] for p in details.passages] == expected
    assert [p.text for p in details.passages] == expected
    marked = [run for run in marking.runs(text, details) if run[0]]
    assert marked == [
        ("left-out", "Title"),
        ("passage", PLAIN[1]),
        ("left-out", QUOTATION),
        ("passage", PLAIN[2]),
    ]


def test_disguises_are_reported_but_raise_no_flag():
    report = report_on(0.1, TEXT.replace("school", "sch\u043e\u200bol"))
    assert report.label == "no signs"
    codes = {reason.code for reason in report.reasons}
    assert {"essay.homoglyphs", "essay.invisible_characters"} <= codes


def test_what_was_not_examined_is_never_clear():
    quoted = report_on(0.1, f'{PLAIN[0]}\n\n> {PLAIN[1]}\n\n"{PLAIN[2]}"')
    assert (quoted.label, quoted.reasons[0].code) == ("unclear", "essay.mostly_left_out")
    partial = report_on(0.1, gaps=(GAP,))
    assert (partial.status, partial.level) == ("incomplete", "inconclusive")
    assert GAP in partial.reasons
    assert report_on(0.95, gaps=(GAP,)).level == "review"


def test_an_abstention_has_no_score():
    report = report_on(1.0, "Far too short.")
    assert (report.status, report.level, report.label) == ("ok", "inconclusive", "not judged")
    assert (report.score, report.details.passages) == (None, ())


def test_one_report_for_a_class_takes_its_worst():
    clear, flagged, lost = report_on(0.1), report_on(0.95), unreadable_report("b", GAP)
    outcomes = [
        (whole.status, whole.level, whole.score)
        for others in ([clear], [lost], [lost, flagged])
        for whole in [of_class("class.zip", [clear, *others])]
    ]
    assert outcomes == [
        ("ok", "clear", 0.1),
        ("incomplete", "inconclusive", 0.1),
        ("incomplete", "review", 0.95),
    ]


def test_the_chance_of_a_false_flag_grows_with_the_class():
    assert wording.by_chance(Fixed.false_alarms, 30).endswith("up to 24%.")
