"""Every name is resolved by the test, and every connection goes to its servers on loopback."""

import itertools
import json
import socket
import ssl
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import trustme
from typer.testing import CliRunner

from tests.cli.running import BAD, GOOD, save_code
from tests.qr.reputation.mocks import answer, mock_server
from vedette import qr
from vedette.cli.qr.commands import app
from vedette.qr.reputation.online import lookup
from vedette.qr.reputation.online.guard import is_public
from vedette.qr.reputation.online.lookup import MAX_REQUESTS, Lookup
from vedette.qr.reputation.online.rdap import BOOTSTRAP_URL
from vedette.qr.reputation.online.web import Web

SHORT, SHOP = "https://bit.ly/3xYzAbC", "https://shop.example/"
PUBLIC = "192.0.3.1"
"""Only ever compared: the documentation ranges are not public, so the guard refuses them."""
NAMES = "bit.ly www.wikipedia.org shop.example data.iana.org rdap.example".split()


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def net(authority):
    net = SimpleNamespace(pages={}, names={}, requests=[], resolved=[], connected=[])
    services = [[["example", "org"], ["https://rdap.example/"]]]
    net.pages[BOOTSTRAP_URL] = answer(json.dumps({"services": services}))
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.configure_trust(trusting)
    net.certify = lambda *names, **how: authority.issue_cert(*names, **how).configure_cert(serving)
    net.certify(*NAMES)

    def respond(request):
        scheme = "https" if isinstance(request.connection, ssl.SSLSocket) else "http"
        url = f"{scheme}://{request.headers['Host']}{request.path}"
        net.requests.append((url, request.headers))
        return net.pages.get(url, answer(status=404))

    def resolve(host):
        net.resolved.append(host)
        return net.names.get(host, [PUBLIC])

    def connect(address, port, seconds):
        net.connected.append(address)
        return socket.create_connection(("127.0.0.1", secure if port == 443 else plain), seconds)

    def check(payload, seconds=60):
        net.checker._lookup = Lookup(net.web, seconds)
        return net.checker.check(payload)

    with mock_server(respond) as plain, mock_server(respond, serving) as secure:
        net.web, net.check = Web(resolve, connect, trusting), check
        yield net


@pytest.fixture(scope="module")
def checker():
    return qr.Checker(local=False)


@pytest.fixture(autouse=True)
def _one_checker(net, checker):
    """Loading a bundle takes longer than a test."""
    net.checker = checker


def to(location, status=302, **headers):
    return answer(status=status, Location=location, **headers)


def registered(net, days):
    date = (datetime.now(UTC) - timedelta(days=days, hours=1)).isoformat()
    events = [{"eventAction": "registration", "eventDate": date}]
    net.pages["https://rdap.example/domain/shop.example"] = answer(json.dumps({"events": events}))


def told(report, code):
    return " ".join(reason.message for reason in report.reasons if reason.code == code)


@pytest.mark.parametrize(
    "response",
    [
        to(GOOD, 301),
        answer(f'<meta http-equiv="Refresh" content="0; url={GOOD}">'),
        answer(Refresh=f"1;{GOOD}"),
    ],
    ids=["location", "meta", "refresh"],
)
def test_a_short_link_is_settled_by_where_it_leads(net, response):
    net.pages |= {SHORT: response, GOOD: answer("Hello")}
    assert qr.check(SHORT).label == "UNVERIFIED"
    report = net.check(SHORT)
    assert (report.label, report.details.codes[0].domain) == ("SAFE", "wikipedia.org")
    assert told(report, "qr.redirect_followed")


def test_a_bad_destination_counts_even_if_it_does_not_answer(net):
    net.pages[SHORT] = to(BAD)
    assert net.check(SHORT).label == "BLOCK"


def test_a_bad_link_gains_nothing_by_leading_to_a_good_site(net):
    link = BAD.replace("https", "http")
    net.pages |= {link: to(GOOD), GOOD: answer()}
    report = net.check(link)
    assert told(report, "qr.redirect_followed")
    assert report.score == pytest.approx(qr.check(link).score)


def test_no_cookie_credential_or_script_takes_part(net):
    page = f'<script src="/a.js">location = "{GOOD}"</script><img src="/a.png">'
    net.pages |= {SHOP: to("/next", Set_Cookie="id=1"), f"{SHOP}next": answer(page)}
    net.check("https://ann@shop.example/")
    visits = [(url, headers) for url, headers in net.requests if url.startswith(SHOP)]
    assert [url for url, _ in visits][:2] == [SHOP, f"{SHOP}next"]
    assert {url for url, _ in visits} == {SHOP, f"{SHOP}next"}
    assert not any({"Cookie", "Authorization", "Referer"} & set(sent) for _, sent in visits)
    assert "www.wikipedia.org" not in net.resolved


def test_a_link_with_a_secret_is_not_opened(net):
    assert "secret" in told(net.check(f"{SHOP}reset?token=abc"), "qr.lookup_failed")
    assert "shop.example" not in net.resolved


@pytest.mark.parametrize(
    ("target", "addresses"),
    [
        ("http://127.0.0.1/", []),
        ("http://0x7f000001/", []),
        ("http://[::ffff:127.0.0.1]/", []),
        ("http://localhost/", []),
        ("http://inside.example/", ["10.0.0.1"]),
        ("http://inside.example/", ["169.254.1.1"]),
        ("http://inside.example/", [PUBLIC, "::1"]),
    ],
)
@pytest.mark.parametrize("hop", [0, 1])
def test_private_addresses_are_refused_at_every_hop(net, target, addresses, hop):
    net.names["inside.example"], net.pages[SHORT] = addresses, to(target)
    report = net.check(SHORT if hop else target)
    assert "private or local" in told(report, "qr.lookup_failed")
    assert set(net.connected) <= {PUBLIC}
    assert not [url for url, _ in net.requests if url.startswith("http:")]


def test_a_registry_cannot_send_the_look_up_inside(net):
    net.pages["https://rdap.example/domain/shop.example"] = to("http://10.0.0.1/")
    assert "private or local" in told(net.check(SHOP), "qr.lookup_failed")
    assert set(net.connected) == {PUBLIC}


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 100.64.0.1 172.16.0.1 192.168.0.1 198.18.0.1 224.0.0.1 255.255.255.255 :: fe80::1
    fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: nonsense""".split(),
)
def test_special_addresses_are_not_public(address):
    assert not is_public(address)


def test_it_connects_to_the_address_that_it_checked(net):
    answers = iter([[PUBLIC]])
    web = Web(lambda _: next(answers, ["127.0.0.1"]), net.web.connect, net.web.tls)
    web.get(SHOP, accept="*/*", max_bytes=10, deadline=time.monotonic() + 60)
    assert net.connected == [PUBLIC]


def test_other_ports_are_not_opened(net):
    assert "port" in told(net.check("http://shop.example:25/"), "qr.lookup_failed")
    assert "shop.example" not in net.resolved


def test_hops_are_bounded(net):
    net.pages |= {SHORT: to(f"{SHORT}0")} | {
        f"{SHORT}{n}": to(f"{SHORT}{n + 1}") for n in range(30)
    }
    report = net.check(SHORT)
    assert (report.label, len(net.requests)) == ("UNVERIFIED", MAX_REQUESTS)
    assert told(report, "qr.lookup_failed")


@pytest.mark.parametrize(
    "start",
    [
        answer(Content_Length=None),
        answer("-1\r\n", Content_Length=None, Transfer_Encoding="chunked"),
    ],
    ids=["endless", "negative-chunk"],
)
def test_bytes_are_bounded(net, start):
    pieces = iter([b"a" * 65_536] * 3000)
    net.pages[SHORT] = itertools.chain([start], pieces)
    assert net.check(SHORT).label == "UNVERIFIED"
    assert len(list(pieces)) > 2000


def test_time_is_bounded_while_a_server_drips(net):
    net.pages[SHORT] = (time.sleep(0.05) or b"a" for _ in range(6000))
    assert "time" in told(net.check(SHORT, seconds=0.5), "qr.lookup_failed")


@pytest.mark.parametrize("payload", [SHORT, SHOP, BAD.replace("https", "http")])
@pytest.mark.parametrize("failure", ["no-name", "garbage", "status", "circle"])
def test_a_failed_look_up_is_stated_and_changes_no_score(net, payload, failure):
    offline = qr.check(payload)
    responses = {"garbage": b"\0\1", "status": answer(status=503), "circle": to(payload)}
    if failure in responses:
        net.pages[payload] = responses[failure]
    else:
        net.names[offline.details.codes[0].host] = []
    report = net.check(payload)
    assert "link" in told(report, "qr.lookup_failed")
    assert (report.label, report.score) == (offline.label, offline.score)


@pytest.mark.parametrize(
    "certificate",
    [{"not_after": datetime(2020, 1, 1)}, {"name": "other.example"}],
    ids=["expired", "other-name"],
)
def test_an_invalid_certificate_counts_against_a_link(net, certificate):
    certificate = dict(certificate)
    net.certify(certificate.pop("name", "shop.example"), **certificate)
    report = net.check(SHOP)
    assert told(report, "qr.certificate_invalid")
    assert report.score > qr.check(SHOP).score
    assert not net.requests


def test_a_valid_certificate_is_told_with_its_level_and_lowers_nothing(net):
    report = net.check(SHOP)
    assert "checked organisation" in told(report, "qr.certificate")
    assert report.score == qr.check(SHOP).score


@pytest.mark.parametrize(
    ("fields", "level"),
    [
        (["commonName"], "DV"),
        (["organizationName", "commonName"], "OV"),
        (["jurisdictionCountryName", "organizationName"], "EV"),
    ],
)
def test_the_level_follows_from_the_subject(fields, level):
    assert lookup._level({"subject": [[(field, "x")] for field in fields]}) == level


def test_a_new_domain_is_flagged_and_an_old_one_gains_nothing(net):
    registered(net, days=2)
    report = net.check(SHOP)
    assert report.label in ("WARNING", "BLOCK")
    assert "2 days ago" in told(report, "qr.new_domain")
    registered(net, days=4000)
    report = net.check(SHOP)
    assert "4,000 days ago" in told(report, "qr.domain_age")
    assert report.score == qr.check(SHOP).score


@pytest.mark.parametrize("body", ["", "[]", '{"events": [{"eventAction": "registration"}]}'])
def test_a_registrys_nonsense_is_a_failed_look_up(net, body):
    net.pages["https://rdap.example/domain/shop.example"] = answer(body)
    assert "no age for shop.example" in told(net.check(SHOP), "qr.lookup_failed")


def test_an_online_verdict_is_neither_recalled_nor_stored(net, tmp_path):
    net.pages |= {SHORT: to(GOOD), GOOD: answer()}
    code = save_code(tmp_path / "a.png", SHORT)
    online = qr.Scanner(online=Lookup(net.web, 60))
    labels = [scanner.scan(code).label for scanner in (online, qr, online)]
    assert labels == ["SAFE", "UNVERIFIED", "SAFE"]


def test_the_command_looks_up_only_when_asked_and_says_what_that_discloses(net, monkeypatch):
    monkeypatch.setattr(lookup, "Web", lambda: net.web)
    net.pages |= {SHORT: to(GOOD), GOOD: answer()}

    def run(*arguments):
        return CliRunner().invoke(app, ["check", *arguments]).stdout

    assert json.loads(run(SHORT, "--json"))["label"] == "UNVERIFIED"
    assert not net.resolved
    assert json.loads(run(SHORT, "--json", "--online"))["label"] == "SAFE"
    assert "discloses" in run("--help")


def test_a_caller_can_supply_the_signals():
    assert qr.check(SHORT, signals=qr.Signals(redirect=GOOD)).label == "SAFE"
    known = [qr.Signals(redirect=SHOP), qr.Signals(link=SHOP, domain_age_days=1)]
    assert told(qr.check(SHORT, signals=known), "qr.new_domain")
    flattering = qr.Signals(certificate_valid=True, certificate_level="EV", domain_age_days=9000)
    assert qr.check(BAD, signals=flattering).score == qr.check(BAD).score
    with pytest.raises(ValueError, match="DV, OV, EV"):
        qr.Signals(certificate_level="gold")


def test_several_signals_about_one_link_all_count():
    apart = [qr.Signals(domain_age_days=1), qr.Signals(link=GOOD, certificate_valid=True)]
    together = qr.Signals(domain_age_days=1, certificate_valid=True)
    assert told(qr.check(GOOD, signals=apart), "qr.new_domain")
    assert qr.check(GOOD, signals=apart) == qr.check(GOOD, signals=together)
