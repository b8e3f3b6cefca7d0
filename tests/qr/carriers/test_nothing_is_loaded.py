import pytest
import resvg_py

from tests.qr.carriers.kinds import svg
from tests.qr.carriers.synthetic import LINK, PNG, data_uri, gaps, payloads
from vedette.core.errors import InputError

XLINK = "xmlns:x='http://www.w3.org/1999/xlink' x:href"


@pytest.fixture
def local_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("code.png", "#code.png"):
        (tmp_path / name).write_bytes(PNG)
    return tmp_path / "code.png"


def image(address, attribute="href"):
    return f"<image width='200' height='200' {attribute}='{address}'/>"


def test_the_renderer_left_to_itself_would_open_a_local_file(local_file):
    drawn = resvg_py.svg_to_bytes(svg(image(local_file)).decode(), skip_system_fonts=True)
    assert payloads(drawn) == [LINK]


@pytest.mark.parametrize("attribute", ["href", XLINK])
@pytest.mark.parametrize(
    "address", ["{}", "file://{}", "code.png", "#code.png", "data:/../code.png"]
)
def test_svg_does_not_show_a_local_file(local_file, attribute, address):
    assert payloads(svg(image(address.format(local_file), attribute))) == []


def test_a_filter_an_inner_drawing_or_a_page_does_not_either(local_file):
    inner = svg(image(local_file))
    through_filter = (
        f"<filter id='f'><feImage href='{local_file}'/></filter>"
        "<rect width='200' height='200' filter='url(#f)'/>"
    )
    assert payloads(svg(through_filter)) == []
    assert payloads(svg(image(data_uri(inner, "image/svg+xml")))) == []
    assert payloads(b"<p>" + inner + f"<img src='{local_file}'>".encode()) == []


def test_an_external_entity_is_refused(tmp_path):
    (tmp_path / "part.xml").write_text(image(data_uri()))
    prologue = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{tmp_path / "part.xml"}">]>'
    with pytest.raises(InputError):
        payloads(prologue.encode() + svg("&part;"))


def test_a_drawing_that_asks_to_scan_a_remote_picture_is_a_gap():
    content = svg("<text>Scan the code</text>" + image("https://a.example/b.png"))
    assert gaps(content) == [((), "input.remote_images")]
