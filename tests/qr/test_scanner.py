import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import segno
from PIL import Image, ImageDraw, ImageFont

from tests.cli.running import BAD, GOOD
from vedette import qr


def code_image(symbol):
    buffer = io.BytesIO()
    symbol.save(buffer, kind="png", scale=6)
    return Image.open(buffer).convert("L")


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def poster(*symbols, words=""):
    image = Image.new("L", (400 * len(symbols) + 200, 500), "white")
    ImageDraw.Draw(image).text((40, 30), words, font=ImageFont.load_default(40))
    for index, symbol in enumerate(symbols):
        image.paste(code_image(symbol), (40 + 400 * index, 120))
    return image


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.png", content)
    return buffer.getvalue()


def test_a_poster_gives_its_code_words_and_corners(tmp_path):
    content = saved(poster(segno.make_qr(GOOD), words="Scan to pay for parking"))
    (tmp_path / "a.png").write_bytes(content)
    (code,) = qr.scan(tmp_path / "a.png").details.codes
    assert (code.payload, code.label, code.text) == (GOOD, "SAFE", "Scan to pay for parking")
    assert code.corners[0] == pytest.approx((64, 144), abs=2)
    assert qr.scan(content).score == code.score == qr.check(GOOD).score


def test_a_file_takes_its_worst_codes_verdict():
    report = qr.scan(saved(poster(*map(segno.make_qr, [GOOD, BAD, "https://bit.ly/3xYzAbC"]))))
    assert [code.label for code in report.details.codes] == ["SAFE", "BLOCK", "UNVERIFIED"]
    assert (report.label, report.reasons) == ("BLOCK", report.details.codes[1].reasons)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "input.empty"),
        (saved(poster(segno.make_qr(GOOD)))[:600], "input.damaged"),
        (saved(poster(segno.make_qr(GOOD)), "JPEG")[:3000], "input.damaged"),
        (bytes(range(256)) * 9, "input.unknown_format"),
    ],
    ids=["empty", "cut-png", "cut-jpeg", "unknown"],
)
def test_a_bad_file_is_unreadable_with_its_cause(content, cause):
    report = qr.scan(content)
    assert (report.status, report.level, report.score) == ("unreadable", "inconclusive", None)
    assert report.reasons[0].code == cause


@pytest.mark.parametrize(("payload", "label"), [(GOOD, "UNVERIFIED"), (BAD, "BLOCK")])
def test_a_damaged_part_keeps_a_file_from_being_clear(payload, label):
    whole = saved(poster(segno.make_qr(payload)))
    report = qr.scan(zipped(cut=whole[:600], whole=whole))
    assert (report.status, report.label) == ("incomplete", label)
    assert report.details.codes[0].place == "(bytes) > whole.png"
    assert report.reasons[-1].message.startswith("cut.png: ")


def test_a_code_that_cannot_be_read_is_not_no_code():
    image = poster(segno.make_qr(BAD, error="l"))
    ImageDraw.Draw(image).rectangle((125, 205, 260, 340), fill="white")
    report = qr.scan(saved(image))
    assert (report.status, report.reasons[0].code) == ("incomplete", "qr.code_unreadable")


def test_parts_are_joined_across_files_and_a_missing_one_is_told():
    first, second = (saved(poster(part)) for part in segno.make_sequence(BAD, symbol_count=2))
    assert [code.payload for code in qr.scan(zipped(a=first, b=second)).details.codes] == [BAD]
    assert qr.scan(first).status == "incomplete"
    assert qr.scan(first).reasons[-1].code == "qr.parts_missing"


def test_an_animation_reports_each_code_once():
    first, *rest = (poster(segno.make_qr(p), words=str(n)) for n, p in enumerate([GOOD, GOOD, BAD]))
    report = qr.decode(saved(first, "GIF", save_all=True, append_images=rest))
    assert [(code.payload, code.place) for code in report.details.codes] == [
        (GOOD, "(bytes) > frame 1"),
        (BAD, "(bytes) > frame 3"),
    ]


def run_python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_without_a_code_no_model_is_loaded(tmp_path):
    Image.new("L", (300, 300), "white").save(tmp_path / "a.png")
    program = (
        "import sys; from vedette import qr;"
        "print(qr.scan(sys.argv[1]).label, 'onnxruntime' in sys.modules)"
    )
    assert run_python(program, tmp_path / "a.png") == ["NO_CODE", "False"]


def test_judging_imports_no_native_library_but_numpy():
    program = (
        "import sys, vedette.qr.judging.calibration, vedette.qr.judging.tensors;"
        "print(*{'PIL', 'ada_url', 'cv2', 'onnxruntime', 'zxingcpp'} & set(sys.modules))"
    )
    assert run_python(program) == []


def test_the_example_runs():
    example = Path(__file__).parents[2] / "examples" / "scan_and_check.py"
    assert "BLOCK" in run_python(f"import runpy; runpy.run_path({str(example)!r})")
