"""The DDoS detector's route and tab."""

from playwright.sync_api import expect

from tests.browser import DESKTOP, accessibility_violations, chromium, visit
from tests.ddos.captures import VICTIM, pcap, syn_flood


def test_scan_takes_a_sampling_rate(api):
    files = {"file": ("flood.pcap", pcap(syn_flood()))}
    report = api.post("/v1/ddos/scan?sampling_rate=10", files=files).json()
    (incident,) = report["details"]["incidents"]
    assert (report["input"], incident["victim"], incident["packets"]) == (
        "flood.pcap",
        VICTIM,
        30_000,
    )


def test_page_shows_the_timeline_and_the_rules(program):
    upload = {
        "name": "flood.pcap",
        "mimeType": "application/octet-stream",
        "buffer": pcap(syn_flood()),
    }
    with chromium() as browser, visit(browser, viewport=DESKTOP, reduced_motion="reduce") as seen:
        seen.page.set_default_timeout(60_000)
        seen.page.goto(program.address)
        seen.page.get_by_text("DDoS", exact=True).click()
        expect(seen.page.get_by_role("heading", level=1)).to_contain_text("attack")
        seen.page.locator("#files").set_input_files([upload])
        card = seen.page.locator("article.card")
        expect(card).to_contain_text(f"SYN flood on {VICTIM}")
        expect(card.get_by_role("img", name="Packets a second")).to_be_visible()
        expect(card).to_contain_text("table inet vedette")
        assert accessibility_violations(seen.page) == []
        assert seen.errors == []
