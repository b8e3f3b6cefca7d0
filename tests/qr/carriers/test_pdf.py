import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader

from tests.qr.carriers.synthetic import (
    CASES,
    DARK,
    LINK,
    SIDE,
    code_image,
    cut,
    found,
    gaps,
    payloads,
    pdf,
    texts,
)
from vedette.qr.carriers.unpack import unpack
from vedette.qr.reading.codes import find_codes

SENTENCE = "Please find the invoice for last month attached, payable within thirty days."


def prose(canvas):
    canvas.setFont("Helvetica", 10)
    for y in range(60, 800, 12):
        canvas.drawString(60, y, SENTENCE)


def squares(canvas):
    for x, y in DARK:
        canvas.rect(x, SIDE - 1 - y, 1, 1, stroke=0, fill=1)


def faint(canvas):
    canvas.setFillGray(0.75)
    squares(canvas)


def inverted(canvas):
    canvas.rect(0, 0, SIDE, SIDE, stroke=0, fill=1)
    canvas.setFillGray(1)
    squares(canvas)


def turned(canvas):
    canvas.rotate(30)
    squares(canvas)


def glyphs(canvas):
    canvas.setFont("ZapfDingbats", 1.5)
    for x, y in DARK:
        canvas.drawString(x, SIDE - 1 - y, "■")


def picture(canvas):
    canvas.drawImage(ImageReader(code_image()), 0, 0, SIDE, SIDE)


def tiles(canvas):
    for y, row in enumerate(reversed(cut(4, 4))):
        for x, tile in enumerate(row):
            canvas.drawImage(ImageReader(tile), x * SIDE / 4, y * SIDE / 4, SIDE / 4, SIDE / 4)


def page(draw, points):
    """A page of text with a code of this size, quiet zone included, on top of it."""

    def draw_page(canvas):
        prose(canvas)
        canvas.translate(200.3, 300.7)
        canvas.scale(points / SIDE, points / SIDE)
        canvas.setFillGray(1)
        canvas.rect(0, 0, SIDE, SIDE, stroke=0, fill=1)
        canvas.setFillGray(0)
        draw(canvas)

    return draw_page


@pytest.mark.parametrize("points", [22, 60, 330])
@pytest.mark.parametrize("draw", [squares, faint, inverted, turned, glyphs, picture, tiles])
def test_a_code_is_found_however_it_is_drawn_and_whatever_its_size(draw, points):
    assert payloads(pdf(page(draw, points))) == [LINK]


def test_a_page_of_text_gives_nothing_to_read():
    assert list(unpack(pdf(prose))) == []


def test_a_code_has_its_page_its_text_layer_and_its_position_in_points():
    content = pdf(prose, page(squares, 2 * SIDE), pagesize=(600, 800))
    assert found(content) == [(("page 2",), LINK)]
    assert set(texts(content)) == {SENTENCE}
    ((area, corner),) = [
        (area, code.corners[0]) for area in unpack(content) for code in find_codes(area.image).codes
    ]
    position = [
        start + value * area.scale for start, value in zip(area.origin, corner, strict=True)
    ]
    assert position == pytest.approx([200.3 + 8, 800 - 300.7 - 2 * SIDE + 8], abs=1)


def test_a_scanned_page_leaves_its_text_to_ocr():
    sheet = Image.new("L", (600, 850), 250)
    sheet.paste(code_image(), (200, 500))
    ImageDraw.Draw(sheet).text((100, 100), SENTENCE)
    content = pdf(lambda canvas: canvas.drawImage(ImageReader(sheet), 0, 0, 595, 842))
    assert (payloads(content), texts(content)) == ([LINK], [None])


def test_pages_beyond_the_limit_are_a_gap():
    content = pdf(page(squares, 60), prose, page(squares, 60))
    assert found(content, max_pages=2) == [(("page 1",), LINK)]
    assert gaps(content, max_pages=2) == [((), "input.too_many_pages")]
    assert gaps(content, max_pages=3) == []


def test_a_huge_page_is_searched_in_tiles_or_is_a_gap():
    content = (CASES / "limits" / "page_5_metres.pdf").read_bytes()
    assert payloads(content) == ["https://account-check.example/limits"]
    assert gaps(content, max_pixels=10**8) == [(("page 1",), "input.too_large")]


def test_a_tiny_page_is_enlarged():
    def draw(canvas):
        canvas.scale(0.2, 0.2)
        squares(canvas)

    assert payloads(pdf(draw, pagesize=(10, 10))) == [LINK]


def test_text_asked_for_after_the_document_has_closed_is_absent():
    pictures = list(unpack(pdf(page(squares, 60))))
    assert pictures[0].text is None
