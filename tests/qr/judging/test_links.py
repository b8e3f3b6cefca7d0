from base64 import b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette import qr

FLAGGED = ("WARNING", "BLOCK")
BAD = "https://paypal.com.verify-account.test/signin"
DECOY = b64encode(b"https://wikipedia.org").decode()


def code_of(payload):
    return qr.check(payload).details.codes[0]


def reasons_of(payload):
    return {reason.code for reason in qr.check(payload).reasons}


@pytest.mark.parametrize(
    ("url", "host"),
    [
        pytest.param("https://bank.example@evil.test/", "evil.test", id="userinfo"),
        pytest.param(r"https://evil.test\@bank.example/", "evil.test", id="backslash"),
        pytest.param("http://0xC0000207/", "192.0.2.7", id="hex-address"),
        pytest.param("http://3221225991/", "192.0.2.7", id="decimal-address"),
        pytest.param("http://[2001:DB8::1]:8080/", "[2001:db8::1]", id="ipv6"),
        pytest.param("HTTPS://SHOP.EXAMPLE/MENU", "shop.example", id="upper-case"),
        pytest.param("www.shop.example/menu", "www.shop.example", id="no-scheme"),
        pytest.param("shop.example:8443/menu", "shop.example", id="no-scheme-port"),
        pytest.param("https:shop.example", "shop.example", id="no-slashes"),
        pytest.param("https://bänk.example/", "xn--bnk-qla.example", id="international"),
        pytest.param("https://ｓhop。example/", "shop.example", id="full-width"),
        pytest.param("  https://bank.example\n.evil.test/", "bank.example.evil.test", id="newline"),
        pytest.param("\u200fhttps://shop.example/", "shop.example", id="direction-mark"),
        pytest.param("hxxps://shop[.]example/", "shop.example", id="defanged"),
    ],
)
def test_host_is_the_one_a_browser_would_open(url, host):
    assert code_of(url).host == host


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://a.b.shop.co.uk/", "shop.co.uk"),
        ("https://www.gov.uk/", "gov.uk"),
        ("https://docs.alice.github.io/", "alice.github.io"),
        ("https://alice.weebly.com/", "alice.weebly.com"),
        ("https://www.weebly.com/", "weebly.com"),
    ],
)
def test_domain_is_what_one_owner_controls(url, domain):
    assert code_of(url).domain == domain


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://login.bank.example@collect.test/", "qr.text_before_at"),
        (r"https://evil.test\@bank.example/", "qr.disguised_host"),
        ("https://%73hop.example/", "qr.disguised_host"),
        ("http://0300.0.2.7/", "qr.disguised_number"),
        ("http://192.0.2.7/", "qr.numeric_host"),
        ("https://shop.example/\u202efdp.html", "qr.direction_marks"),
        ("https://sh\u200bop.example/", "qr.invisible_characters"),
        ("https://xn--bnk-6cd.example/", "qr.mixed_alphabets"),
        ("https://pаypal.example/", "qr.look_alike"),
        ("https://аррӏе.example/", "qr.look_alike"),
        ("https://nétflix.example/", "qr.look_alike"),
        ("https://paypa1.example/", "qr.look_alike"),
        ("https://rnicrosoft.example/", "qr.look_alike"),
        ("https://micorsoft.example/", "qr.look_alike"),
        ("https://paypal.com.collect.test/", "qr.address_inside_address"),
        ("https://login.bank.example.collect.invalid/", "qr.address_inside_address"),
        ("https://netflix-billing.test/", "qr.brand_in_host"),
        ("https://bit.ly/paypal-verify", "qr.brand_in_path"),
        ("https://collect.test/?e=alex%40company.example", "qr.email_in_link"),
        ("https://collect.test/?utm_id=alex@company.example", "qr.email_in_link"),
        ("https://collect.test/#YWxleEBjb21wYW55LmV4YW1wbGU=", "qr.email_in_link"),
        ("https://collect.test/" + b"alex@company.example".hex(), "qr.email_in_link"),
        ("https://shop.example/Parking.APK", "qr.download"),
        (f"https://shop.example/{DECOY}/a.apk", "qr.download"),
        ("https://shop.example/?u=https://wikipedia.org/#alex@company.example", "qr.email_in_link"),
        ("https://shop.example/My App.apk", "qr.download"),
        ("https://bank.example   @evil.test/", "qr.text_before_at"),
        ("0xC0000207/login", "qr.disguised_number"),
        ("javascript:alert(1)", "qr.script"),
        (" Java\tScript:alert(1)", "qr.script"),
        ("data:text/html;base64,PGgxPkhpPC9oMT4=", "qr.inline_data"),
        ("file://share.test/invoice", "qr.system_link"),
    ],
)
def test_a_trick_is_flagged_and_named(url, reason):
    assert qr.check(url).label in FLAGGED
    assert reason in reasons_of(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://www.wikipedia.org/",
        "HTTPS://WWW.MOZILLA.ORG/",
        "https://www.paypal.com/signin",
        "https://accounts.google.com/signin",
        "https://login.microsoftonline.com/",
        "https://www.amazon.co.jp/",
        "https://en.wikipedia.org/wiki/PayPal",
        "https://www.google.com/search?q=paypal.com",
        "https://youtu.be/dQw4w9WgXcQ",
        "https://münchen.de/",
        "https://example.com\ninfo@example.com",
        "https://example.com - follow @example",
        "https://example.com/\nJo Smith\njo@example.com",
        "访问https://example.com。谢谢",
    ],
)
def test_well_known_honest_links_are_safe(url):
    assert qr.check(url).label == "SAFE"


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://revolution-cycles.example/login", "qr.brand_in_host"),
        ("https://pineapple.example/login", "qr.brand_in_host"),
        ("https://finance-login.example/", "qr.look_alike"),
        ("https://社会abc.example/", "qr.mixed_alphabets"),
        ("https://social.example/@alex@other.example", "qr.email_in_link"),
        ("https://shop.example/logo@2x.png", "qr.email_in_link"),
        ("https://town.example/cgi-bin/bills.exe?id=1", "qr.download"),
    ],
)
def test_honest_things_that_resemble_a_trick_are_not_called_one(url, reason):
    assert reason not in reasons_of(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://bit.ly/3xYzAbC",
        "cutt.ly/kq7Zx1",
        "HTTPS://QRCO.DE/BFX1A2",
        "https://tinyurl.com./abc",
        "https://forms.gle/abc123XYZ",
        "https://docs.google.com/forms/d/e/1FAIpQLSd/viewform",
        "https://forms.office.com/r/Ab3dE",
        "https://nyti.ms/3abCDe1",
        "https://www.google.com/url?q=opaque&x=https://www.wikipedia.org/",
        "https://protect-eu.mimecast.com/s/AbCdEf?domain=wikipedia.org",
        "https://s3.us-east-2.amazonaws.com/bucket/index.html",
        "https://bit.ly/abc?url=https://www.wikipedia.org/",
        "https://www.google.com/url?q=https://bit.ly/3xYzAbC",
    ],
)
def test_a_hidden_destination_is_unverified(url):
    report = qr.check(url)
    assert (report.label, report.level) == ("UNVERIFIED", "inconclusive")
    assert report.score < 0.5
    assert "Destination hidden" in report.reasons[0].message


@pytest.mark.parametrize("url", ["http://192.168.1.1/", "http://printer.local/", "https://"])
def test_a_link_to_nowhere_public_is_unverified(url):
    assert qr.check(url).label == "UNVERIFIED"


def test_a_tenant_does_not_inherit_its_providers_popularity():
    reasons = reasons_of("https://rosas-bakery-kent.wixsite.com/menu")
    assert "qr.free_hosting" in reasons
    assert "qr.well_known" not in reasons


WRAPPERS = {
    "safe-links": lambda url: (
        f"https://eur01.safelinks.protection.outlook.com/?url={quote(url, safe='')}"
        "&data=05%7Calex%40company.example&reserved=0"
    ),
    "proofpoint-1": lambda url: f"https://urldefense.proofpoint.com/v1/url?u={url}&k=1",
    "proofpoint-2": lambda url: (
        "https://urldefense.proofpoint.com/v2/url?u="
        + url.replace("-", "-2D").replace(":", "-3A").replace("/", "_")
        + "&d=DwM"
    ),
    "proofpoint-3": lambda url: f"https://urldefense.com/v3/__{url}__;!!Ab1$",
    "google": lambda url: f"https://www.google.de/url?sa=t&q={quote(url, safe='')}",
    "amp": lambda url: f"https://www.google.com/amp/s/{url.removeprefix('https://')}",
    "amp-cache": lambda url: f"https://a.cdn.ampproject.org/c/s/{url.removeprefix('https://')}",
    "twice": lambda url: WRAPPERS["safe-links"](WRAPPERS["google"](url)),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("target", [BAD, "https://www.wikipedia.org/wiki/QR_code"])
def test_a_known_redirector_takes_its_targets_verdict(wrapper, target):
    wrapped, plain = code_of(WRAPPERS[wrapper](target)), code_of(target)
    assert (wrapped.label, wrapped.domain) == (plain.label, plain.domain)
    assert wrapped.score == pytest.approx(plain.score, abs=1e-4)


@pytest.mark.parametrize(
    "url",
    [
        f"https://www.wikipedia.org/out?anything={quote(quote(BAD, safe=''))}",
        "https://www.wikipedia.org/out?url=paypal.com.verify-account.test",
        "https://www.wikipedia.org/out#aHR0cHM6Ly9wYXlwYWwuY29tLnZlcmlmeS1hY2NvdW50LnRlc3Qv",
        f"https://web.archive.org/web/2020/{BAD}",
        f"https://www.wikipedia.org/?a=https://www.mozilla.org/&b={BAD}",
        f"https://www.google.com/url?q={BAD}/{DECOY}",
        f"https://www.google.com/url?q=+{BAD}&x=wikipedia.org",
        "https://www.google.com/url?q=/amp/s/paypal.com.verify-account.test&x=https://example.com",
        f"https://www.wikipedia.org/r/{DECOY}?url={BAD}",
        f"https://www.wikipedia.org/v2/url?u=https-3A__mozilla.org&url={BAD}",
        f"https://www.wikipedia.org/r?a=1;url={BAD}",
        f"https://www.wikipedia.org/r?url=/go?url={BAD}",
        "https://www.wikipedia.org/r?url=/%5Cpaypal.com.verify-account.test",
        "https://www.bing.com/ck/a?u=a1" + b64encode(BAD.upper().encode()).decode(),
        "https://paypal-com-verify--account-test.translate.goog/?_x_tr_sl=auto",
        "https://urldefense.com/v3/__https://paypal.com.verify*account**Aest/__;LS50!!Ab1$",
    ],
)
def test_a_bad_target_behind_an_honest_site_is_found(url):
    assert (code_of(url).label, code_of(url).domain) == ("BLOCK", "verify-account.test")


def test_endless_wrapping_is_a_warning():
    url = "https://www.wikipedia.org/"
    for _ in range(12):
        url = WRAPPERS["google"](url)
    assert qr.check(url).label == "WARNING"
    assert "qr.too_many_redirects" in reasons_of(url)


names = st.from_regex(r"[a-v][a-z0-9]{2,12}(\.[a-v][a-z]{2,8})?", fullmatch=True)
hosts = st.builds("{}.{}".format, names, st.sampled_from(["com", "co.uk", "top", "cn", "web.app"]))
paths = st.from_regex(r"(/[a-zA-Z0-9_-]{1,10}){0,3}", fullmatch=True)


@given(hosts, paths, st.sampled_from(["", "?id=7"]))
def test_scheme_www_and_trailing_slash_change_nothing(host, path, query):
    spellings = [
        f"{scheme}{www}{host}{path}{slash}{query}"
        for scheme in ("https://", "http://", "")
        for www in ("", "www.")
        for slash in ("", "/")
    ]
    assert len({(report.label, report.score) for report in map(qr.check, spellings)}) == 1


@given(hosts, paths, st.sampled_from(["?url=", "?q=", "#", "?next="]))
def test_an_honest_parameter_cannot_launder_a_host(host, path, parameter):
    plain = code_of(f"https://{host}{path}")
    laundered = code_of(f"https://{host}{path}{parameter}https://www.wikipedia.org/")
    assert laundered.score >= plain.score - 1e-4
    assert laundered.domain == plain.domain


@given(st.lists(st.builds("https://{}{}".format, hosts, paths), min_size=2, max_size=40))
def test_a_score_does_not_depend_on_the_batch(urls):
    together = [report.score for report in qr.check_many(urls)]
    assert together == pytest.approx([qr.check(url).score for url in urls], abs=1e-4)
