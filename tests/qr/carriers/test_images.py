import subprocess
import sys

import pytest
from PIL import Image

from tests.qr.carriers.kinds import BLANK, CODE, KINDS, stencil
from tests.qr.carriers.synthetic import CASES, LINK, encode, found, gaps, payloads, texts
from vedette.qr.carriers.pictures import images
from vedette.qr.carriers.unpack import unpack
from vedette.qr.reading.codes import find_codes


def test_a_plain_picture_has_no_place_and_leaves_its_text_to_ocr():
    assert found(KINDS["picture/PNG"]) == [((), LINK)]
    assert texts(KINDS["picture/PNG"]) == [None]


@pytest.mark.parametrize(("kind", "place"), [("GIF", "frame 2"), ("TIFF", "page 2")])
def test_frames_and_pages_are_named(kind, place):
    assert found(KINDS[f"picture/animated-{kind}"]) == [((place,), LINK)]


def test_a_repeated_page_is_still_a_page():
    content = encode(CODE, "TIFF", save_all=True, append_images=[CODE, CODE, BLANK])
    assert [picture.place for picture in unpack(content)] == [(f"page {n}",) for n in (1, 2, 3, 4)]


def test_frames_beyond_the_limit_are_a_gap():
    content = KINDS["picture/animated-GIF"]
    assert gaps(content, max_frames=2) == [((), "input.too_many_frames")]
    assert gaps(content, max_frames=3) == []


def test_frames_before_a_cut_are_still_read():
    noise = Image.effect_noise(CODE.size, 80)
    content = encode(CODE, "GIF", save_all=True, append_images=[noise])[:-2000]
    assert payloads(content) == [LINK]
    assert gaps(content) == [((), "input.damaged")]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_picture_is_turned_upright(kind):
    sideways, exif = Image.new("L", (60, 40), 255), Image.Exif()
    sideways.paste(0, (0, 0, 16, 16))
    exif[0x0112] = 6
    (picture,) = unpack(encode(sideways, kind, exif=exif))
    assert picture.image.size == (40, 60)
    assert picture.image.convert("L").getpixel((35, 4)) < 40
    assert picture.scale == 1


def test_dark_and_light_codes_on_one_transparent_picture_both_show():
    both = Image.new("RGBA", (2 * CODE.width, CODE.height))
    both.paste(stencil("black"), (0, 0))
    both.paste(stencil("white"), (CODE.width, 0))
    assert payloads(encode(both)) == [LINK, LINK]


@pytest.mark.parametrize(("kind", "mode"), [("JPEG", "RGB"), ("PNG", "RGBA"), ("PNG", "1")])
def test_a_huge_picture_is_reduced_and_says_by_how_much(monkeypatch, kind, mode):
    monkeypatch.setattr(images, "WORKING_PIXELS", 30_000)
    (picture,) = unpack(encode(CODE.resize((4 * CODE.width,) * 2).convert(mode), kind))
    assert (picture.image.size, picture.scale) == (CODE.size, 4)
    assert [code.payload for code in find_codes(picture.image).codes] == [LINK]


def test_a_png_loads_no_other_format_library():
    program = (
        "import sys, pathlib; from vedette.qr.carriers.unpack import unpack;"
        "list(unpack(pathlib.Path(sys.argv[1]).read_bytes())); print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, CASES / "carriers" / "plain.png"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "PIL.PngImagePlugin" in loaded
    assert not loaded & {
        "cv2",
        "olefile",
        "pi_heif",
        "pypdfium2",
        "pyzipper",
        "resvg_py",
        "selectolax",
    }
