"""The Python API and the command line, with the shipped bundle."""

import csv
import io

import pytest

from tests.browser import DESKTOP, accessibility_violations, chromium, visit
from tests.cli.running import reports, vedette
from tests.essay import documents
from tests.essay.documents import EXAMPLES, PLAIN, POLISHED, SCAN, table, zipped
from vedette import essay

MACHINE = "\n\n".join(POLISHED)
DOUBTFUL = ("top-notch technology", "topnotch technol-ogy")
MARKUP = "<script>alert(1)</script>"


def test_the_same_essay_scores_the_same_in_every_format():
    text = documents.markdown()
    cell = table([["id", "essay"], ["1", text]]).encode()
    files = [text.encode(), documents.docx(), documents.odt(), documents.pdf(), cell]
    assert {essay.scan(content).score for content in files} == {essay.check(text).score}
    assert essay.check(text).score is not None


def test_a_hyphen_that_a_pdf_leaves_in_doubt_changes_no_score():
    texts = [f"{PLAIN[0]} It is a {words} to get there." for words in DOUBTFUL]
    (score,) = {essay.check(text).score for text in texts}
    assert score is not None


def test_one_machine_page_in_a_long_essay_is_found():
    own = "\n\n".join(PLAIN * 4)
    text = f"{own}\n\n{MACHINE}\n\n{own}"
    report = essay.check(text)
    assert report.label == "unclear"
    start, end = report.details.passages[0].start, report.details.passages[-1].end
    assert start == pytest.approx(len(own), abs=300)
    assert end == pytest.approx(len(own) + len(MACHINE), abs=300)


def test_a_folder_gives_one_report_or_one_for_each_essay():
    each = list(essay.scan_many(EXAMPLES))
    assert [report.input for report in each] == sorted(map(str, EXAMPLES.iterdir()))
    whole = essay.scan(EXAMPLES)
    assert (whole.level, whole.details.essays) == ("review", tuple(each))


@pytest.mark.parametrize("content", [b"", b" \n", documents.docx([])])
def test_an_empty_file_is_named_as_such(content):
    report = essay.scan(content)
    assert (report.status, report.reasons[0].code) == ("unreadable", "input.empty")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    files = {
        ".DS_Store": b"\0\0",
        "a.md": MACHINE.replace("dawn", f"dawn {MARKUP}").encode(),
        "b.pdf": documents.pdf([SCAN]),
        "c.zip": zipped({"c.docx": documents.docx([("", "Too short.")]), "~$c.docx": "lock"}),
        "d.csv": table([["name", "essay"], [f"\x1b[2J{MARKUP}", PLAIN[0]], ["Bo", ""]]).encode(),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def test_a_class_goes_on_past_its_bad_files(folder):
    done = vedette("essay", "scan", folder, "--json", "--workers", 2)
    found = [(r["input"].removeprefix(f"{folder}/"), r["status"]) for r in reports(done)]
    assert found == [
        ("a.md", "ok"),
        ("b.pdf", "unreadable"),
        ("c.zip > c.docx", "ok"),
        (f"d.csv > row 2 (\x1b[2J{MARKUP})", "ok"),
        ("d.csv > row 3 (Bo)", "unreadable"),
    ]
    assert done.returncode == 3


def test_the_terminal_and_the_printable_report_keep_text_as_text(folder, tmp_path):
    done = vedette("essay", "scan", folder, "--html", tmp_path / "class.html")
    said = " ".join(done.stdout.split())
    assert "WORTH A CONVERSATION" in said
    assert "were flagged too" in said
    assert "\x1b" not in said
    with chromium() as browser, visit(browser, viewport=DESKTOP) as seen:
        seen.page.goto((tmp_path / "class.html").as_uri())
        assert seen.page.locator("tbody tr").count() == 5
        assert "WORTH A CONVERSATION" in seen.page.locator("tbody tr").first.inner_text()
        sheet = seen.page.locator("article").first
        assert MARKUP in sheet.inner_text()
        assert "were flagged too" in sheet.inner_text()
        assert sheet.locator("div mark").count() > 0
        assert (seen.dialogs, seen.errors, len(seen.requests)) == ([], [], 1)
        assert accessibility_violations(seen.page) == []


def test_a_folder_of_litter_alone_is_not_passed_in_silence(tmp_path):
    (tmp_path / ".DS_Store").touch()
    assert vedette("essay", "scan", tmp_path).returncode == 1
    assert essay.scan(tmp_path).status == "unreadable"


def test_the_class_table_runs_no_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1.txt").write_text(MACHINE)
    (row,) = csv.DictReader(io.StringIO(vedette("essay", "scan", "=1+1.txt", "--csv").stdout))
    assert (row["input"], row["label"]) == ("'=1+1.txt", "worth a conversation")
    expected = essay.check(MACHINE)
    assert float(row["score"]) == pytest.approx(expected.score, abs=1e-4)
    rate = expected.details.false_alarms.rate
    assert float(row["false_alarm_rate"]) == pytest.approx(rate, abs=1e-4)


def test_check_takes_an_argument_or_standard_input():
    expected = [essay.check(MACHINE).to_dict()]
    assert reports(vedette("essay", "check", MACHINE, "--json")) == expected
    assert reports(vedette("essay", "check", "--json", stdin=MACHINE.encode())) == expected
    assert vedette("essay", "check", EXAMPLES / "plain.txt").returncode == 2
