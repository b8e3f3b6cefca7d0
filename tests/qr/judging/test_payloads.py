import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette import qr

EPC = "BCD\n002\n1\nSCT\n\nExample Parking\nDE89370400440532013000\nEUR12.50\n\n\nZone 12"
PIX = (
    "00020126420014br.gov.bcb.pix0120parking@bank.example520400005303986540512.505802BR"
    "5915EXAMPLE PARKING6008BRASILIA62070503***6304D391"
)
SWISS = "\n".join(
    ["SPC", "0200", "1", "CH4431999123000889012", "S", "Example AG", *[""] * 12, "19.90", "CHF"]
)
WALLET = "0x" + "ab" * 20
BAD = "https://paypal.com.verify-account.test/"


def code_of(payload):
    return qr.check(payload).details.codes[0]


@pytest.mark.parametrize(
    ("payload", "kind", "label", "words"),
    [
        (r"WIFI:T:WPA;S:Guest\;1;P:x;;", "wifi", "SAFE", ["Guest;1"]),
        ("wifi:S:Free;T:nopass;;", "wifi", "UNVERIFIED", ["Free", "no password"]),
        ("MECARD:N:Doe,Jane;TEL:555;;", "contact", "SAFE", ["Jane Doe", "555"]),
        ("BEGIN:VCARD\r\nFN:Jane\r\n  Doe\r\nEND:VCARD", "contact", "SAFE", ["Jane Doe"]),
        ("BEGIN:VEVENT\nSUMMARY:Fair\nDTSTART:20270301", "event", "SAFE", ["Fair", "2027-03-01"]),
        ("geo:52.5,13.4", "place", "SAFE", ["52.5,13.4"]),
        ("tel:+15555550100", "phone", "UNVERIFIED", ["+15555550100"]),
        ("tel:*21*5550100%23", "phone", "WARNING", ["*21*5550100#"]),
        ("SMSTO:80080:JOIN: now", "sms", "UNVERIFIED", ["80080", "JOIN: now"]),
        ("sms:+1555?body=Hi%20there", "sms", "UNVERIFIED", ["+1555", "Hi there"]),
        ("mailto:a@x.example?subject=Hi&bcc=b@y.example", "mail", "UNVERIFIED", ["b@y.example"]),
        ("MATMSG:TO:a@x.example;SUB:Hi;;", "mail", "UNVERIFIED", ["a@x.example", "Hi"]),
        (EPC, "payment", "UNVERIFIED", ["12.50 EUR", "Example Parking", "DE8937040044"]),
        (EPC.replace("\n", "\r\n"), "payment", "UNVERIFIED", ["12.50 EUR"]),
        (EPC.replace("DE89", "DE88"), "payment", "WARNING", ["DE88"]),
        (SWISS, "payment", "UNVERIFIED", ["19.90 CHF", "Example AG"]),
        (PIX, "payment", "UNVERIFIED", ["12.50 BRL", "EXAMPLE PARKING", "parking@bank.example"]),
        (PIX.replace("12.50", "92.50"), "payment", "WARNING", ["92.50 BRL"]),
        ("upi://pay?pa=p@bank&pn=A%20B&am=120.00", "payment", "UNVERIFIED", ["120.00 INR", "A B"]),
        ("upi://pay?pa=p@bank", "payment", "UNVERIFIED", ["an amount that you enter"]),
        ("upi://mandate?pa=p@bank&am=5", "payment", "WARNING", ["p@bank"]),
        ("bitcoin:bc1qexample?amount=0.5", "payment", "UNVERIFIED", ["0.5 BTC", "bc1qexample"]),
        (f"ethereum:{WALLET}@1?value=2.014e18", "payment", "UNVERIFIED", ["2.014 ETH", WALLET]),
        (f"ethereum:{WALLET}/approve?uint256=9", "payment", "WARNING", ["approve"]),
        ("lightning:lnbc2500u1pexample", "payment", "UNVERIFIED", ["0.0025 BTC"]),
        (WALLET, "payment", "UNVERIFIED", [WALLET]),
        ("otpauth://totp/Acme:alex?secret=AAAA", "otp", "SAFE", ["alex", "Acme"]),
        ("sgnl://linkdevice?uuid=a&pub_key=b", "device_link", "WARNING", ["Signal"]),
        ("tg://login?token=abc", "device_link", "WARNING", ["Telegram"]),
        (f"2@{'A' * 60},{'B' * 43}=,{'C' * 43}=", "device_link", "WARNING", ["WhatsApp"]),
        ("tg://resolve?domain=news", "app", "UNVERIFIED", ["tg"]),
        ("Data: 12, 13", "text", "SAFE", []),
        ("Data: 12/03/2024, ore 20:30", "text", "SAFE", []),
        ("JavaScript: The Good Parts", "text", "SAFE", []),
        ("File:IMG001", "text", "SAFE", []),
        ("Password: hunter2.com", "text", "UNVERIFIED", []),
        ("sip:123@voice.test", "app", "UNVERIFIED", ["sip"]),
        ("ptb.discord.com:443/ra/abc", "device_link", "WARNING", ["Discord"]),
        ("WiFi: ask at the bar", "text", "SAFE", []),
        ("alex@company.example", "text", "SAFE", []),
        ("12.50", "text", "SAFE", []),
        ("report.docx", "text", "SAFE", []),
    ],
)
def test_a_payload_is_told_in_plain_words(payload, kind, label, words):
    code = code_of(payload)
    assert (code.kind, code.label, code.host) == (kind, label, None)
    assert [word for word in words if word not in code.summary] == []


@pytest.mark.parametrize(
    "payload",
    [
        f"Your parcel is waiting ({BAD}).",
        "Pay at paypal.com.verify-account.test today",
        f"https://www.wikipedia.org/ or {BAD}",
        f"Password: {BAD}",
        "Reset your password: paypal.com.verify-account.test/login",
        "请访问paypal.com.verify-account.test登录",
        "Visit bank.example@verify-account.test/login",
        f"WIFI:T:WPA;S:x;P:y;; {BAD}",
        f"upi://pay?pa=a@b&url={BAD}",
        "BEGIN:VCARD\nNOTE:quoted-printable\nURL:https://wikipedia.org=2F@verify-account.test",
        "BEGIN:VCARD\nURL;ENCODING=QUOTED-PRINTABLE:https://paypal.com=2Everify-=\naccount.test",
        f"SMSTO:555:{BAD}",
        "mailto:a@x.example?body=https%3A%2F%2Fpaypal.com.verify-account.test",
        r"MECARD:N:A;URL:https\://paypal.com.verify-account.test;;",
        "BEGIN:VCARD\nURL:https://paypal.com.verify-\n account.test/\nEND:VCARD",
        f"BEGIN:VEVENT\nDESCRIPTION:Join\\n{BAD}\nEND:VEVENT",
        EPC.replace("Zone 12", BAD),
        "intent://paypal.com.verify-account.test/#Intent;scheme=https;end",
    ],
)
def test_a_link_inside_any_text_is_judged(payload):
    assert (code_of(payload).label, code_of(payload).domain) == ("BLOCK", "verify-account.test")


@pytest.mark.parametrize(
    "payload",
    ["Join us: sgnl://linkdevice?uuid=a", "https://www.wikipedia.org/?to=tg://login?token=a"],
)
def test_a_device_link_inside_something_else_is_a_warning(payload):
    assert "qr.device_link" in {reason.code for reason in code_of(payload).reasons}
    assert code_of(payload).label == "WARNING"


@pytest.mark.parametrize(
    "payload",
    [
        "WIFI:T:WPA;S:Cafe;P:hunter2;;",
        "WIFI:P:hunter2.com;S:Cafe;;",
        r"WIFI:S:Cafe;P:a\;hunter2\;b;;",
        "WIFI:S:Cafe;P:a;hunter2;T:WPA;;",
        "WIFI:S:Cafe;P:two words hunter2",
        "otpauth://totp/Acme:alex?issuer=Acme&secret=hunter2",
        "otpauth://totp/alex&secret=hunter2",
        "otpauth-migration://offline?data=hunter2",
        "sgnl://linkdevice?uuid=a&pub_key=hunter2",
        "tg://login?token=hunter2",
        "WIFI:S:Cafe;T:WPA;\r\n  P:hunter2;;",
        "https://shop.example/?accessToken=hunter2",
        "[Interface]\nPrivateKey = hunter2",
        "WifiPassword:      hunter2",
        "https://alex@x.example:hunter2@shop.example/",
        "ss://hunter2@192.0.2.1:80",
        "myapp://x?password=hunter2.com",
        "https://shop.example/?url=https%3A%2F%2Fdiscord.com%2Fra%2Fhunter2",
        "https://discord.com/ra/hunter2",
        "https://alex:hunter2@shop.example/",
        "ftp://alex:hunter2@shop.example/",
        "https://shop.example/?access_token=hunter2",
        "https://shop.example/?url=https%3A%2F%2Fa.example%2F%3Fpassword%3Dhunter2",
        "Network: Cafe\nPassword: hunter2.com",
        "SMSTO:555:My PIN is hunter2",
        "mailto:a@x.example?subject=Password:%20hunter2",
    ],
)
def test_a_secret_is_only_in_the_payload_field(payload):
    code = qr.check(payload).to_dict()["details"]["codes"][0]
    assert code.pop("payload") == payload
    assert "hunter2" not in json.dumps(code) + qr.mask_secrets(payload)


@pytest.mark.parametrize(
    "text", ["https://shop.example/a:b@c?spin=1", "mailto:alex@x.example", EPC, PIX]
)
def test_masking_leaves_the_rest_alone(text):
    assert qr.mask_secrets(text) == text


STARTS = (
    *("", "https://", "http://a.", "www.", "//", "WIFI:S:", "MECARD:", "BEGIN:VCARD\n", "sms:"),
    *("BEGIN:VEVENT\n", "tel:", "mailto:", "geo:", "BCD\n002\n", "SPC\n0200\n", "upi://", "000201"),
    *("ethereum:", "lightning:lnbc", "otpauth://", "data:", "intent:", "https://a.example/?url="),
    *("https://urldefense.com/v3/__", "https://xn--", "https://a.translate.goog/"),
)
PIECES = st.sampled_from([*":;,./\\?&=#@%*_[]- \n", "__;", "5303", "aHR0c", "value=", "²", ".com"])


@given(st.sampled_from(STARTS), st.lists(PIECES | st.text(max_size=4), max_size=20))
def test_any_payload_gets_a_consistent_report(start, pieces):
    payload = f"{start}{''.join(pieces)}x"
    report = qr.check(payload)
    by_score = "BLOCK" if report.score >= 0.8 else "WARNING" if report.score >= 0.5 else None
    assert report.label == by_score or (not by_score and report.label in ("SAFE", "UNVERIFIED"))
    assert report.reasons
    assert json.loads(report.to_json())["details"]["codes"][0]["payload"] == payload


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (" \n", "input.empty"),
        ("a" * 200_000, "input.too_large"),
        ("b\udce4nk.de", "input.not_text"),
    ],
    ids=["blank", "huge", "not-utf8"],
)
def test_what_no_code_could_hold_is_unreadable(payload, cause):
    report = qr.check(payload)
    assert (report.status, report.score, report.reasons[0].code) == ("unreadable", None, cause)
