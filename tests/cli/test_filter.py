import email
import email.policy
import io
import json
import re
import socket
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path

import pytest
import segno
from hypothesis import given
from hypothesis import strategies as st

from tests.cli.running import BAD
from tests.qr.reputation.mocks import answer, mock_server
from tests.server.serving import real_server
from vedette import qr
from vedette.cli.qr.stamp import headers_for, stamped

FILTER = [sys.executable, "-m", "vedette", "qr", "filter"]
PLAIN = (
    b"From: a@sender.example\r\nSubject: caf\xe9\r\n\r\nX-Vedette-Label: in the body\r\n.\r\nend"
)
OURS = re.compile(rb"(?:X-Vedette-.*\n(?: .*\n)*)+")
STAMP = [("Label", "BLOCK")]


def mail_with_code(payload):
    mail, picture = EmailMessage(), io.BytesIO()
    mail["From"], mail["Subject"] = "a@sender.example", "Hello"
    mail.set_content("See the picture.")
    segno.make_qr(payload).save(picture, kind="png", scale=6)
    mail.add_attachment(picture.getvalue(), "image", "png", filename="a.png")
    return mail.as_bytes()


def filtered(message, *options):
    """The headers that the real program adds, and all else that it writes."""
    done = subprocess.run([*FILTER, *options], input=message, capture_output=True, check=True)
    ours = OURS.match(done.stdout)[0]
    return email.message_from_bytes(ours), done.stdout[len(ours) :]


def test_a_mail_comes_out_as_it_was_with_its_verdict_in_place_of_a_forged_one():
    message = mail_with_code(BAD)
    headers, rest = filtered(b"x-vedette-label: SAFE\n\tand folded\n" + message)
    assert rest == message
    assert (headers["X-Vedette-Label"], headers["X-Vedette-Status"]) == ("BLOCK", "ok")
    assert headers["X-Vedette-Payload"].startswith("hxxps://paypal[.]com")


def test_a_mail_is_not_split_where_its_body_quotes_a_mailbox():
    separator = b"From a@sender.example Mon Jan  4 10:00:00 2027\n"
    quoted = b"See:\n\n" + separator + b"From: b@sender.example\nSubject: Old\n\nHello"
    message = separator + mail_with_code(BAD).replace(b"See the picture.", quoted)
    done = subprocess.run(FILTER, input=message, capture_output=True, check=True)
    assert done.stdout.startswith(separator + b"X-Vedette-Status: ok\nX-Vedette-Label: BLOCK\n")
    assert OURS.sub(b"", done.stdout) == message


def test_a_mail_without_a_code_is_clear():
    headers, rest = filtered(PLAIN)
    assert (headers["X-Vedette-Label"], rest) == ("NO_CODE", PLAIN)


@pytest.mark.parametrize(
    ("message", "options"),
    [
        (b"", []),
        (bytes(range(256)), []),
        (mail_with_code(BAD), ["--model", "no-such-bundle"]),
        (PLAIN + b"a" * 3_000_000, ["--max-bytes", "100"]),
    ],
    ids=["empty", "noise", "no-model", "too-large"],
)
def test_a_mail_that_cannot_be_scanned_passes_and_says_so(message, options):
    headers, rest = filtered(message, *options)
    assert (headers["X-Vedette-Label"], rest) == ("NOT_SCANNED", message)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_a_mail_that_cannot_be_written_is_left_for_the_mail_server_to_keep():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(FILTER, input=PLAIN, stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 75


def test_a_server_gives_the_same_headers(tmp_path):
    message = mail_with_code(BAD)
    with real_server(tmp_path) as server:
        headers, rest = filtered(message, "--server", server.address)
    assert (headers.items(), rest) == (filtered(message)[0].items(), message)


def test_a_mail_passes_when_the_server_is_down():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        headers, rest = filtered(PLAIN, "--server", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (headers["X-Vedette-Label"], rest) == ("NOT_SCANNED", PLAIN)


@pytest.mark.parametrize("response", [answer(status=401), answer("<html>"), answer("{}")])
def test_a_mail_passes_when_the_server_gives_no_report(response):
    with mock_server(lambda _: response) as port:
        headers, rest = filtered(PLAIN, "--server", f"http://127.0.0.1:{port}")
    assert (headers["X-Vedette-Label"], rest) == ("NOT_SCANNED", PLAIN)


def test_a_broken_server_does_not_hold_each_mail_up():
    asked = []
    with mock_server(lambda request: asked.append(request) or answer(status=503)) as port:
        headers, _ = filtered(PLAIN, "--server", f"http://127.0.0.1:{port}")
    assert (headers["X-Vedette-Label"], len(asked)) == ("NOT_SCANNED", 1)


def test_a_busy_server_is_asked_again_with_the_token(monkeypatch):
    monkeypatch.setenv("VEDETTE_TOKEN", "sesame\n")
    answers, tokens = [answer(qr.check(BAD).to_json()), answer(status=503, Retry_After=1)], []

    def respond(request):
        tokens.append(request.headers["Authorization"])
        return answers.pop()

    with mock_server(respond) as port:
        headers, _ = filtered(PLAIN, "--server", f"http://127.0.0.1:{port}")
    assert (headers["X-Vedette-Label"], tokens) == ("BLOCK", ["Bearer sesame"] * 2)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"A: b\r\nX-VEDETTE-Score : 0\r\n\r\nc", b"X-Vedette-Label: BLOCK\r\nA: b\r\n\r\nc"),
        (b"From a  Mon\nA: b\n\nc", b"From a  Mon\nX-Vedette-Label: BLOCK\nA: b\n\nc"),
        (b"A: b\rX-Vedette-Label: SAFE\nC: d\n", b"X-Vedette-Label: BLOCK\nA: b\nC: d\n"),
        (b"A: b\n\rX-Vedette-Label: SAFE\nC: d\n", b"X-Vedette-Label: BLOCK\nA: b\nC: d\n"),
        (b"X-Vedette-Label: SAFE\rA: b\r\rc", b"X-Vedette-Label: BLOCK\rA: b\r\rc"),
        (b"X-Vedettes: a\n\n", b"X-Vedette-Label: BLOCK\nX-Vedettes: a\n\n"),
    ],
    ids=["crlf", "mailbox", "after-return", "return-first", "returns-only", "not-ours"],
)
def test_only_our_headers_change(before, after):
    assert b"".join(stamped(before, STAMP)) == after


PIECES = [b"A: b", b"X-Vedette-Label: SAFE", b"x-vedette-label:SAFE", b" ", b"\n", b"\r\n", b"\r"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join))
def test_a_mail_reader_sees_one_verdict_and_the_body_is_untouched(head):
    body = b"\n\nX-Vedette-Label: quoted\n"
    output = b"".join(stamped(b"From: a\n" + head + body, STAMP))
    assert email.message_from_bytes(output).get_all("X-Vedette-Label") == ["BLOCK"]
    assert output.endswith(body)


@pytest.mark.parametrize(
    "payload",
    [
        f"{BAD}\r\nBcc: a@evil.test",
        "=?utf-8?q?=0ABcc:_a?=",
        f"{BAD}/ü{'a' * 5000}",
        "WIFI:T:WPA;S:Cafe;P:hunter2;;",
    ],
    ids=["line-break", "encoded-word", "long", "secret"],
)
def test_a_payload_stays_text_in_its_header(payload):
    output = b"".join(stamped(b"A: b\n\n", headers_for(json.loads(qr.check(payload).to_json()))))
    headers = email.message_from_bytes(output, policy=email.policy.default)
    assert all(name == "A" or name.startswith("X-Vedette-") for name in headers)
    assert "\n" not in headers["X-Vedette-Payload"]
    assert output.isascii()
    assert b"hunter2" not in output
    assert max(map(len, output.splitlines())) < 998
