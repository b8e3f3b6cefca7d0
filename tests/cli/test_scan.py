import csv
import hashlib
import io
import json
import mailbox
from email.message import EmailMessage

import pytest
from PIL import Image

from tests.cli.running import BAD, CASES, GOOD, POSTER, reports, save_code, vedette


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "in"
    (folder / "sub").mkdir(parents=True)
    save_code(folder / "a.png", BAD)
    (folder / "b.png").touch()
    save_code(folder / "sub" / "c.png", GOOD)
    Image.new("L", (99, 99), "white").save(folder / "sub" / "d.png")
    return folder


def payloads(report):
    return sorted(code["payload"] for code in report["details"]["codes"])


def test_a_folder_is_scanned_in_order_past_a_bad_file(folder):
    done = vedette("qr", "scan", "--json", folder, folder / "gone.png")
    assert [(report["status"], report["label"]) for report in reports(done)] == [
        ("ok", "BLOCK"),
        ("unreadable", "UNVERIFIED"),
        ("ok", "SAFE"),
        ("ok", "NO_CODE"),
        ("unreadable", "UNVERIFIED"),
    ]
    assert done.returncode == 3
    assert done.stderr == "5 inputs: 1 BLOCK, 2 UNREADABLE, 1 SAFE, 1 NO_CODE\n"


def test_decode_reads_standard_input_and_judges_nothing(folder):
    done = vedette("qr", "decode", "--json", "-", stdin=(folder / "a.png").read_bytes())
    (report,) = reports(done)
    assert (payloads(report), report["score"], done.returncode) == ([BAD], None, 0)
    assert "label" not in report["details"]["codes"][0]


@pytest.mark.parametrize("option", ["--max-bytes", "--max-pixels"])
def test_a_limit_is_settable_and_named(folder, option):
    done = vedette("qr", "scan", option, 100, folder / "a.png")
    assert (done.returncode, "UNREADABLE" in done.stdout, option in done.stdout) == (1, True, True)


def test_every_kind_of_carrier_gives_exactly_its_payloads():
    with (CASES / "carriers" / "expected.csv").open(encoding="utf-8") as table:
        expected = {
            row["file"]: sorted(json.loads(row["expected"])) for row in csv.DictReader(table)
        }
    found = reports(vedette("qr", "scan", "--json", *(CASES / "carriers" / n for n in expected)))
    assert dict(zip(expected, map(payloads, found), strict=True)) == expected
    assert {report["status"] for report in found} == {"ok"}


def test_a_password_opens_an_encrypted_file():
    path = CASES / "limits" / "password.pdf"
    (locked,) = reports(vedette("qr", "decode", "--json", path))
    (opened,) = reports(vedette("qr", "decode", "--json", "--password", "letmein", path))
    assert (locked["status"], locked["reasons"][0]["code"]) == ("unreadable", "input.encrypted")
    assert payloads(opened) == ["https://account-check.example/limits"]


def test_each_message_of_a_mailbox_is_its_own_input(folder, tmp_path):
    box = mailbox.mbox(tmp_path / "inbox")
    for name in ("a.png", "sub/c.png"):
        message = EmailMessage()
        message["From"], message["Subject"] = "it@company.example", "Scan today"
        message.add_attachment((folder / name).read_bytes(), "image", "png", filename="code.png")
        box.add(message)
    box.close()
    first, second = reports(vedette("qr", "scan", "--json", tmp_path / "inbox"))
    assert (first["label"], second["label"]) == ("BLOCK", "SAFE")
    assert second["details"]["codes"][0]["place"].endswith("inbox > message 2 > code.png")
    assert "Scan today" in second["details"]["codes"][0]["text"]


def test_csv_has_a_row_for_every_input_with_its_hash(folder):
    rows = list(csv.DictReader(io.StringIO(vedette("qr", "scan", "--csv", folder).stdout)))
    assert [row["input_label"] for row in rows] == ["BLOCK", "UNVERIFIED", "SAFE", "NO_CODE"]
    assert rows[0]["sha256"] == hashlib.sha256((folder / "a.png").read_bytes()).hexdigest()
    assert (rows[0]["domain"], rows[1]["reasons"]) == ("verify-account.test", "The file is empty.")


def test_annotated_pictures_are_outlined_in_the_verdicts_colour(folder, tmp_path):
    vedette("qr", "scan", "--annotate", tmp_path / "out", folder)
    bad, good = (Image.open(path) for path in sorted((tmp_path / "out").iterdir()))
    red, green = (0xC6, 0x28, 0x28), (0x1B, 0x7A, 0x3D)
    colours = [{colour for _, colour in image.getcolors(1 << 24)} for image in (bad, good)]
    assert [used & {red, green} for used in colours] == [{red}, {green}]


def test_the_html_report_keeps_text_as_text_and_secrets_out(folder, tmp_path):
    save_code(folder / "<i>.png", "<script>alert(1)</script>")
    save_code(folder / "wifi.png", "WIFI:T:WPA;S:Cafe;P:hunter2;;")
    vedette("qr", "scan", "--html", tmp_path / "report.html", folder, POSTER)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not [text for text in ("<script", "<i>", "hunter2", "https:") if text in page]
    assert page.count('src="data:image/jpeg') == 1
    assert page.index("verify-account[.]test") < page.index("wikipedia[.]org")


def test_the_html_report_replaces_only_an_earlier_report(folder, tmp_path):
    before = (folder / "a.png").read_bytes()
    assert vedette("qr", "scan", "--html", folder / "a.png", folder / "sub").returncode == 2
    assert (folder / "a.png").read_bytes() == before
    for _ in range(2):
        assert vedette("qr", "scan", "--html", tmp_path / "r.html", folder / "sub").returncode == 0


def test_an_attachment_named_as_a_link_is_defanged(folder):
    message = EmailMessage()
    message["From"], message["Subject"] = "it@company.example", "Scan"
    message.add_attachment((folder / "a.png").read_bytes(), "image", "png", filename=BAD)
    message.add_attachment(b"%PDF-1.4", "application", "pdf", filename=BAD)
    shown = vedette("qr", "scan", "-", stdin=message.as_bytes()).stdout
    assert shown.count("hxxps://paypal[.]com") == 3
    assert "https://" not in shown


def test_an_impossible_name_costs_one_input(folder):
    found = reports(vedette("qr", "decode", "--json", "x" * 300, folder / "a.png"))
    assert [report["status"] for report in found] == ["unreadable", "ok"]
