import csv
import email
import io
import json
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.qr.carriers.kinds import KINDS, MAIL, SEPARATOR, TABLE, invitation, office, relations
from tests.qr.carriers.synthetic import LINK, PNG, encode, found, gaps, mail, payloads, texts
from vedette.core.limits import DEFAULT_LIMITS
from vedette.qr.carriers.mail import mime
from vedette.qr.carriers.mail.mailbox import is_mbox, split_mbox
from vedette.qr.carriers.parts import Gap
from vedette.qr.carriers.remote import asks_to_scan
from vedette.qr.carriers.scope import Budget, Scope
from vedette.qr.carriers.unpack import unpack

REMOTE = '<img src="https://cdn.sender.example/a.png">'
LOGO = encode(Image.new("RGB", (120, 40), "navy"))


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        ("archive/zip-mail-pdf", ("a.eml", "a.pdf", "page 1")),
        ("mail/mailbox-in-zip", ("inbox", "message 2", "a.png")),
        ("mail/msg-in-msg", ("attachment 1", "a.png")),
        ("mail/cid-slices", ("body", "joined pictures")),
    ],
)
def test_a_place_is_the_way_in(kind, place):
    assert found(KINDS[kind]) == [(place, LINK)]


def test_subject_and_visible_body_go_with_each_picture():
    html = "<style>p{}</style><p>Bitte <b>be</b>stätigen</p><p>Danke</p><script>x()</script>"
    message = mail(html=html, subject="Prüfung", attached=[("größe.png", PNG)])
    assert texts(message) == ["Prüfung\nBitte bestätigen\nDanke"]
    assert found(message) == [(("größe.png",), LINK)]


def test_a_documents_text_goes_before_that_of_its_mail():
    body = "<w:p><w:r><w:t>Pay </w:t></w:r><w:r><w:t>R&amp;D</w:t></w:r></w:p>"
    document = office("word/document.xml", body, {"word/media/a.png": PNG})
    assert texts(mail(attached=[("a.docx", document)])) == ["Pay R&D\nNotice\nSee attached."]


def test_the_blocks_of_a_drawing_are_not_its_text():
    assert texts(KINDS["text/half-blocks"]) == ["Scan this:\nThanks"]


def test_a_picture_that_is_squeezed_against_another_is_also_read_alone():
    html = '<img src="cid:a" width=10 height=40><img src="cid:b">'
    assert (("a",), LINK) in found(mail(html=html, inline=[("a", PNG), ("b", LOGO)]))


def test_two_drawings_far_apart_are_both_read():
    assert payloads(mail(html=f"{TABLE}{'<p>Hello</p>' * 500}{TABLE}")) == [LINK, LINK]


def test_harmless_parts_leave_no_gap():
    message = email.message_from_bytes(
        mail(
            attached=[
                ("notes.txt", "Grüße\n".encode("cp1252")),
                ("table.csv", "a;b\n1;2\n".encode("utf-16")),
                ("alex.vcf", b"BEGIN:VCARD\nFN:Alex\nEND:VCARD\n"),
                ("font.woff2", b"wOF2" + bytes(40)),
                ("voicemail.wav", b"RIFF\0\0\0\0WAVE" + bytes(40)),
                ("signature.asc", b"-----BEGIN PGP SIGNATURE-----\n\niQEz\n"),
                ("invite.ics", invitation("SUMMARY:Lunch")),
                ("empty", b""),
                ("smime.p7s", b"\x30\x80\x06\x09" + bytes(40)),
            ]
        )
    )
    message.get_payload()[-1].set_type("application/pkcs7-signature")
    assert list(unpack(message.as_bytes())) == []


@pytest.mark.parametrize(
    "text",
    [
        "Please scan the QR code below.",
        "Use the QR-code to sign in",
        "Open your camera and scan the barcode",
        "Scannen Sie den Code mit Ihrem Handy",
        "Den Code bitte einscannen",
        "Scannez ce code",
        "Point your phone camera at the image below",
        "Escanee el código",
        "Aponte a câmera para o código",
        "Inquadra il codice",
        "Zeskanuj kod",
        "Отсканируйте код",
        "请扫描二维码",
        "QRコードを読み取ってください",
        "QR 코드를 스캔하세요",
        "امسح الرمز",
        "𝐒𝐜𝐚𝐧 the 𝐐𝐑",
    ],
)
def test_a_request_to_scan_is_recognised(text):
    assert asks_to_scan(text)


@pytest.mark.parametrize(
    "text",
    [
        "This message was scanned for viruses and malicious code.",
        "Use code SCANDI10 for Scandinavian chairs",
        "Your verification code is 123456",
        "The history of the QR code",
        "Enter your ZIP code to book an MRI scan",
        "Three new code scanning alerts",
    ],
)
def test_other_talk_of_codes_is_not_a_request(text):
    assert not asks_to_scan(text)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(mail(html=f"Scan the code {REMOTE}"), id="picture"),
        pytest.param(mail(html=f"Sc&#8203;an the co&shy;de {REMOTE}"), id="invisible-characters"),
        pytest.param(mail(html=REMOTE, subject="Scan the code"), id="asked-in-subject"),
        pytest.param(mail(html=f"{'Hello ' * 9000}Scan the code {REMOTE}"), id="padded"),
        pytest.param(
            mail(html=f'Scan the code <img src="cid:a">{REMOTE}', inline=[("a", LOGO)]),
            id="with-logo",
        ),
        pytest.param(
            mail(html='Scan the code <p style="background:url(//a.example/b)">'), id="background"
        ),
        pytest.param(mail(html='<img src="https://a.example/b" alt="QR code">'), id="label"),
        pytest.param(
            mail(html="Scan the code" + '<img src="//a.example/b" width=20>' * 9), id="slices"
        ),
        pytest.param(
            invitation("SUMMARY:Scan the code", "ATTACH:https://a.example/b"), id="invitation"
        ),
        pytest.param(
            office(
                "word/document.xml",
                "<w:t>Scan the code</w:t>",
                {"word/_rels/document.xml.rels": relations("https://a.example/b", mode="External")},
            ),
            id="document",
        ),
    ],
)
def test_a_request_to_scan_a_remote_picture_is_a_gap(content):
    (gap,) = (part for part in unpack(content) if isinstance(part, Gap))
    # A code found elsewhere answers the request only where the body shows pictures of its own.
    assert (gap.reason.code, gap.unless_code_found) == ("input.remote_images", b"cid:a" in content)


@pytest.mark.parametrize(
    "html",
    [
        f"Our autumn offers {REMOTE}",
        'Scan the code <img src="https://a.example/open" width="1" height="1">',
        'Scan the code <img src="https://a.example/icon" style="width:24px">',
    ],
)
def test_remote_pictures_that_cannot_be_the_code_are_no_gap(html):
    assert gaps(mail(html=html)) == []


def test_a_request_to_scan_on_a_page_with_scripts_is_a_gap():
    assert gaps(b"<p>Scan the code</p><script>draw()</script>") == [((), "input.scripted")]


@given(
    st.lists(
        st.tuples(st.binary(min_size=1), st.sampled_from(["base64", "quoted-printable"])),
        min_size=1,
    )
)
def test_parts_come_out_as_the_standard_library_reads_them(files):
    message = EmailMessage()
    for content, encoding in files:
        message.add_attachment(content, "application", "octet-stream", cte=encoding)
    message.set_boundary("=_part_")
    raw = message.as_bytes()
    expected = [
        part.get_payload(decode=True) for part in email.message_from_bytes(raw).get_payload()
    ]
    leaves = mime.leaves(mime.parse_entity(raw), Scope(Budget(DEFAULT_LIMITS)))
    assert [leaf.content() for leaf in leaves] == expected


def test_only_a_whole_line_with_the_boundary_ends_a_part():
    raw = (
        b'Content-Type: multipart/mixed; boundary="a.*"\n\n'
        b"--a.* \r\n\none\n--a.*b\n--a.*--b\n --a.*\n--abc\n--a.*\n\ntwo\n--a.*--"
    )
    leaves = mime.leaves(mime.parse_entity(raw), Scope(Budget(DEFAULT_LIMITS)))
    assert [leaf.body for leaf in leaves] == [b"one\n--a.*b\n--a.*--b\n --a.*\n--abc", b"two"]


def test_a_mailbox_is_told_from_a_mail_and_from_prose():
    assert is_mbox(SEPARATOR + MAIL)
    assert not is_mbox(MAIL)
    assert not is_mbox(b"From here on\nwe walk.")


def test_a_mailbox_splits_only_at_separators_and_unescapes():
    first = b"To: a\n\nFrom here on\n>From there\n\n"
    stream = io.BytesIO(SEPARATOR + first + SEPARATOR + b"To: b\n")
    assert list(split_mbox(stream, 1000)) == [first.replace(b">", b""), b"To: b\n"]


@given(
    st.lists(st.text("ab >\n").map(lambda text: f"{text}\n".encode()), min_size=1),
    st.integers(1, 20),
)
def test_a_long_message_is_cut_to_one_byte_over_the_limit(messages, max_bytes):
    stream = io.BytesIO(b"".join(SEPARATOR + message for message in messages))
    assert list(split_mbox(stream, max_bytes)) == [message[: max_bytes + 1] for message in messages]


def test_real_mails_give_their_payloads(shared_data):
    with (shared_data / "qr" / "qr_mails.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    assert rows
    for row in rows:
        content = next((shared_data / "qr").rglob(row["file"].rpartition("/")[2])).read_bytes()
        assert sorted(payloads(content)) == sorted(json.loads(row["payloads"]))
