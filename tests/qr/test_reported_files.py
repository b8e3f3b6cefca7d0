"""Files as analysts receive them, through the public API."""

import binascii
import mailbox
from email.message import EmailMessage

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from tests.qr.carriers.kinds import RECTANGLES, grid, office
from tests.qr.carriers.synthetic import (
    LINK,
    PNG,
    SIDE,
    code_image,
    data_uri,
    encode,
    half_blocks,
    mail,
    pdf,
)
from vedette import qr

MAIL = mail(attached=[("a.pdf", encode(code_image(), "PDF"))])
REMOTE = 'Scan the QR code below <img src="https://cdn.sender.example/a.png">'
UUENCODED = b"".join(binascii.b2a_uu(PNG[i : i + 45]) for i in range(0, len(PNG), 45)).decode()
CELLS = grid("<tr>{}</tr>", lambda dark: f'<td style="background:var(--c{int(dark)})"></td>')


def with_text_attachment(text, charset):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@sender.example", "Notice"
    message.add_attachment(text, charset=charset, filename="a.txt")
    return message.as_bytes()


WITH_A_CODE = {
    "apple-mail": b"%d\n%s<?xml?><plist/>" % (len(MAIL), MAIL),
    "titled-export": b"Microsoft Mail Internet Headers Version 2.0\n" + MAIL,
    "pasted-source": mail("A user reported this:\n\n" + MAIL.decode()),
    "uuencoded": mail(f"Hello\nbegin 644 a.png\n{UUENCODED}`\nend\n"),
    "dos-text": with_text_attachment("\n".join(half_blocks()), "cp437"),
    "page-filling": encode(code_image(60), "PDF"),
    "word-field": office(
        "word/document.xml",
        f'<w:instrText>DISPLAY</w:instrText><w:instrText>BARCODE "{LINK}" QR \\q 3</w:instrText>',
    ),
    "opendocument-inline": office(
        "content.xml",
        f"<a xmlns:office='urn:o'><office:binary-data>{data_uri().partition(',')[2]}"
        "</office:binary-data></a>",
    ),
    "css-variables": f"<style>:root{{--c0:#fff;--c1:#000}}</style><table>{CELLS}</table>".encode(),
    "svg-symbol": (
        f'<html><svg><symbol id="a" viewBox="0 0 {SIDE} {SIDE}">{RECTANGLES}</symbol></svg>'
        '<svg><use href="#a"/></svg>'
    ).encode(),
    "shown-beside-a-remote-banner": mail(html=f'{REMOTE}<img src="cid:a">', inline=[("a", PNG)]),
}
HARMLESS = {
    "editor-icon": b'<html><svg @click="go" inkscape:label="a"><sodipodi:view/>%s</svg>'
    % (b'<path d="M0 0h9v9z"/>' * 20),
    "placeholder": mail(html='<img src="data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAA=">'),
    "returned-headers": mail(attached=[("headers.txt", MAIL.partition(b"\n\n")[0] + b"\n")]),
}


@pytest.mark.parametrize("name", WITH_A_CODE)
def test_the_code_is_found_once(name):
    report = qr.decode(WITH_A_CODE[name])
    assert ([code.payload for code in report.details.codes], report.status) == ([LINK], "ok")


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_oddities_leave_a_file_clear(name):
    assert qr.decode(HARMLESS[name]).label == "NO_CODE"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (mail(html=REMOTE, attached=[("decoy.png", PNG)]), "input.remote_images"),
        (b"<html>Verify<canvas></canvas><script>draw()</script>", "input.scripted"),
    ],
    ids=["decoy", "canvas"],
)
def test_a_code_that_may_be_elsewhere_leaves_a_file_incomplete(content, cause):
    assert [reason.code for reason in qr.decode(content).reasons] == [cause]


def test_two_copies_on_a_page_are_two_codes():
    def draw(canvas):
        for left in (50, 350):
            canvas.drawImage(ImageReader(code_image()), left, 500, 120, 120)

    assert [code.payload for code in qr.decode(pdf(draw)).details.codes] == [LINK, LINK]


def test_a_scanned_page_gives_the_words_far_from_its_code():
    page = Image.new("L", (600, 800), "white")
    ImageDraw.Draw(page).text((40, 30), "Pay for parking", font=ImageFont.load_default(40))
    page.paste(code_image(), (200, 550))
    assert qr.scan(encode(page, "PDF")).details.codes[0].text == "Pay for parking"


def test_a_maildir_is_its_messages(tmp_path):
    box = mailbox.Maildir(tmp_path / "inbox")
    box.add_folder("Junk").add(MAIL)
    (tmp_path / "inbox" / "dovecot-uidlist").write_text("3 V1 N2")
    (report,) = qr.scan_many(tmp_path)
    assert report.details.codes[0].payload == LINK
