from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette.essay.attribution import Pooling, essay_logit, runs
from vedette.essay.windows import window_places

POOLING = Pooling(stretch_words=4, stretch_share=0.5, switch_cost=5.0)
LOGITS = st.lists(st.floats(-9, 9), min_size=1, max_size=8).map(np.array)


@given(st.integers(1, 5000), st.integers(1, 510))
def test_windows_cover_every_piece_with_little_overlap(pieces, longest):
    places = window_places(pieces, longest)
    assert set(places.ravel()) == set(range(pieces))
    assert places.shape[1] <= longest
    assert places.size - pieces < len(places)


@given(LOGITS)
def test_runs_are_the_best_of_all_attributions(logits):
    def worth(machine):
        switches = sum(a != b for a, b in pairwise(machine))
        return logits[list(machine)].sum() - POOLING.switch_cost * switches

    found = runs(["Word."] * len(logits), logits, POOLING)
    ours = [logits[first:end].sum() > 0 for first, end in found for _ in range(first, end)]
    best = max(map(worth, product([False, True], repeat=len(logits))))
    assert worth(ours) == pytest.approx(best, abs=1e-9)


def test_a_run_ends_only_with_a_sentence():
    words = "One two three. Four five six.".split()
    assert runs(words, np.array([-9, -9, -9, -9, 9, 9.0]) + 1, POOLING) == [(0, 3), (3, 6)]
    assert runs(words, np.array([-9, -9, 9, 9, 9, 9.0]), POOLING) == [(0, 3), (3, 6)]


def test_text_without_full_stops_can_still_change_author():
    assert len(runs(["word"] * 240, np.repeat([-2.0, 2.0], 120), POOLING)) == 2


def test_a_machine_half_is_not_diluted_but_one_odd_word_is():
    assert essay_logit(np.repeat([-5.0, 5.0], 10), POOLING) == 5
    assert essay_logit(np.array([-5.0] * 19 + [5.0]), POOLING) == -4


@pytest.mark.parametrize(("words", "logit"), [(1, 3), (4, 6), (400, 6)])
def test_a_text_shorter_than_a_stretch_gives_less_certainty(words, logit):
    assert essay_logit(np.full(words, 6.0), POOLING) == logit
