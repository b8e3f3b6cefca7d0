"""The video detector's route and tab."""

from playwright.sync_api import expect

from tests.browser import DESKTOP, accessibility_violations, chromium, visit
from tests.server.serving import client_for, real_server
from tests.video.recordings import EXAMPLES
from vedette.core.extras import install_command

YARD = {"file": ("yard.mp4", (EXAMPLES / "yard.mp4").read_bytes())}


def test_scan_takes_masks_and_gives_each_frames_score(api):
    report = api.post("/v1/video/scan?frames=true&mask=0,0.45,1,0.8", files=YARD).json()
    assert [event["code"] for event in report["details"]["intervals"]] == ["video.covered"]
    assert (report["input"], len(report["details"]["frame_scores"])) == ("yard.mp4", 450)
    refused = api.post("/v1/video/scan?zone=0,0,640,480", files=YARD).json()
    assert (refused["status"], refused["reasons"][0]["code"]) == ("unreadable", "video.bad_zone")


def test_without_the_extra_the_server_starts_and_gives_the_install_command(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['av'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with real_server(tmp_path) as program, client_for(program.address) as api:
        answer = api.post("/v1/video/scan", files=YARD)
    assert answer.status_code == 503
    assert install_command(["video"]) in answer.text


def test_page_shows_the_timeline_and_each_events_picture(program):
    with chromium() as browser, visit(browser, viewport=DESKTOP, reduced_motion="reduce") as seen:
        seen.page.set_default_timeout(60_000)
        seen.page.goto(program.address)
        seen.page.get_by_text("Video", exact=True).click()
        expect(seen.page.get_by_role("heading", level=1)).to_contain_text("camera")
        seen.page.locator("#files").set_input_files(EXAMPLES / "yard.mp4")
        card = seen.page.locator("article.card")
        expect(card).to_contain_text("Camera covered")
        expect(card).to_contain_text("taken as normal and not examined")
        expect(card.get_by_role("img", name="How unusual")).to_be_visible()
        expect(card.locator("img").first).to_have_js_property("naturalWidth", 640)
        assert accessibility_violations(seen.page) == []
        assert seen.errors == []
