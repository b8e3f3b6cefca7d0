import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.qr.reading.drawing import modules
from vedette.qr.reading.layout import VERSIONS, layout_of
from vedette.qr.reading.reed_solomon import correct
from vedette.qr.reading.symbol import repair

# The worked example of ISO/IEC 18004: "01234567" in version 1-M, with 10 check codewords.
BLOCK = np.frombuffer(
    bytes.fromhex("10200c566180ec11ec11ec11ec11ec11a524d4c1ed36c7872c55"), dtype=np.uint8
)
CHECKS = 10


def darkness(matrix):
    return np.where(matrix, 1, -1).astype(np.float32)


@given(st.permutations(range(len(BLOCK))), st.integers(0, 5), st.data())
def test_errors_and_erasures_within_the_bound_are_corrected(order, errors, data):
    erased = data.draw(st.integers(0, CHECKS - 2 * errors))
    block = BLOCK.copy()
    for count, position in enumerate(order[: erased + errors]):
        block[position] ^= data.draw(st.integers(0 if count < erased else 1, 255))
    assert np.array_equal(correct(block, CHECKS, order[:erased]), BLOCK)


@given(st.permutations(range(len(BLOCK))), st.integers(5, 26), st.integers(1, 255))
def test_spare_checks_are_not_spent(order, errors, noise):
    block = BLOCK.copy()
    block[order[:errors]] ^= noise
    assert correct(block, CHECKS, spare=2) is None


@pytest.mark.parametrize("version", VERSIONS)
def test_every_layout_matches_an_independent_encoder(version):
    layout = layout_of(version)
    for number, level in enumerate("lmqh"):
        matrix = modules("VEDETTE", version=version, error=level, mask=(version + number) % 8)
        damaged = darkness(matrix)
        damaged.flat[layout.codeword_places[0]] *= -1
        repaired = repair(damaged).modules
        assert np.array_equal(repaired[layout.fixed != 0], matrix[layout.fixed != 0])
        assert np.array_equal(*(m.take(layout.codeword_places) for m in (repaired, matrix)))


def test_doubtful_modules_are_corrected_beyond_the_bound_for_errors():
    matrix = modules("VEDETTE", version=2, error="h")
    places = layout_of(2).codeword_places[:19]
    sure, doubtful = darkness(matrix), darkness(matrix)
    sure.flat[places] *= -2
    doubtful.flat[places] *= -0.1
    assert repair(sure) is None
    assert repair(doubtful).data == repair(darkness(matrix)).data


@settings(max_examples=200)
@given(st.integers(1, 4), st.integers(0, 2**32))
def test_noise_is_never_repaired_into_a_code(version, seed):
    size = layout_of(version).size
    assert repair(np.random.default_rng(seed).standard_normal((size, size), np.float32)) is None
