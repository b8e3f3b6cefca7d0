import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette.training.calibration import calibrate
from vedette.training.metrics import area_under_curve, recall_at, threshold_at

values = st.lists(st.integers(-20, 20).map(float), min_size=1, max_size=200).map(np.array)
RATES = {0.1: 0.3, 0.5: 0.1, 0.8: 0.01}


@given(values, st.floats(0, 0.5))
def test_a_threshold_is_the_lowest_that_keeps_the_rate(honest, rate):
    threshold = threshold_at(honest, rate)
    assert np.mean(honest > threshold) <= rate + 1e-12
    assert np.mean(honest >= threshold) > rate - 1e-12


def test_a_tie_with_the_threshold_is_a_miss():
    assert recall_at(np.array([1.0, 1, 1, 2]), np.array([False, False, True, True]), 0.1) == 0.5


@given(values, values)
def test_area_under_the_curve_counts_pairs(honest, phishing):
    labels = np.repeat([False, True], [len(honest), len(phishing)])
    by_pairs = (np.sign(phishing[:, None] - honest).mean() + 1) / 2
    assert area_under_curve(np.concatenate([honest, phishing]), labels) == pytest.approx(by_pairs)


@given(values)
def test_the_calibration_rises_and_keeps_its_rates(honest):
    curve = calibrate(honest, np.zeros(len(honest)), RATES)
    assert (np.diff(curve["logits"]) > 0).all()
    assert (np.diff(curve["scores"]) > 0).all()
    scores = np.interp(honest, curve["logits"], curve["scores"])
    assert all(np.mean(scores >= score) <= rate + 1e-12 for score, rate in RATES.items())


def test_what_rules_flag_comes_out_of_the_same_allowance():
    honest, floors = np.arange(1000) / 10, np.repeat([0.65, 0.0], [40, 960])
    curve = calibrate(honest, floors, RATES)
    scores = np.maximum(np.interp(honest, curve["logits"], curve["scores"]), floors)
    assert np.mean(scores >= 0.5) == pytest.approx(0.1, abs=0.002)
