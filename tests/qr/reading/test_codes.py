import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import zxingcpp
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.qr.reading.drawing import (
    LINK,
    dotted,
    draw,
    modules,
    on_bottle,
    page,
    photographed,
    rotated,
    slanted,
)
from vedette.qr.reading.codes import Found, find_codes

CASES = Path(__file__).parent / "cases"
OTHER = "https://other.example/"
MATRIX = modules()
FINDER = MATRIX[:7, :7]


def find(pixels):
    return find_codes(Image.fromarray(np.ascontiguousarray(pixels)))


def payloads(pixels):
    found = find(pixels)
    assert found.unread == ()
    return [code.payload for code in found.codes]


def without(matrix, *windows):
    matrix = matrix.copy()
    for window in windows:
        matrix[window] = False
    return matrix


def coloured(pixels, ink, paper):
    return np.where(pixels[..., None] > 127, paper, ink).astype(np.uint8)


def scrambled(matrix):
    matrix = matrix.copy()
    matrix[9:, 9:] = np.random.default_rng(0).random(matrix[9:, 9:].shape) < 0.5
    return matrix


def prose(size=(1700, 2200), text_pixels=28):
    words = "Good books of 2008 go to Bob, who pooled 60% of the goods @ home. " * 3
    lines = [(words[row % 40 :], 100, 100 + row * text_pixels * 1.4) for row in range(50)]
    return page(size, lines=lines, text_pixels=text_pixels)


HARD = {
    "on a bottle": photographed(on_bottle(draw(MATRIX))),
    "slanted": photographed(slanted(draw(MATRIX, 8))),
    "blurred": photographed(rotated(draw(MATRIX), 20), blur=3.6),
    "shaken": photographed(cv2.blur(rotated(draw(MATRIX), 10), (12, 1))),
    "dim": photographed(draw(MATRIX), ink=5, paper=14, noise=1),
    "pale": photographed(draw(MATRIX), ink=228, paper=246, noise=1),
    "made of dots": dotted(MATRIX),
    "finder torn off": draw(without(MATRIX, np.s_[:7, -7:])),
    "corner finder torn off": draw(without(MATRIX, np.s_[:7, :7])),
}


@pytest.mark.parametrize(
    "pixels",
    [
        pytest.param(draw(MATRIX), id="plain"),
        pytest.param(255 - draw(MATRIX), id="inverted"),
        pytest.param(draw(MATRIX)[:, ::-1], id="mirrored"),
        pytest.param(rotated(draw(MATRIX), 137), id="rotated"),
        pytest.param(draw(MATRIX, 1, border=0), id="one-pixel-modules"),
        pytest.param(255 - draw(MATRIX, 1, border=0), id="one-pixel-modules-inverted"),
        pytest.param(page((1700, 2200), (draw(MATRIX, 1), 901, 1203)), id="one-pixel-on-a-page"),
        pytest.param(np.pad(draw(MATRIX, border=0), 30), id="black-in-place-of-quiet-zone"),
        pytest.param(draw(MATRIX, 90), id="huge"),
        pytest.param(draw(modules(version=40), 3), id="largest-version"),
        pytest.param(rotated(dotted(MATRIX, round_finders=True), 30), id="round-finders"),
        pytest.param(draw(MATRIX) // 17 + 200, id="fifteen-shades-of-contrast"),
        pytest.param(coloured(draw(MATRIX), (255, 0, 0), (0, 130, 0)), id="red-on-green"),
        pytest.param(
            coloured(page((900, 1200), (draw(MATRIX, 4), 600, 900)), (60, 120, 250), (200, 80, 90)),
            id="blue-on-red-page",
        ),
        pytest.param(page((1700, 2200), (HARD["made of dots"], 600, 900)), id="dots-on-a-page"),
        pytest.param(page((700, 700), (HARD["blurred"], 90, 90)), id="blurred-in-a-screenshot"),
    ],
)
def test_a_code_is_read_however_it_is_drawn(pixels):
    assert payloads(pixels) == [LINK]


@pytest.mark.parametrize("name", HARD)
def test_hard_codes_are_read_that_zxing_alone_misses(name):
    assert not zxingcpp.read_barcodes(HARD[name])
    assert payloads(HARD[name]) == [LINK]


@pytest.mark.parametrize("name", ["on a bottle", "blurred", "finder torn off"])
def test_hard_codes_are_read_inverted_mirrored_and_turned(name):
    pixels = HARD[name]
    for changed in (255 - pixels, pixels.T, np.rot90(pixels), np.rot90(pixels, 2)):
        assert payloads(changed) == [LINK]


def test_an_easy_code_does_not_hide_a_hard_one():
    pixels = page((700, 300), (draw(modules(OTHER)), 10, 20), (HARD["on a bottle"], 400, 20))
    assert payloads(pixels) == [OTHER, LINK]


def test_a_hard_code_is_read_in_a_full_size_photo():
    pixels = page((4000, 3000), (on_bottle(draw(MATRIX, 14)), 2900, 2100))
    assert payloads(photographed(pixels, blur=2)) == [LINK]


def test_a_hard_code_is_read_inside_an_easy_one():
    outer = draw(modules(OTHER, version=10, error="h"), 12)
    inner = draw(without(MATRIX, np.s_[:7, -7:]), 5, border=2)
    assert sorted(payloads(page(outer.shape, (outer, 0, 0), (inner, 310, 310)))) == [LINK, OTHER]


@pytest.mark.parametrize("spoil", [np.asarray, lambda p: photographed(p, ink=5, paper=14, noise=1)])
def test_many_codes_come_in_reading_order(spoil):
    links = [f"https://shop.example/{number}" for number in range(30)]
    pasted = [
        (draw(modules(link), 4), n % 6 * 140, n // 6 * 140 + n % 3) for n, link in enumerate(links)
    ]
    assert payloads(spoil(page((840, 710), *pasted))) == links


@pytest.mark.parametrize("spoil", [np.asarray, lambda p: photographed(p, ink=5, paper=14, noise=1)])
def test_micro_qr_is_read(spoil):
    assert payloads(spoil(draw(modules("PAY 12345", micro=True)))) == ["PAY 12345"]


@pytest.mark.parametrize("spoil", [np.asarray, on_bottle])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("https://bänk.example/€", {"encoding": "utf-8"}),
        ("こちらをスキャン https://a.example", {"encoding": "shift_jis"}),
        ("点茗", {"mode": "kanji"}),
        ("Привет, мир", {"encoding": "iso-8859-5", "eci": True}),
        ("a\r\nb\x1d\x00c", {}),
    ],
)
def test_the_payload_is_the_exact_text(text, options, spoil):
    assert payloads(spoil(draw(modules(text, **options)))) == [text]


@pytest.mark.parametrize("matrix", [MATRIX, without(MATRIX, np.s_[:7, -7:])])
def test_corners_start_at_the_codes_own_top_left(matrix):
    (code,) = find(np.rot90(draw(matrix), -1)).codes
    near, far = 24, 24 + 6 * len(matrix)
    assert np.allclose(code.corners, [(far, near), (far, far), (near, far), (near, near)], atol=2)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("nested.png", ["https://account-check.example/outer", "https://www.wikipedia.org/"]),
        ("inverted.png", ["https://account-check.example/inverted"]),
        ("utf8_host.png", ["https://bänk.example/login"]),
        ("no_code.png", []),
    ],
)
def test_known_cases(name, expected):
    assert payloads(np.asarray(Image.open(CASES / name).convert("RGB"))) == expected


@pytest.mark.parametrize(
    "pixels",
    [
        pytest.param(draw(scrambled(MATRIX)), id="destroyed"),
        pytest.param(photographed(draw(scrambled(MATRIX)), blur=3.6), id="destroyed-and-blurred"),
        pytest.param(draw(without(MATRIX, np.s_[12:, 12:])), id="covered"),
    ],
)
def test_a_code_that_cannot_be_decoded_is_reported_as_unread(pixels):
    found = find(pixels)
    assert found.codes == ()
    (corners,) = found.unread
    assert np.allclose(corners[0], (24, 24), atol=6)


def test_an_unread_code_is_reported_beside_a_read_one():
    found = find(np.hstack([draw(MATRIX), draw(scrambled(MATRIX))]))
    assert [code.payload for code in found.codes] == [LINK]
    assert len(found.unread) == 1


def barcode(kind):
    return np.array(zxingcpp.create_barcode(LINK, kind).to_image(scale=5))


@pytest.mark.parametrize("spoil", [np.asarray, photographed])
@pytest.mark.parametrize(
    "pixels",
    [
        pytest.param(prose((900, 1100)), id="text"),
        pytest.param(prose((900, 1100), text_pixels=9), id="fine-print"),
        pytest.param(draw(np.indices((60, 60)).min(axis=0) % 6 == 0), id="lines"),
        pytest.param(draw(np.indices((60, 60)).sum(axis=0) % 2 == 0), id="chessboard"),
        pytest.param(draw(np.random.default_rng(0).random((150, 150)) < 0.5, 4), id="random"),
        pytest.param(draw(FINDER, 20), id="logo"),
        pytest.param(draw(np.tile(np.pad(FINDER, (0, 1)), (6, 6))), id="tiles"),
        pytest.param(draw(np.tile(np.pad(FINDER, (0, 11)), (3, 3))), id="radio-buttons"),
        pytest.param(barcode(zxingcpp.Aztec), id="aztec"),
        pytest.param(barcode(zxingcpp.DataMatrix), id="data-matrix"),
        pytest.param(barcode(zxingcpp.PDF417), id="pdf417"),
        pytest.param(barcode(zxingcpp.Code128), id="code-128"),
    ],
)
def test_nothing_is_found_where_there_is_no_code(pixels, spoil):
    assert find(spoil(pixels)) == Found((), ())


@settings(max_examples=60)
@given(st.integers(1, 90), st.integers(1, 90), st.booleans(), st.integers(0, 99))
def test_noise_of_any_shape_holds_no_code(width, height, colour, seed):
    shape = (height, width, 3) if colour else (height, width)
    assert find(np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8)).codes == ()


def test_a_very_long_picture_is_read():
    assert payloads(page((400, 40_000), (on_bottle(draw(MATRIX, 10)), 10, 35_000))) == [LINK]


@settings(max_examples=25)
@given(st.integers(1, 8), st.sampled_from("lmqh"), st.floats(0, 360), st.floats(0.3, 0.9))
def test_curved_codes_are_read_at_any_angle(version, level, degrees, radians):
    pixels = on_bottle(draw(modules("VEDETTE", version=version, error=level), border=6), radians)
    assert payloads(photographed(rotated(pixels, degrees))) == ["VEDETTE"]


def test_a_page_of_text_loads_neither_opencv_nor_onnxruntime(tmp_path):
    Image.fromarray(prose()).save(tmp_path / "page.png")
    script = (
        "import sys; from PIL import Image; from vedette.qr.reading.codes import find_codes;"
        "find_codes(Image.open(sys.argv[1])); print({'cv2', 'onnxruntime'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, tmp_path / "page.png"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
