import numpy as np
import pytest
from PIL import Image

from tests.qr.reading.drawing import draw, modules, page, photographed, rotated
from vedette.qr.reading.codes import find_codes
from vedette.qr.reading.text import TextReader

CODE = draw(modules())
ABOVE, BELOW = ["Pay for parking here", "Scan with your phone"], ["www.parking.example"]


@pytest.fixture(scope="module")
def read():
    reader = TextReader()

    def read(pixels):
        image = Image.fromarray(np.ascontiguousarray(pixels))
        return reader.read(image, [code.corners for code in find_codes(image).codes])

    return read


def poster(code=CODE):
    lines = [(ABOVE[0], 60, 30), (ABOVE[1], 60, 80), (BELOW[0], 60, 380)]
    return page((420, 460), (code, 90, 130), lines=lines)


@pytest.mark.parametrize(
    "pixels",
    [
        pytest.param(poster(), id="upright"),
        pytest.param(np.dstack([poster(), poster() // 2, 255 - poster()]), id="colour"),
        pytest.param(255 - poster(), id="light-on-dark"),
        pytest.param(photographed(rotated(poster(), 12)), id="tilted"),
        pytest.param(np.rot90(poster()), id="turned-left"),
        pytest.param(np.rot90(poster(), -1), id="turned-right"),
        pytest.param(np.rot90(poster(), 2), id="upside-down"),
        pytest.param(poster(np.rot90(CODE)), id="code-stuck-on-sideways"),
        pytest.param(np.rot90(poster(np.rot90(CODE, 2))), id="turned-with-code-upside-down"),
    ],
)
def test_lines_come_in_reading_order(read, pixels):
    assert read(pixels) == ["\n".join(ABOVE + BELOW)]


def test_a_code_is_not_read_as_letters(read):
    assert read(CODE) == [""]


def test_no_code_means_no_text(read):
    assert read(page((300, 100), lines=[("Nothing to scan", 10, 10)])) == []


def test_each_code_gets_its_own_caption_and_the_shared_heading(read):
    lines = [("Welcome to our cafe", 330, 20), ("Lunch menu", 50, 350), ("Guest network", 680, 350)]
    assert read(page((900, 420), (CODE, 20, 110), (CODE, 660, 110), lines=lines)) == [
        "Welcome to our cafe\nLunch menu",
        "Welcome to our cafe\nGuest network",
    ]


def test_fine_print_is_read_in_a_full_size_photo(read):
    lines = [(f"Clause {n} says that the fee is due today", 1200, 2300 + 30 * n) for n in range(16)]
    pixels = page((3000, 4000), (draw(modules(), 20), 1100, 1400), lines=lines, text_pixels=20)
    (text,) = read(photographed(pixels, blur=1))
    assert sum(line in text for line, _, _ in lines) >= 14


def test_a_narrow_strip_is_handled(read):
    assert read(page((40, 6000), (draw(modules(), 1), 1, 3000))) == [""]
