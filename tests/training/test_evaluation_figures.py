import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vedette.training.evaluation.measuring import measure
from vedette.training.evaluation.outcomes import Answers, Outcomes
from vedette.training.evaluation.paired import cohens_h, mcnemar
from vedette.training.evaluation.ranking import Ranking
from vedette.training.metrics import area_under_curve, recall_at

seeded = settings(derandomize=True, deadline=None, max_examples=60)
ROWS = st.lists(st.tuples(st.integers(0, 10), st.booleans(), st.integers(0, 5)), min_size=1)


def answers(scores):
    scores = np.array(scores, float)
    levels = np.select([scores >= 0.8, scores >= 0.5], ["alert", "review"], "clear")
    return Answers(scores, levels)


def outcomes(scores, truth, groups=None, **more):
    groups = range(len(truth)) if groups is None else groups
    return Outcomes(
        "Set", True, np.array(truth, bool), answers(scores), [*map(str, groups)], **more
    )


def test_figures_match_a_case_worked_by_hand():
    result = measure(outcomes([0.9, 0.6, 0.3, 0.7, 0.3, 0.1, 0.1], [1, 1, 1, 0, 0, 0, 0]))
    expected = {
        "recall": 2 / 3,
        "false_alarms": 1 / 4,
        "specificity": 3 / 4,
        "precision": 2 / 3,
        "accuracy": 5 / 7,
        "f1": 2 / 3,
        "mcc": 5 / 12,
        "auc": 9.5 / 12,
        "average_precision": (1 + 2 / 3 + 3 / 5) / 3,
        "recall_at_1_percent": 1 / 3,
        "positive_alert": 1 / 3,
        "negative_review": 1 / 4,
    }
    assert {name: result.figures[name].value for name in expected} == pytest.approx(expected)
    assert list(asdict(result.confusion).values()) == [3, 1, 1, 2]
    assert result.calibration.brier == pytest.approx(1.26 / 7)
    assert result.calibration.ece == pytest.approx((0.1 + 0.4 + 0.4 + 0.7 + 0.2) / 7)


@seeded
@given(ROWS, st.lists(st.integers(0, 400), min_size=6, max_size=6))
def test_weighting_a_group_is_the_same_as_repeating_its_rows(rows, weights):
    scores, truth, groups = map(np.array, zip(*rows, strict=True))
    figures = Ranking(scores, truth, groups).figures(np.array(weights, float))
    scores, truth = (np.repeat(column, np.array(weights)[groups]) for column in (scores, truth))
    if truth.all() or not truth.any():
        assert figures == {}
        return
    precisions = np.array([truth[scores >= s].mean() if s in scores else 0 for s in range(11)])
    assert figures == pytest.approx(
        {
            "auc": area_under_curve(scores, truth),
            "average_precision": precisions[scores[truth]].mean(),
            "recall_at_1_percent": recall_at(scores, truth, 0.01),
            "recall_at_0.1_percent": recall_at(scores, truth, 0.001),
        }
    )


@seeded
@given(ROWS)
def test_any_rows_give_strict_json_and_a_model_ties_with_itself(rows):
    scores, truth, groups = map(np.array, zip(*rows, strict=True))
    given_set = outcomes(scores / 10, truth, groups, ablations={"part": answers(scores / 20)})
    result = measure(given_set, given_set.answers, resamples=20)
    json.dumps(asdict(result), allow_nan=False)
    assert all(not (d.value or d.low or d.high) for d in result.against.differences.values())
    assert {(test.p_value, test.cohens_h) for test in result.against.tests.values()} == {(1, 0)}


def test_related_rows_widen_the_interval():
    scores = np.repeat([0.9, 0.1] * 10, 25)
    apart, together = (
        measure(outcomes(scores, [1] * 500, groups)).figures["recall"]
        for groups in (None, np.arange(500) // 25)
    )
    assert apart.high - apart.low == pytest.approx(2 * 1.96 * 0.5 / 500**0.5, rel=0.1)
    assert together.high - together.low == pytest.approx(2 * 1.96 * 0.5 / 20**0.5, rel=0.15)


def test_one_class_gives_only_its_own_figures_and_none_seen_is_not_certainty():
    result = measure(outcomes([0.1] * 100, [0] * 100), resamples=20)
    assert {n for n in result.figures if "negative_" not in n} == {"false_alarms", "specificity"}
    assert result.calibration is None
    assert result.figures["false_alarms"].high == pytest.approx(0.0362, abs=1e-4)


def test_misses_are_compared_on_the_same_resamples():
    truth = np.arange(600) < 400
    full, part = (np.where(truth & (np.arange(600) >= missed), 0.9, 0.1) for missed in (50, 100))
    given_set = outcomes(full, truth, ablations={"part": answers(part), "same": answers(full)})
    result = measure(given_set, answers(part), resamples=200)
    ratio = result.ablations["part"].miss_ratio
    assert 1.5 < ratio.low < ratio.value == 2 < ratio.high < 2.7
    assert asdict(result.ablations["same"].miss_ratio) == {"value": 1, "low": 1, "high": 1}
    test = result.against.tests["recall"]
    assert (test.only_model_right, test.only_other_right, test.cohens_h > 0) == (50, 0, True)
    assert result.against.tests["false_alarms"].p_value == 1


@pytest.mark.parametrize(
    ("first", "second", "p_value"),
    [(0, 0, 1), (0, 6, 1 / 32), (9, 1, 22 / 1024), (1050, 950, 0.0268)],
)
def test_mcnemar_matches_known_values(first, second, p_value):
    assert mcnemar(first, second) == pytest.approx(p_value, abs=1e-4)


def test_cohens_h_matches_a_known_value():
    assert cohens_h(0.75, 0.25) == pytest.approx(np.pi / 3)


def test_malformed_outcomes_are_refused():
    with pytest.raises(ValueError, match="finite"):
        answers([np.nan])
    with pytest.raises(ValueError, match="Levels"):
        Answers(np.zeros(1), np.array(["BLOCK"]))
    with pytest.raises(ValueError, match="length"):
        replace(outcomes([0.1], [0]), groups=[])
    with pytest.raises(ValueError, match="boolean"):
        replace(outcomes([0.1], [0]), truth=np.zeros(1, int))


def test_copies_within_a_group_do_not_narrow_the_interval():
    scores = np.repeat(np.arange(50) % 2, 20).astype(float)
    recalls = [
        measure(outcomes(scores, [True] * 1000, groups)).figures["recall"]
        for groups in (np.repeat(np.arange(50), 20), np.arange(1000))
    ]
    assert [one.high - one.low for one in recalls] == pytest.approx([0.28, 0.062], rel=0.2)
