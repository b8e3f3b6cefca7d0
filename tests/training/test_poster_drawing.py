import io
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageChops

pytest.importorskip("segno")

from vedette import qr
from vedette.training.recipes.qr.posters.drawing import fonts, poster
from vedette.training.recipes.qr.posters.drawing.poster import TEMPLATES, Content, can_draw, draw
from vedette.training.recipes.qr.posters.drawing.templates import SPLITS
from vedette.training.recipes.qr.posters.drawing.typesetting import Pen, write

LAYOUTS = {name: layout for split in SPLITS.values() for name, layout in split.items()}
PLAIN = Content("https://pay.example/a", "Pay here", "Scan to pay.", "Northgate", "pay.example")
BUSY = Content(
    "https://other.example/" + "x7/" * 92,
    "",
    "Оплата 停车\nYour account closes today. " * 9,
    covered_payload="https://pay.example/a",
    language="zh",
)


def inked(text, box, *, wrap=True):
    page = Image.new("RGB", (400, 400))
    write(page, text, box, Pen(fonts.Typeface("sans", 1), 30, (255, 255, 255)), wrap=wrap)
    return page.getbbox()


def test_splits_share_no_template_and_each_has_every_kind():
    assert sum(map(len, TEMPLATES.values())) == len(LAYOUTS) == 28
    for names in TEMPLATES.values():
        assert {LAYOUTS[name].kind for name in names} == {"poster", "sign", "letter", "mail"}


@pytest.mark.parametrize("template", LAYOUTS)
def test_every_text_has_a_place_clear_of_the_code(template):
    boxes = {name: box for name, box, _ in LAYOUTS[template].parts()}
    texts = boxes.keys() & {"brand", "address", "prose", "heading", "body"}
    assert texts - {"brand", "address"} in ({"prose"}, {"heading", "body"})
    assert {"brand", "address"} <= texts
    for name in texts:
        both = np.array([boxes[name], boxes["code"]])
        assert (both[:, 2:].min(axis=0) <= both[:, :2].max(axis=0)).any(), name


@pytest.mark.parametrize("template", LAYOUTS)
def test_the_content_does_not_steer_the_style(template, monkeypatch):
    streams = []
    monkeypatch.setattr(poster, "Random", lambda seed: streams.append(Random(seed)) or streams[-1])
    first, second = (draw(content, template, 5).image for content in (PLAIN, BUSY))
    assert streams[0].getstate() == streams[1].getstate()
    assert first.size == second.size
    assert ImageChops.difference(first, second).crop((0, 0, first.width, 6)).getbbox() is None


def test_a_seed_repeats_its_picture():
    first, again, other = (draw(PLAIN, "event", seed) for seed in (1, 1, 2))
    assert first == again
    assert first.image != other.image


@pytest.mark.parametrize(("seed", "template"), list(enumerate(LAYOUTS)))
def test_the_code_is_read_where_it_is_said_to_be(seed, template):
    content = (PLAIN, BUSY)[seed % 2]
    drawn, file = draw(content, template, seed), io.BytesIO()
    assert max(drawn.image.size) <= 800
    drawn.image.save(file, "BMP")
    codes = qr.decode(file.getvalue()).details.codes
    found = np.array([code.corners for code in codes if code.payload == content.payload])
    assert np.abs(found - drawn.corners).max(axis=(1, 2)).min() < 4


def test_a_covered_code_usually_peeks_out_and_shows_only_then():
    peeking = []
    for seed in range(40):
        first, second = (
            draw(replace(PLAIN, covered_payload=f"https://{host}.example"), "phone_light", seed)
            for host in ("one", "two")
        )
        if first.peeking == 0:
            assert first.image == second.image
        elif first.peeking > 0.2:
            assert first.image != second.image
        peeking.append(first.peeking)
    assert 0.75 <= np.mean(np.array(peeking) > 0) < 1
    assert draw(PLAIN, "phone_light", 0).peeking == 0


@pytest.mark.parametrize(
    "text", ["请扫描二维码 Pay " * 9, "กรุณาสแกน Pay เพื่อ" * 9, "कोड QR करें " * 12]
)
def test_other_scripts_wrap_rather_than_shrink_to_one_line(text):
    if not can_draw(text):
        pytest.skip("The Noto fonts are not installed.")
    _, top, _, bottom = inked(text, (50, 50, 350, 350))
    assert bottom - top > 100


def test_an_address_stays_on_one_line():
    left, top, right, bottom = inked("www.example.org/" + "pay " * 8, (50, 0, 350, 400), wrap=False)
    assert 50 <= left < right <= 350
    assert bottom - top < 20


def test_it_draws_with_no_system_font(monkeypatch):
    def forget():
        for cached in (fonts._installed, fonts._files, fonts._preferred):
            cached.cache_clear()

    monkeypatch.setattr(fonts, "_FOLDERS", ())
    forget()
    try:
        assert can_draw("Pay here 😀")
        assert not can_draw("停车")
        assert draw(PLAIN, "memo", 0).image != draw(replace(PLAIN, body=""), "memo", 0).image
    finally:
        forget()


def test_vowel_signs_stay_in_the_font_of_their_letters():
    if not can_draw("कोड"):
        pytest.skip("The Noto fonts are not installed.")
    assert [run for run, _ in fonts.Typeface("sans", 1).runs("QR कोड")] == ["QR ", "कोड"]
