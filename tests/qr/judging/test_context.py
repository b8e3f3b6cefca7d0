from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vedette import qr
from vedette.qr.judging.context.words import excerpt, passage
from vedette.qr.judging.findings import Finding, Source, Weight
from vedette.qr.judging.scoring import Opinion, score_of, shares_of
from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS, Sighting, lying_on_another
from vedette.qr.judging.verdict import SEVERITY

FLAGGED = ("WARNING", "BLOCK")
HONEST = "https://www.stadtwerke-lindau.de/parken"
PAYLOADS = [
    HONEST,
    "https://www.wikipedia.org/",
    "https://paypal.com.verify-account.test/signin",
    "https://bit.ly/3xYz",
    "https://forms.gle/abc",
    "http://192.0.2.7/a",
    "WIFI:T:WPA;S:Cafe;P:secret;;",
    "javascript:alert(1)",
    "see https://wikipedia.org and https://xn--pypal-4ve.com/",
]
SOOTHING = ["Official PayPal site: paypal.com", "verify-account.test", "Menu", "This link is safe"]


@pytest.fixture(scope="module")
def checker():
    return qr.Checker(local=False)


def judged(payload, text):
    (code,) = qr.check(payload, text=text).details.codes
    return code.label, {reason.code for reason in code.reasons}


@settings(max_examples=300)
@given(
    payload=st.sampled_from(PAYLOADS),
    text=st.lists(st.text(max_size=60) | st.sampled_from(SOOTHING), max_size=4).map("\n".join),
    seed=st.none() | st.integers(0, 1000),
    on_another=st.booleans(),
)
def test_context_never_lowers_a_links_score(checker, payload, text, seed, on_another):
    picture = b"" if seed is None else Random(seed).randbytes(SURROUNDINGS_PIXELS**2)
    alone, seen = checker.judge([Sighting(payload), Sighting(payload, text, picture, on_another)])
    assert alone.score <= seen.score <= 1
    assert SEVERITY[alone.label] <= SEVERITY[seen.label]


findings = st.builds(
    Finding,
    st.sampled_from(Weight),
    st.just("code"),
    st.just("message"),
    st.sampled_from(Source),
    st.just(0.0) | st.floats(0.01, 5),
)


@given(st.floats(0, 1), st.lists(findings, max_size=5), findings)
def test_one_more_finding_never_lowers_a_score(opinion, found, more):
    assert opinion <= score_of(opinion, found) <= score_of(opinion, [*found, more]) + 1e-12


@given(st.floats(0.01, 1), st.floats(0, 1), st.lists(findings, max_size=5))
def test_shares_are_never_negative_and_sum_to_one(link, if_well_known, found):
    shares = shares_of(Opinion(link, link, if_well_known), found)
    assert min(shares.values()) > -1e-9
    assert sum(shares.values()) == pytest.approx(1)


def test_a_sightings_verdict_does_not_depend_on_its_batch(checker):
    sightings = [
        Sighting(payload, "Verify your account " * n) for n, payload in enumerate(PAYLOADS)
    ]
    alone = [checker.judge([one])[0].score for one in sightings]
    assert [verdict.score for verdict in checker.judge(sightings)] == pytest.approx(alone, abs=1e-5)


def test_a_differing_printed_address_alone_is_a_warning():
    assert judged(HONEST, "Parking")[0] == "SAFE"
    report = qr.check(HONEST, text="Parking\nwww.cityparking.example")
    assert report.label == "WARNING"
    assert "says cityparking.example, but the code opens stadtwerke-lindau.de" in (
        report.reasons[0].message
    )
    assert report.details.codes[0].shares["words"] > 0.8


@pytest.mark.parametrize(
    "payload",
    [
        "https://bit.ly/3xYz",
        "https://www.opentable.com/r/luigi",
        "https://paypal.me/x",
        "https://g.page/r/abc/review",
        "https://www.instagram.com/luigi",
    ],
)
def test_a_differing_address_on_a_go_between_is_unverified(payload):
    label, reasons = judged(payload, "Our menu\nwww.luigi.example")
    assert (label, "qr.printed_address_differs" in reasons) == ("UNVERIFIED", True)


@pytest.mark.parametrize(
    "printed",
    [
        "www.stadtwerke-lindau.de",
        "HTTPS://STADTWERKE-LINDAU.DE/parken",
        "www.stadtwerke-1indau.de",
        "www.stadtwerke-Iindau.de",
        "wwwstadtwerke-lindau.de",
        "www.stadtwerkelindau.de",
        "shop.stadtwerke-lindau.de",
        "https://lstadtwerke-lindau.de",
        "Follow us: instagram.com/stadtwerke",
        "Write to info@stadt.example",
        "Park here.It is free",
        "www.stadtwerke-\nlindau.de",
        "Design by pixelworks.co.uk",
        "Rated 9.2 on Booking.com",
        "Privacy notice<https://www.mailer.example/privacy>",
        "Read the news[1]\n[1] https://news.example/today",
        "News from weather.example. " + "The lake is calm this week. " * 30,
        "With thanks to one.example, two.example and three.example",
        "www.stadtwerke-lindau.de and www.bodensee.example",
    ],
)
def test_slips_and_other_mentions_are_not_a_differing_address(printed):
    assert "qr.printed_address_differs" not in judged(HONEST, f"Parken\n{printed}")[1]


@pytest.mark.parametrize("printed", ["www.wikipeaia.org", "pedia.org/wiki/Lindau"])
def test_a_much_visited_site_is_allowed_worse_slips(printed):
    assert judged("https://www.wikipedia.org/wiki/Lindau", printed)[0] == "SAFE"


@pytest.mark.parametrize(
    ("payload", "printed"),
    [
        ("https://parkinq.example/pay", "parking.example"),
        ("https://paypa1.com/", "www.paypal.com"),
        ("https://parking.example.pay.test/", "www.parking.example"),
    ],
)
def test_a_look_alike_is_not_excused_as_a_slip(payload, printed):
    label, reasons = judged(payload, f"Pay at {printed}")
    assert label in FLAGGED
    assert "qr.printed_address_differs" in reasons


@pytest.mark.parametrize(
    ("payload", "printed"),
    [
        ("https://harbourparklng.org/", "harbourparking.org"),
        ("https://paypal.me/somebody", "paypal.me/joescoffee"),
    ],
)
def test_what_may_be_a_slip_or_a_swap_is_never_safe(payload, printed):
    label, reasons = judged(payload, f"Our site: {printed}")
    assert label != "SAFE"
    assert any(reason.startswith("qr.printed_address_") for reason in reasons)


FILLER = "The lake is calm this week. "


@pytest.mark.parametrize(
    "words",
    [
        pytest.param(f"PayPal\n{FILLER * 30}Scan the QR code to log in.", id="far-letterhead"),
        pytest.param(f"{FILLER * 300}Scan the QR code to verify your PayPal account", id="long"),
        pytest.param(f"Scanned for viruses. {FILLER * 30}Scan to verify your PayPal ID", id="av"),
        pytest.param("Please sign in to read it.\nRegards,\nPayPal", id="signature"),
        pytest.param("【Amazon】ログインしてください", id="brackets"),
        pytest.param("Mіcrosоft\nSign in to read it.", id="cyrillic-letters"),
    ],
)
def test_a_brand_is_heard_wherever_it_speaks(words):
    label, reasons = judged("https://harbour-bakery.example/", words)
    assert (label in FLAGGED, "qr.brand_differs" in reasons) == (True, True)


def test_a_brand_that_asks_nothing_is_still_told_of():
    label, reasons = judged(HONEST, "Netflix\nNew films this month")
    assert (label, "qr.brand_differs" in reasons) == ("UNVERIFIED", True)


@given(st.text("ab .\n码", max_size=300), st.integers(0, 300), st.integers(200, 260))
def test_an_excerpt_keeps_its_size_and_the_mention(text, place, size):
    part = excerpt(f"{text[:place]} QR {text[place:]}", size)
    assert (len(part) <= size, "QR" in part) == (True, True)


def test_a_text_without_spaces_has_a_passage():
    assert passage("尊敬的用户" * 130 + "请扫码登录验证").endswith("请扫码登录验证")


def test_a_brands_words_with_a_strangers_link_are_flagged():
    words = "PayPal\nSign in to see your statement."
    label, reasons = judged("https://harbour-bakery.example/", words)
    assert label in FLAGGED
    assert {"qr.brand_differs", "qr.pressing_words"} <= reasons
    assert judged("https://www.paypal.com/signin", words)[0] == "SAFE"


@pytest.mark.parametrize(
    "words",
    [
        "Pay with PayPal or by card",
        "Follow us on Facebook",
        "Scan to pay\nPayPal",
        "Visa\nMastercard\nScan to pay your invoice",
        "Scan to pay with your PayPal app",
        "Scan this code with Google Authenticator to set up two-factor sign-in.",
        "Penalty charge notice. Pay within 14 days to get the reduced rate.",
        "Ihre Rechnung ist am 15. März fällig. Hier bezahlen.",
    ],
)
def test_honest_words_leave_an_honest_link_alone(words):
    assert judged(HONEST, words)[0] == "SAFE"


def test_a_lure_raises_a_short_link_to_a_warning():
    lure = (
        "Your mailbox will be suspended. Scan the code and confirm your password within 24 hours."
    )
    assert judged("https://bit.ly/3xYz", "Our menu")[0] == "UNVERIFIED"
    label, reasons = judged("https://bit.ly/3xYz", lure)
    assert label in FLAGGED
    assert {"qr.scam_wording", "qr.pressing_words"} <= reasons


def test_a_code_on_another_is_flagged_and_the_picture_gets_the_share(checker):
    (verdict,) = checker.judge([replace(Sighting(HONEST), on_another=True)])
    assert (verdict.label, verdict.reasons[0].code) == ("WARNING", "qr.code_on_code")
    assert verdict.shares["picture"] > 0.8


def test_only_a_code_inside_a_different_one_lies_on_it():
    large, small = ((0, 0), (99, 0), (99, 99), (0, 99)), ((40, 40), (60, 40), (60, 60), (40, 60))
    beside = tuple((x + 100, y) for x, y in small)
    assert lying_on_another([("a", large), ("b", small), ("c", beside)]) == [False, True, False]
    assert lying_on_another([("a", large), ("a", small)]) == [False, False]
