"""Real Chromium for tests: it records every request, and checks accessibility with axe-core.

with chromium() as browser, visit(browser, viewport=PHONE, color_scheme="dark") as seen:
    seen.page.goto(address)
    assert seen.requests_outside(address) == []
    assert accessibility_violations(seen.page) == []
"""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import BrowserContext, Page, Request, sync_playwright

PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 860}

# Without these, Chromium makes requests of its own.
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium(*flags):
    """The Chromium on PATH, headless and with an empty profile. Only CI fails without one."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH; on Debian, run: apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET, *flags])
        try:
            yield browser
        finally:
            browser.close()


@dataclass
class Visit:
    """A page in a context of its own, and what it has done."""

    context: BrowserContext
    page: Page
    requests: list[Request] = field(default_factory=list)
    """Those of its workers too."""
    errors: list[str] = field(default_factory=list)
    """Uncaught exceptions and errors on the console, where breaches of a content policy show."""
    dialogs: list[str] = field(default_factory=list)
    """What `alert` and its like said. Each is dismissed."""

    def requests_outside(self, address):
        """The addresses that were asked for outside the origin of `address`."""
        own = urlsplit(address)[:2]
        asked = (request.url for request in self.requests)
        return [u for u in asked if not u.startswith(("blob:", "data:")) and urlsplit(u)[:2] != own]


@contextmanager
def visit(browser, **options):
    """A new page. `options` are those of Playwright's `Browser.new_context`."""
    context = browser.new_context(**options)
    seen = Visit(context, context.new_page())

    def on_console(message):
        if message.type == "error":
            seen.errors.append(message.text)

    def on_dialog(dialog):
        seen.dialogs.append(dialog.message)
        dialog.dismiss()

    context.on("request", lambda request: seen.requests.append(request))
    context.on("weberror", lambda failure: seen.errors.append(str(failure.error)))
    context.on("console", on_console)
    context.on("dialog", on_dialog)
    try:
        yield seen
    finally:
        context.close()


def accessibility_violations(page):
    """Each of axe-core's rules that the page breaks as it now stands, with where and why."""
    # Preloading would fetch the style sheets again, which a strict content policy refuses.
    options = {"resultTypes": ["violations"], "preload": False}
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in Axe().run(page, options=options).response["violations"]
        for node in violation["nodes"]
    ]
