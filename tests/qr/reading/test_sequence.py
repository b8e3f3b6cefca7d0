from functools import reduce
from itertools import pairwise
from operator import xor
from pathlib import Path

import numpy as np
import pytest
import segno
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.qr.reading.drawing import LINK, draw, on_bottle
from vedette.qr.reading.codes import Code, Part, find_codes
from vedette.qr.reading.sequence import Joined, join_parts

CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def split(content, *cuts, parity=None):
    pieces = [content[start:end] for start, end in pairwise([0, *cuts, len(content)])]
    parity = reduce(xor, content) if parity is None else parity
    return [
        Code(piece.decode("latin-1"), CORNERS, Part(index, len(pieces), parity, piece))
        for index, piece in enumerate(pieces)
    ]


def test_ordinary_codes_stay_apart_even_when_equal():
    code = Code(LINK, CORNERS)
    assert join_parts([code, code]) == [Joined(LINK, (0,), 0), Joined(LINK, (1,), 0)]


def test_parts_join_in_their_own_order_among_other_codes():
    first, second = split(b"https://a.example/", 9)
    joined = join_parts([second, Code(LINK, CORNERS), first])
    assert joined == [Joined("https://a.example/", (2, 0), 0), Joined(LINK, (1,), 0)]


def test_a_repeated_part_counts_once():
    first, second = split(b"abcd", 2)
    assert join_parts([first, second, first]) == [Joined("abcd", (0, 2, 1), 0)]


def test_missing_parts_are_counted():
    parts = split(b"aabbccdd", 2, 4, 6)
    assert join_parts([parts[0], parts[2]]) == [Joined("aacc", (0, 1), 2)]


def test_a_letter_cut_by_a_missing_part_does_not_garble_the_rest():
    middle = split("äöüß".encode(), 1, 7)[1]
    assert join_parts([middle]) == [Joined("öü", (0,), 2)]


def test_sets_that_share_a_parity_stay_apart():
    codes = split(b"abcd", 2, parity=7) + split(b"wxyz", 2, parity=7)
    assert [joined.payload for joined in join_parts(codes)] == ["abcd", "wxyz"]


@given(st.text(min_size=1), st.data())
def test_utf8_may_be_cut_anywhere(text, data):
    content = text.encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(content)), min_size=1, max_size=15)))
    (joined,) = join_parts(data.draw(st.permutations(split(content, *cuts))))
    assert (joined.payload, joined.missing) == (text, 0)


@pytest.mark.parametrize(("text", "encoding"), [("こちらへ", "shift_jis"), ("bänke", "latin-1")])
def test_other_encodings_are_joined(text, encoding):
    assert join_parts(split(text.encode(encoding), 3))[0].payload == text


def test_the_parts_in_a_picture_are_joined():
    image = Image.open(Path(__file__).parent / "cases" / "structured_append.png").convert("L")
    (joined,) = join_parts(find_codes(image).codes)
    assert joined == Joined("https://account-check.example/structured_append", (0, 1), 0)


@pytest.mark.parametrize("spoil", [np.asarray, np.transpose, on_bottle])
def test_a_part_is_recognised_although_its_header_is_damaged(spoil):
    codes = []
    for symbol in segno.make_sequence(LINK, symbol_count=3, error="h"):
        matrix = np.array(symbol.matrix, dtype=bool)
        matrix[-4:, -2:] ^= True
        codes += find_codes(Image.fromarray(spoil(draw(matrix)))).codes
    assert join_parts(codes[::-1]) == [Joined(LINK, (2, 1, 0), 0)]
