"""What a person does with the phone app, and the pictures that they bring."""

import io
import mimetypes
from contextlib import contextmanager
from urllib.parse import urlsplit

import segno
from PIL import Image, ImageDraw, ImageFont

from tests.browser import PHONE, visit

SAFE_LINK = "https://www.wikipedia.org/"
_PATIENCE_MILLISECONDS = 120_000
_SETTLE_MILLISECONDS = 550
_RECORD_OPENING = "window.opened = []; window.open = (...given) => void opened.push(given);"


@contextmanager
def visiting(browser, host, permissions=("camera",)):
    options = {"viewport": PHONE, "is_mobile": True, "has_touch": True, "reduced_motion": "reduce"}
    with visit(browser, permissions=permissions, **options) as seen:
        seen.context.set_default_timeout(_PATIENCE_MILLISECONDS)
        seen.context.add_init_script(_RECORD_OPENING)
        seen.page.goto(host.address)
        yield App(seen, host)


@contextmanager
def installed(browser, host, **options):
    with visiting(browser, host, **options) as app:
        app.page.wait_for_selector("#scanner")
        host.requests.clear()
        seen = app.seen
        assert seen.requests_outside(host.address) == []
        seen.requests.clear()
        yield app


class App:
    def __init__(self, seen, host):
        self.seen, self.host, self.page = seen, host, seen.page

    def to_scanner(self):
        for sheet in self.page.query_selector_all("dialog[open]"):
            sheet.evaluate("sheet => sheet.close()")
        if self.page.is_visible("#again"):
            self.page.click("#again")
        self.page.wait_for_selector("#scanner")

    def paste(self, text):
        self.to_scanner()
        self.page.click("#type")
        self.page.fill("#typed", text)
        self.page.get_by_role("button", name="Check").click()
        return self.cards()

    def pick(self, content, name="picture.png"):
        self.to_scanner()
        file = {"name": name, "mimeType": mimetypes.guess_type(name)[0], "buffer": content}
        self.page.set_input_files("#file", file)
        return self.cards()

    def look(self, camera, picture):
        """Start the camera anew, facing `picture`."""
        self.to_scanner()
        self.page.click("#type")
        camera.show(picture)
        self.page.click("#paste-cancel")
        self.page.wait_for_selector(".card")
        camera.show(None)

    def cards(self):
        """Waits for the last word."""
        self.page.wait_for_selector("#result:has(.card):has(#work[hidden])")
        return [Card(one) for one in self.page.locator(".card").all()]

    def tap(self, name):
        """Deliberately: not in the moment when the button appears."""
        self.page.wait_for_timeout(_SETTLE_MILLISECONDS)
        self.page.get_by_role("button", name=name).first.click()

    def opened(self):
        return self.page.evaluate("opened.splice(0)")

    def assert_quiet(self):
        """Since the last check, only the app's own files were asked for, and nothing opened."""
        requests, self.seen.requests[:] = list(self.seen.requests), []
        errors, self.seen.errors[:] = list(self.seen.errors), []
        names = {path.name.rpartition("-")[0] for path in self.host.folder.glob("files/*")}
        own = {self.host.address + name for name in ("", "service-worker.js", *names)}
        asked = {(one.method, one.url, one.post_data) for one in requests}
        asked = {one for one in asked if urlsplit(one[1]).scheme != "blob"}
        assert asked <= {("GET", address, None) for address in own}, asked
        assert set(self.host.requests) <= {("GET", "/app/service-worker.js")}, self.host.requests
        unwanted = [*errors, *self.seen.dialogs, *self.opened()]
        assert not unwanted, unwanted
        assert self.seen.context.pages == [self.page]


class Card:
    def __init__(self, shown):
        def text(selector):
            return "\n".join(shown.locator(selector).all_text_contents())

        self.title, self.headline = text("h2"), text(".headline")
        self.holds, self.words, self.text = text(".holds"), text(".words"), shown.inner_text()
        self.reasons = shown.locator(".reasons li").all_text_contents()
        self.shares = dict(zip(text(".shares dt").split(), text(".shares dd").split(), strict=True))


def code_picture(payload, scale=6):
    content = io.BytesIO()
    segno.make(payload, micro=False, encoding="utf-8").save(content, kind="png", scale=scale)
    return Image.open(content).convert("RGB")


def sign(payload, *lines):
    """A code below some words."""
    code, top = code_picture(payload), 60 * len(lines) + 30
    picture = Image.new("RGB", (max(640, code.width), top + code.height), "white")
    picture.paste(code, ((picture.width - code.width) // 2, top))
    for number, line in enumerate(lines):
        font = ImageFont.load_default(34)
        ImageDraw.Draw(picture).text((30, 30 + 60 * number), line, "black", font)
    return picture


def png(picture):
    content = io.BytesIO()
    picture.save(content, "PNG")
    return content.getvalue()
