"""The essay detector's routes and tab."""

from playwright.sync_api import expect

from tests.browser import DESKTOP, accessibility_violations, chromium, visit
from tests.essay import documents
from tests.essay.documents import PLAIN, POLISHED, table, zipped

MACHINE = "\n\n".join(POLISHED)


def test_a_document_and_its_text_get_the_same_score(api):
    scanned = api.post("/v1/essay/scan", files={"file": ("a.docx", documents.docx())}).json()
    checked = api.post("/v1/essay/check", json={"text": documents.markdown()}).json()
    assert (scanned["input"], scanned["status"]) == ("a.docx", "ok")
    assert scanned["score"] == checked["score"] > 0


def test_a_table_answers_with_a_report_on_each_row(api):
    content = table([["Draft", "Final"], [PLAIN[0], MACHINE], [PLAIN[1], "Too short."]])
    report = api.post("/v1/essay/scan?column=final", files={"file": ("a.csv", content)}).json()
    assert report["level"] == "review"
    assert [(essay["input"], essay["label"]) for essay in report["details"]["essays"]] == [
        ("a.csv > row 2", "worth a conversation"),
        ("a.csv > row 3", "not judged"),
    ]


def test_page_marks_the_passages_of_what_is_pasted_and_lists_a_class(program):
    content = zipped({"ada.txt": "Too short.", "bo.md": MACHINE, "cy.txt": ""})
    with chromium() as browser, visit(browser, viewport=DESKTOP, reduced_motion="reduce") as seen:
        page = seen.page
        page.set_default_timeout(60_000)
        page.goto(f"{program.address}/#essay")
        page.get_by_label("paste an essay").fill(f"# <img src=x> 😀\n\n{MACHINE}")
        page.keyboard.press("Enter")
        card = page.locator("article.card").first
        expect(card).to_contain_text("were flagged too")
        expect(card.locator(".text .left-out").first).to_have_text("<img src=x> 😀")
        expect(card.locator(".text mark").first).to_be_visible()
        upload = {"name": "class.zip", "mimeType": "application/zip", "buffer": content}
        page.locator("#files").set_input_files([upload])
        expect(card.locator(".essay > details > summary")).to_have_text(
            ["WORTH A CONVERSATIONbo.md", "NOT JUDGEDada.txt", "UNREADABLEcy.txt"]
        )
        assert accessibility_violations(page) == []
        assert seen.errors == []
