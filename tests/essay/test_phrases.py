import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette.essay.phrases import BLOCK_PIECES, phrase_logits, phrases_in

WEIGHTS = np.random.default_rng(0).normal(size=10_007)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=60).map(np.array))
def test_a_phrase_counts_once_however_often_it_is_repeated(pieces):
    ((_, rows),) = phrases_in(pieces, len(WEIGHTS))
    once = WEIGHTS[list(set(rows.ravel()))].sum()
    assert phrase_logits(pieces, WEIGHTS).sum() == pytest.approx(once)


def test_the_order_of_pieces_makes_another_phrase():
    (_, forth), (_, back) = (next(phrases_in(np.array(p), 10_007)) for p in ([7, 8, 9], [8, 7, 9]))
    assert (forth[:, 2] == back[:, 2]).tolist() == [True, False, False]


def test_a_long_essay_scores_like_its_parts():
    block = np.random.default_rng(1).integers(0, 30_000, BLOCK_PIECES)
    logits = phrase_logits(np.tile(block, 20), WEIGHTS).reshape(20, -1)
    assert (logits[1] == logits[-1]).all()
    assert logits[0].tolist() == phrase_logits(block, WEIGHTS).tolist()
