from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from vedette.training.samplers.axes import Axis

DISTRIBUTIONS = [
    FloatDistribution(-3.5, 1e6),
    FloatDistribution(1e-9, 0.3, log=True),
    FloatDistribution(0.1, 0.7, step=0.2),
    IntDistribution(-7, 8, step=3),
    IntDistribution(1, 1000, log=True),
    CategoricalDistribution([None, "a", 2.5]),
]


@given(st.sampled_from(DISTRIBUTIONS), st.floats(0, 1))
def test_any_position_gives_an_allowed_value_that_maps_back_to_itself(distribution, position):
    axis = Axis.of(distribution)
    value = axis.value(position, distribution)
    assert distribution._contains(distribution.to_internal_repr(value))
    assert axis.value(axis.position(value), distribution) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("distribution", [DISTRIBUTIONS[2], DISTRIBUTIONS[3], DISTRIBUTIONS[5]])
def test_the_end_values_get_as_much_room_as_the_others(distribution):
    axis = Axis.of(distribution)
    counts = Counter(axis.value(p, distribution) for p in (np.arange(1200) + 0.5) / 1200)
    assert len(set(counts.values())) == 1


def test_a_value_keeps_its_meaning_when_the_range_widens():
    wide = FloatDistribution(0, 100)
    axis = Axis.of(FloatDistribution(0, 10)).including(wide)
    assert axis.value(axis.position(7.0), wide) == pytest.approx(7.0)
