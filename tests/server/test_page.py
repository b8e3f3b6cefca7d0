"""The web page in real Chromium."""

import io
import zipfile
from base64 import b64decode

import pytest
import segno
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.browser import DESKTOP, PHONE, accessibility_violations, chromium, visit
from tests.cli.running import BAD, CASES, GOOD, POSTER
from tests.server.serving import TOKEN, misbehaving_server

MARKUP = '<img src=x onerror=alert(1)><a href="https://evil.test/">x</a><script>alert(2)</script>'
LABELS = ["BLOCK", "WARNING", "UNVERIFIED", "SAFE"]
SCRIPT = "javascript:alert(3)"
HOSTILE = [MARKUP, SCRIPT, 'https://evil.test/"><svg onload=alert(4)>']


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def seen(browser, program):
    """The page. Whatever a test does with it, it must stay quiet and within its origin."""
    with visit(browser, viewport=DESKTOP, reduced_motion="reduce") as opened:
        opened.page.set_default_timeout(60_000)
        opened.page.goto(program.address)
        expect(opened.page.get_by_role("heading", level=1)).to_contain_text("QR code")
        yield opened
        assert opened.requests
        assert opened.requests_outside(program.address) == []
        assert (opened.dialogs, opened.errors) == ([], [])


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def picture_of(*payloads):
    sheet, buffer = Image.new("L", (400 * len(payloads), 400), "white"), io.BytesIO()
    for index, payload in enumerate(payloads):
        code = io.BytesIO()
        segno.make_qr(payload).save(code, kind="png", scale=6)
        sheet.paste(Image.open(code), (400 * index, 0))
    sheet.save(buffer, "PNG")
    return buffer.getvalue()


def give(page, *files):
    page.locator("#files").set_input_files(files)
    return finished(page)


def paste(page, payload):
    page.get_by_label("Or paste a link").fill(payload)
    page.keyboard.press("Enter")
    return finished(page)


def finished(page):
    expect(page.locator(".card").first).to_be_visible()
    expect(page.locator(".spinner")).to_have_count(0)
    return page.locator(".card").first


def test_a_poster_shows_its_domain_verdict_reasons_and_shares(seen, api):
    report = api.post("/v1/qr/scan", files={"file": POSTER.read_bytes()}).json()
    (code,) = report["details"]["codes"]
    card = give(seen.page, POSTER)
    expect(card.locator(".word")).to_have_text(report["label"])
    expect(card.locator(".subject")).to_have_text(code["domain"])
    expect(card.locator(".reasons li")).to_have_text([r["message"] for r in code["reasons"]])
    shares = [int(text.rstrip("%")) for text in card.locator(".shares b").all_inner_texts()]
    assert shares == pytest.approx([100 * share for share in code["shares"].values()], abs=0.51)
    expect(seen.page.get_by_role("status")).to_contain_text(code["domain"])


@pytest.mark.parametrize("name", ["photo_exif_rotated.jpg", "pdf_vector.pdf", "mail_zip.eml"])
def test_the_outline_lies_on_the_code(seen, name):
    card = give(seen.page, CASES / "carriers" / name)
    shown = Image.open(io.BytesIO(b64decode(card.locator("image").get_attribute("href")[23:])))
    zoom = shown.width / float(card.locator("image").get_attribute("width"))
    points = card.locator("polygon.line").get_attribute("points").split()
    (symbol,) = zxingcpp.read_barcodes(shown)
    for index, corner in ((0, symbol.position.top_left), (2, symbol.position.bottom_right)):
        drawn = [float(value) * zoom for value in points[index].split(",")]
        assert drawn == pytest.approx([corner.x, corner.y], abs=6)


def test_each_of_several_codes_has_its_own_verdict_and_the_worst_is_first(seen):
    card = give(seen.page, upload("two.png", picture_of(GOOD, SCRIPT)))
    expect(card.locator(".tag")).to_have_text(["1", "2"])
    expect(card.locator(".tag[data-level=alert]")).to_have_text("2")
    expect(card.locator(".which b")).to_have_text(["Code 2", "Code 1"])
    expect(card.locator(".which .badge").first).to_have_text("BLOCK")


def test_hostile_payloads_and_names_stay_text(seen):
    page = seen.page
    card = give(page, upload("<img src=x onerror=alert(5)>.png", picture_of(*HOSTILE)))
    assert sorted(card.locator(".payload").all_inner_texts()) == sorted(HOSTILE)
    expect(card.locator(".name")).to_have_text("<img src=x onerror=alert(5)>.png")
    for payload in HOSTILE:
        expect(paste(page, payload).locator(".payload")).to_have_text(payload)
    expect(page.locator("#results").locator("a, img, script, [onerror], [onload]")).to_have_count(0)


def test_a_direction_mark_is_spelt_out(seen):
    card = paste(seen.page, "https://evil.test/\u202emoc.knab")
    expect(card.locator(".payload")).to_have_text("https://evil.test/\\u202emoc.knab")
    assert "\u202e" not in card.inner_text()


def test_secrets_never_show(seen):
    page, wifi = seen.page, "WIFI:T:WPA;S:cafe;P:hunter2-secret;;"
    card = give(page, upload("wifi.png", picture_of(wifi)))
    expect(card).to_contain_text("The picture is not shown")
    expect(page.locator("image")).to_have_count(0)
    paste(page, wifi)
    too_long = paste(page, "https://example.org/?token=hunter2-secret&" + "x" * 130_000)
    expect(too_long.locator(".word")).to_have_text("UNREADABLE")
    expect(page.locator(".payload")).to_have_text(["WIFI:T:WPA;S:cafe;P:••••;;"] * 2)
    assert "hunter2" not in page.content()
    expect(page.get_by_label("Or paste a link")).to_have_value("")


def test_dropped_files_are_checked(seen):
    files = seen.page.evaluate_handle(
        """(bytes) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
            return files;
        }""",
        list(picture_of(SCRIPT)),
    )
    seen.page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(finished(seen.page).locator(".word")).to_have_text("BLOCK")


def test_a_link_pasted_anywhere_is_checked(seen):
    seen.context.grant_permissions(["clipboard-write", "clipboard-read"])
    seen.page.evaluate("(text) => navigator.clipboard.writeText(text)", f" {GOOD}\n")
    seen.page.keyboard.press("ControlOrMeta+V")
    expect(finished(seen.page).locator(".subject")).to_have_text("wikipedia.org")


def test_what_was_not_read_is_never_shown_as_clear(seen):
    partly = io.BytesIO()
    with zipfile.ZipFile(partly, "w") as archive:
        archive.writestr("good.png", picture_of(GOOD))
        archive.writestr("cut.pdf", b"%PDF-1.7 and no more")
    files = {"empty": b"", "huge": bytes(3_000_001), "partly.zip": partly.getvalue()}
    give(seen.page, *(upload(*file) for file in files.items()))
    cards = seen.page.locator(".card")
    expect(cards.filter(has_text="huge")).to_contain_text("NOT CHECKED")
    expect(cards.filter(has_text="UNREADABLE")).to_contain_text("empty")
    expect(cards.filter(has_text="partly.zip")).to_contain_text("Not checked")
    expect(cards.filter(has_text="partly.zip")).to_contain_text("cut.pdf")
    expect(seen.page.locator(".card[data-level=clear]")).to_have_count(0)


def with_every_label(report):
    """Whatever the model thinks, each level's colours get on the page."""
    (code,) = report["details"]["codes"]
    (picture,) = report["pictures"]
    report["details"]["codes"] = [code | {"label": label} for label in LABELS]
    picture["marks"] = [picture["marks"][0] | {"code": number} for number in range(len(LABELS))]
    return report


@pytest.mark.parametrize(("scheme", "size"), [("light", DESKTOP), ("dark", PHONE)])
def test_every_verdict_is_accessible_and_fits(seen, api, scheme, size):
    page = seen.page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(size)
    assert accessibility_violations(page) == []
    give(page, upload("empty", b""))
    paste(page, GOOD)
    paste(page, f"https://{'a' * 60}.example/{'b' * 2000}")
    report = with_every_label(api.post("/page/qr/scan", files={"file": picture_of(BAD)}).json())
    page.route("**/page/qr/scan", lambda route: route.fulfill(json=report))
    card = give(page, upload("four.png", b"any"))
    expect(card.locator(".code .badge")).to_have_text(LABELS)
    assert accessibility_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_the_keyboard_alone_is_enough(seen):
    page = seen.page
    # Chromium starts to intercept the dialog only a moment after the first listener is added.
    page.on("filechooser", lambda _: None)
    page.get_by_role("link", name="API").focus()
    page.keyboard.press("Tab")
    expect(page.locator("#files")).to_be_focused()
    with page.expect_file_chooser():
        page.keyboard.press("Space")
    page.keyboard.press("Tab")
    page.keyboard.type(GOOD + "\n")
    expect(finished(page).locator(".subject")).to_have_text("wikipedia.org")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".card")).to_have_count(0)


def test_the_reference_describes_the_routes(seen):
    seen.page.get_by_role("link", name="API").click()
    expect(seen.page.get_by_role("heading", name="POST /v1/qr/scan")).to_be_visible()
    expect(seen.page.locator("#Code")).to_contain_text("payload")
    assert accessibility_violations(seen.page) == []


def test_the_page_asks_for_the_token_and_says_when_the_server_is_gone(browser):
    with visit(browser) as opened:
        page = opened.page
        with misbehaving_server(token=TOKEN) as address:
            page.goto(address)
            page.get_by_label("Token").fill("wrong")
            page.keyboard.press("Enter")
            expect(page.locator("#token-fault")).to_contain_text("not this server's token")
            assert accessibility_violations(page) == []
            page.get_by_label("Token").fill(TOKEN)
            page.keyboard.press("Enter")
            expect(page.locator("#desk")).to_be_visible()
            page.reload()
            expect(page.locator("#desk")).to_be_visible()
            expect(give(page, upload("a", b"a")).locator(".word")).to_have_text("NO CODE")
            assert not any(TOKEN in request.url for request in opened.requests)
        expect(paste(page, GOOD)).to_contain_text("The server did not answer")
        expect(page.get_by_label("Or paste a link")).to_have_value(GOOD)
