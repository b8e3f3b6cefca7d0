import errno
import os
import time

import pytest

from vedette import qr
from vedette.qr.reputation.feeds.store import feed_names, import_feed, remove_feed
from vedette.qr.reputation.home import StoreError
from vedette.qr.reputation.home import home as places
from vedette.qr.reputation.vouching import (
    allow_domains,
    disallow_domains,
    drop_brand,
    protect_brand,
)

PAGE = "https://www.wikipedia.org/wiki/Tea"


def reasons(payload):
    return {reason.code for reason in qr.check(payload).reasons}


def test_a_listed_link_is_blocked_with_its_feed_named_until_that_is_removed(feed):
    assert qr.check(PAGE).label == "SAFE"
    feed(PAGE, name="team")
    report = qr.check(PAGE)
    assert (report.label, report.reasons[0].code) == ("BLOCK", "qr.listed")
    assert '"team"' in report.reasons[0].message
    assert qr.Checker(local=False).check(PAGE).label == "SAFE"
    remove_feed("team")
    assert qr.check(PAGE).label == "SAFE"


@pytest.mark.parametrize(
    "payload",
    [
        "http://www.shop.example/a/pay",
        "HTTPS://SHOP.EXAMPLE.:443/a//pay/",
        "shop.example/a/b/../%70ay?utm_source=sign#ann@mail.example",
        "https://shop.example/a/pay?victim=7",
        "https://www.google.com/url?q=https%3A%2F%2Fshop.example%2Fa%2Fpay",
        "Pay at shop.example/a/pay today",
        "MECARD:N:Ann;URL:https://shop.example/a/pay;;",
    ],
)
def test_no_other_spelling_escapes_a_feed(feed, payload):
    feed("https://shop.example/a/pay")
    assert "qr.listed" in reasons(payload)


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("https://sites.google.com/view/bad", "https://sites.google.com/view/good"),
        ("https://sites.google.com/view/bad", "https://sites.google.com/"),
        ("https://drive.google.com/open?id=bad", "https://drive.google.com/open?id=good"),
        ("https://bit.ly/aBc", "https://bit.ly/abc"),
        ("https://bit.ly/", "https://bit.ly/abc"),
        ("bad.github.io", "https://good.github.io/"),
        ("https://host.example/~bad/", "https://host.example/~good/"),
        ("https://app.example/#/bad", "https://app.example/#/good"),
        ("bad.host.example", "https://host.example/"),
        ("bad.example", "https://notbad.example/"),
    ],
)
def test_one_bad_page_leaves_its_neighbours_as_they_were(feed, bad, good):
    before = qr.check(good)
    feed(bad)
    assert "qr.listed" in reasons(bad)
    assert qr.check(good) == before


def test_a_listed_domain_covers_its_hosts_but_only_warns_of_its_tenants(feed):
    feed("shop.example", "github.io", "192.0.2.7")
    assert "qr.listed" in reasons("https://a.b.shop.example/any")
    assert "qr.listed" in reasons("http://0xC0000207/")
    assert {"qr.listed", "qr.near_listed"} & reasons("https://ann.github.io/") == {"qr.near_listed"}


def test_a_page_below_a_listed_one_is_warned_of(feed):
    feed("https://shop.example/kit/")
    assert "qr.near_listed" in reasons("https://shop.example/kit/step2.php")


def test_two_files_of_one_name_are_two_feeds_and_one_file_is_one(tmp_path):
    for folder in ("a", "b", "a"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "feed.txt").write_text(f"{folder}.test")
        import_feed(tmp_path / folder / "feed.txt")
    assert feed_names() == ["feed", "feed-2"]


def test_a_name_cannot_leave_the_folder(tmp_path):
    (tmp_path / "a.txt").write_text("a.test")
    with pytest.raises(StoreError, match="letters, digits"):
        import_feed(tmp_path / "a.txt", "../outside")


def test_a_damaged_feed_is_never_passed_over_and_can_be_mended(feed, home):
    feed(PAGE)
    [stored] = home.rglob("*.feed")
    stored.write_bytes(stored.read_bytes()[:-3])
    with pytest.raises(StoreError, match="bad is damaged"):
        qr.check(PAGE)
    feed(PAGE)
    assert qr.check(PAGE).label == "BLOCK"


@pytest.mark.parametrize("cause", [errno.EACCES, errno.EIO], ids=errno.errorcode.get)
@pytest.mark.parametrize("refused", [["stat", "scandir"], ["scandir"]], ids=["home", "lists"])
def test_a_folder_that_cannot_be_read_is_not_taken_for_an_empty_one(
    feed, monkeypatch, refused, cause
):
    feed(PAGE)

    # No file mode keeps root out.
    def refusing(real):
        def call(path, **options):
            if path == places().lists:
                raise OSError(cause, os.strerror(cause))
            return real(path, **options)

        return call

    for name in refused:
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    with pytest.raises(StoreError, match="Cannot read the feeds"):
        qr.check(PAGE)
    with pytest.raises(StoreError, match="Cannot read the feeds"):
        feed_names()


def test_a_list_that_is_edited_in_place_reaches_a_running_program(monkeypatch):
    allow_domains(["wikipedia.org"])
    os.utime(places().lists, (0, 0))
    assert "qr.allowed" in reasons(PAGE)
    own = places().lists / "own.json"
    own.write_text(own.read_text().replace("wikipedia.org", "corp.example"))
    a_second_later = time.monotonic_ns() + 10**9
    monkeypatch.setattr(time, "monotonic_ns", lambda: a_second_later)
    assert "qr.allowed" not in reasons(PAGE)


def test_an_allowed_domain_is_safe_whatever_the_words_around_it():
    link, words = "https://login.paypal-verify.test/signin", "Verify your account now or lose it"
    assert qr.check(link).label in ("WARNING", "BLOCK")
    assert allow_domains(["https://WWW.PayPal-Verify.test/"]) == ["paypal-verify.test"]
    assert qr.check(link, words).label == "SAFE"
    assert "qr.allowed" in reasons(link)
    disallow_domains(["paypal-verify.test"])
    assert qr.check(link).label in ("WARNING", "BLOCK")


@pytest.mark.parametrize(
    "payload",
    [
        "https://corp.example@evil.test/",
        "https://corp.example/go?to=https://paypal.com.verify.test/signin",
    ],
)
def test_an_allowed_domain_vouches_for_no_other(payload):
    allow_domains(["corp.example"])
    assert qr.check(payload).label == "BLOCK"


def test_allowing_outweighs_a_listed_domain_but_not_a_listed_link_or_host(feed):
    feed("corp.example", "www.corp.example", "https://corp.example/hacked", "old.corp.example")
    allow_domains(["corp.example"])
    assert qr.check("https://www.corp.example/").label == "SAFE"
    assert qr.check("https://hr.corp.example/").label == "SAFE"
    assert qr.check("https://corp.example/hacked").label == "BLOCK"
    assert qr.check("https://old.corp.example/").label == "BLOCK"


@pytest.mark.parametrize(
    "domain", ["github.io", "co.uk", "com", "bit.ly", "sharepoint.com", "a.example/page", "a b"]
)
def test_what_is_not_one_owners_domain_cannot_be_allowed(domain):
    with pytest.raises(StoreError):
        allow_domains([domain])


@pytest.mark.parametrize(
    ("host", "reason"),
    [
        ("ha1vorsen.example", "qr.look_alike"),
        ("halvorsne.example", "qr.look_alike"),
        ("halvorsen-payroll.test", "qr.brand_in_host"),
        ("halvorsen.example.sso.test", "qr.address_inside_address"),
        ("hаlvorsen.example", "qr.look_alike"),
    ],
)
def test_an_own_brand_is_protected_until_it_is_dropped(host, reason):
    link = f"https://{host}/"
    before = qr.check(link)
    protect_brand("Halvorsen Freight", ["halvorsen.example"])
    assert qr.check(link).label in ("WARNING", "BLOCK")
    assert reason in reasons(link)
    assert qr.check("https://pay.halvorsen.example/login").label == "SAFE"
    drop_brand("halvorsen freight")
    assert qr.check(link) == before
