"""The phone app in Chromium. The `app` fixture checks each test's requests."""

import csv
import json
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.browser import accessibility_violations
from tests.web.hosting import POSTER, Host
from tests.web.using import SAFE_LINK, code_picture, png, sign
from vedette import qr
from vedette.qr.judging.secrets import mask_secrets

CASES = Path(__file__).parents[1] / "qr" / "carriers" / "cases"
PHISHING = "https://paybyphone.com.parking-payment.example/zone/12"
HOSTILE = (
    '<img src="/leak" onerror="alert(1)"><script>alert(2)</script>',
    'https://shop.example/"><svg/onload=alert(1)>',
    "javascript:alert(document.domain)",
    "WIFI:T:WPA;S:<iframe src=//leak.example>;;",
    "');import js #${alert(1)}{{7*7}}",
)
_RECORD_HEADLINES = """() => {
  window.headlines = [];
  const cards = document.getElementById("cards");
  window.recorder = new MutationObserver(() => {
    const [domain, headline] = [".domain", ".headline"].map((one) => cards.querySelector(one));
    if (headline) headlines.push([domain.textContent, headline.textContent]);
  });
  recorder.observe(cards, { childList: true });
}"""


def test_poster_before_the_camera_gets_the_command_lines_verdict(app, camera):
    [expected] = qr.scan(POSTER).details.codes
    app.look(camera, POSTER)
    [card] = app.cards()
    assert (card.title, card.headline) == (expected.domain, expected.label)
    assert sorted(card.reasons) == sorted(reason.message for reason in expected.reasons)
    assert card.words == expected.text
    assert card.shares.keys() == {"Link", "Words", "Picture", "Reputation"}
    assert app.page.evaluate("video.srcObject") is None, "the camera must be off"


def test_domain_shows_at_once_but_safe_waits_for_the_words(app):
    app.page.evaluate(_RECORD_HEADLINES)
    app.pick(png(sign(SAFE_LINK, "Read about the old harbour")))
    assert app.page.evaluate("recorder.disconnect(), headlines") == [
        ["wikipedia.org", "CHECKING"],
        ["wikipedia.org", "SAFE"],
    ]


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_words_that_name_another_site_count_against_the_code(app, degrees):
    picture = sign(SAFE_LINK, "Pay for parking at", "www.cityparking.com")
    [card] = app.pick(png(picture.rotate(degrees, expand=True)))
    assert card.headline in ("WARNING", "BLOCK")
    assert "The sign says cityparking.com, but the code opens wikipedia.org." in card.reasons


@pytest.mark.parametrize(
    "name",
    [
        *("inverted.png", "transparent.png", "photo_exif_rotated.jpg", "nested.png"),
        *("structured_append.png", "utf8_host.png", "svg_circles.svg", "device_actions.png"),
    ],
)
def test_awkward_pictures_give_all_their_codes(app, name):
    with (CASES / "carriers" / "expected.csv").open(encoding="utf-8") as table:
        [expected] = [row["expected"] for row in csv.DictReader(table) if row["file"] == name]
    cards = app.pick((CASES / "carriers" / name).read_bytes(), name)
    assert {card.holds for card in cards} == set(map(mask_secrets, json.loads(expected)))


def test_worst_of_several_codes_comes_first(app):
    picture = Image.new("RGB", (600, 300), "white")
    picture.paste(code_picture(SAFE_LINK), (0, 0))
    picture.paste(code_picture(PHISHING), (300, 0))
    worst, other = app.pick(png(picture))
    assert (worst.headline, other.title) == ("BLOCK", "wikipedia.org")
    assert worst.text.startswith("Code 2")


def test_link_beside_an_unreadable_code_is_not_safe(app):
    damaged = code_picture(PHISHING)
    ImageDraw.Draw(damaged).rectangle((84, 84, 200, 200), "white")
    assert app.pick(png(damaged))[0].title == "Code not readable"
    picture = Image.new("RGB", (600, 300), "white")
    picture.paste(code_picture(SAFE_LINK), (0, 0))
    picture.paste(damaged, (300, 0))
    [card] = app.pick(png(picture))
    assert card.headline == "UNVERIFIED"
    assert "could not be read" in card.reasons[-1]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("carriers/no_code.png", "No QR code found"),
        ("carriers/pdf_image.pdf", "Picture not readable"),
        ("limits/empty.png", "Picture not readable"),
        ("limits/truncated_png.png", "Picture not readable"),
        ("limits/pixels_30000.png", "Picture not readable"),
    ],
)
def test_file_without_a_code_gets_a_reason_and_no_verdict(app, name, title):
    [card] = app.pick((CASES / name).read_bytes())
    assert (card.title, card.headline) == (title, "")


def test_pasted_link_opens_on_one_tap_and_only_then(app):
    [card] = app.paste(f"  {SAFE_LINK}wiki/QR_code?a=1#b\n")
    assert (card.title, card.headline) == ("wikipedia.org", "SAFE")
    assert app.opened() == []
    app.tap("Open link")
    assert app.opened() == [[f"{SAFE_LINK}wiki/QR_code?a=1#b", "_blank", "noopener,noreferrer"]]


def test_block_takes_a_deliberate_second_step(app):
    assert app.paste(PHISHING)[0].headline == "BLOCK"
    app.tap("Open anyway")
    app.page.keyboard.press("Enter")
    assert not app.page.is_visible("#confirm")
    app.page.evaluate(
        "for (const one of ['.open', '#confirm-open']) document.querySelector(one).click()"
    )
    assert app.opened() == [], "a hasty double tap"
    app.tap("I accept the risk")
    assert [link for link, *_ in app.opened()] == [PHISHING]


def test_only_the_host_that_was_judged_can_open(app):
    [card] = app.paste("https://www.wikipedia.org:pass@collect.test\\@bank.example/")
    assert card.title == "collect.test"
    app.tap("Open anyway")
    app.tap("I accept the risk")
    assert [link for link, *_ in app.opened()] == ["https://collect.test/@bank.example/"]


@pytest.mark.parametrize("payload", HOSTILE)
def test_hostile_payload_stays_text(app, payload):
    [card] = app.pick(png(code_picture(payload)))
    assert card.holds == payload
    assert app.page.locator("#result :is(a, img, svg, script, iframe)").count() == 0
    assert app.page.locator(".open").count() == payload.startswith("https:")


def test_characters_that_act_are_spelt_out_and_secrets_masked(app):
    assert app.paste("https://shop.example/\u202egpj.exe")[0].holds.endswith(r"/\u202egpj.exe")
    [card] = app.pick(png(sign("WIFI:T:WPA;S:Guest;P:sunflower;;", "Guest", "sunflower")))
    assert "Guest" in card.text
    assert "sunflower" not in app.page.content()


def test_long_domain_shows_whole_on_a_narrow_screen(app):
    domain = f"{'w' * 63}.example"
    assert app.paste(f"https://{domain}/{'a' * 5000}")[0].title == domain
    assert app.page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("text", ["   ", "a" * 120_001], ids=["blank", "too long"])
def test_what_cannot_be_judged_says_why(app, text):
    [card] = app.paste(text)
    assert (card.headline, card.reasons) == ("UNVERIFIED", [qr.check(text).reasons[0].message])


def test_nothing_scanned_is_kept(app):
    kept = """async () => ({
      files: (await (await caches.open((await caches.keys())[0])).keys()).map(({ url }) => url),
      rest: [await caches.keys(), await indexedDB.databases(), { ...localStorage },
        { ...sessionStorage }, document.cookie, location.href, document.title, typed.value],
    })"""
    before = app.page.evaluate(kept)
    app.paste(PHISHING)
    app.pick(png(code_picture(PHISHING)))
    assert app.page.evaluate(kept) == before
    app.to_scanner()
    assert "parking" not in app.page.content()


def test_neither_page_nor_workers_can_reach_a_server(app, tmp_path):
    app.pick(png(code_picture(SAFE_LINK)))
    attempt = "to => fetch(to, { mode: 'no-cors' }).then(({ status }) => status, () => 'refused')"
    assert len(app.page.workers) == 3
    with Host(tmp_path) as other:
        for place in (app.page, *app.page.workers):
            assert place.evaluate(attempt, other.address) == "refused"
            assert place.evaluate(attempt, f"{app.host.address}scanned") == 404
    assert other.requests == []
    app.seen.requests.clear()
    app.seen.errors.clear()


def test_torch_shows_where_the_camera_has_one(app):
    assert not app.page.is_visible("#torch")
    app.page.click("#type")
    app.page.evaluate("""() => {
      MediaStreamTrack.prototype.getCapabilities = () => ({ torch: true });
      MediaStreamTrack.prototype.applyConstraints = async (set) => ([window.lit] = set.advanced);
    }""")
    app.page.click("#paste-cancel")
    for on in (True, False):
        app.page.click("#torch")
        app.page.get_by_role("button", name="Torch", pressed=on).wait_for()
        assert app.page.evaluate("lit") == {"torch": on}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_screen_is_accessible(app, scheme):
    app.page.emulate_media(color_scheme=scheme)
    steps = {
        "scanner": app.to_scanner,
        "about": lambda: app.page.click("#explain"),
        "paste": lambda: (app.to_scanner(), app.page.click("#type")),
        "SAFE": lambda: app.paste(SAFE_LINK),
        "UNVERIFIED": lambda: app.paste("https://"),
        "WARNING": lambda: app.pick(png(sign(SAFE_LINK, "Visit www.cityparking.com"))),
        "BLOCK": lambda: app.paste(PHISHING),
        "confirm": lambda: app.tap("Open anyway"),
    }
    for name, step in steps.items():
        step()
        assert accessibility_violations(app.page) == [], name
        if name.isupper():
            assert name in app.page.get_by_role("status").text_content()
