import bz2
import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette.qr.reputation.feeds import formats
from vedette.qr.reputation.feeds.entries import entry_of, parsed_entry
from vedette.qr.reputation.feeds.formats import Count, read_entries
from vedette.qr.reputation.home import StoreError

A, B = "https://one.test/pay?id=1,2", "http://two.test/login"
LINKS = ["one.test/pay?id=1,2", "two.test/login"]
PLAIN = f"{A}\n{B}\n".encode()
PHISHTANK = [
    {
        "phish_id": number,
        "url": url,
        "phish_detail_url": f"http://tank.example/phish_detail.php?phish_id={number}",
        "details": [{"ip_address": "192.0.2.7", "cidr_block": "192.0.2.0/24"}],
        "target": "Other",
    }
    for number, url in enumerate((A, B))
]
URLHAUS = f"""####################
# Database Dump (CSV), see https://haus.example/api/ #
#
# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter
"1","2026-01-02 10:00:00","{A}","online","","malware_download","a,b","https://haus.example/1/","x"
"2","2026-01-02 10:01:00","{B}","offline","","malware_download","","https://haus.example/2/","x"
"""


def entries(content):
    content = content.encode() if isinstance(content, str) else content
    return list(read_entries(io.BytesIO(content), Count()))


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("list.txt", content)
    return buffer.getvalue()


FORMS = {
    "openphish": PLAIN,
    "openphish-premium": "\n".join(json.dumps({"host": "h.test", "url": u}) for u in (A, B)),
    "phishtank-csv": "phish_id,url,phish_detail_url,verified\n"
    f'1,"{A}",http://tank.example/1,yes\n2,{B},http://tank.example/2,yes\n',
    "phishtank-json": json.dumps(PHISHTANK),
    "urlhaus-csv": URLHAUS,
    "urlhaus-json": json.dumps({"1": [{"url": A, "tags": ["x.test"]}], "2": [{"url": B}]}),
    "json-array": json.dumps([A, B]),
    "json-field": json.dumps({"name": "mine.test", "URLs": [A, B]}),
    "gzip": gzip.compress(PLAIN),
    "bzip2": bz2.compress(json.dumps(PHISHTANK).encode()),
    "zip": zipped(URLHAUS),
    "windows": f"\ufeffURL\r\n\r\n {A} \r\n{B}",
    "title-and-semicolons": f"Bad links;;\n\nSeen;Phishing URL;Host\n1.2.26;{A};x.test\n;;\n;{B};",
    "remarks": f"# one\n{A} # two\n{B}\tthree",
    "defanged": "hxxps://one[.]test/pay?id=1,2\nHXXP://TWO[.]TEST/login",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_its_links_and_nothing_else(form):
    assert entries(FORMS[form]) == LINKS


def test_a_hosts_file_gives_its_names_but_not_the_machines_own():
    hosts = "127.0.0.1 localhost\n::1 ip6-localhost\n0.0.0.0 a.test b.test # x\n127.0.0.1\tC.test\n"
    assert entries(hosts) == ["a.test", "b.test", "c.test"]


@pytest.mark.parametrize("line", [f"{B},,", f"{B} seen in May"])
def test_what_trails_a_link_does_not_hide_it(line):
    assert LINKS[1] in entries(line)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("Evil.Test.", "evil.test"),
        ("*.evil.test", "evil.test"),
        ("||evil.test^", "evil.test"),
        ("evil.test,,", "evil.test"),
        ("bücher.test", "xn--bcher-kva.test"),
        ("192.0.2.7", "192.0.2.7"),
        ("https://evil.test", "evil.test/"),
        ("sender@mail.example", None),
        ("192.0.2.0/24", None),
        ("12.50", None),
        ("com", None),
    ],
)
def test_entries_are_spelt_one_way(text, entry):
    assert entry_of(text) == entry


@given(st.from_regex(r"(https?://)?(www\.)?[a1_-]{1,3}\.[a-c]{2}[/aB.~_-]{0,8}", fullmatch=True))
def test_the_quick_way_agrees_with_the_url_parser(text):
    assert entry_of(text) == parsed_entry(text)


REFUSED = {
    "empty": (b"", "no links"),
    "comments": (b"# nothing today\n", "no links"),
    "empty-json": (b"[]", "no links"),
    "page": (b"<html>Sign in at portal.example</html>", "web page"),
    "error": (b"Too many requests.\nTry again later.\n", "neither links nor domains"),
    "utf-16": (PLAIN.decode().encode("utf-16"), "UTF-16"),
    "no-header": (f"{B},2026-01-02\n{B}/2,2026-01-03\n", "no header names"),
    "cut-gzip": (gzip.compress(PLAIN)[:-6], "cut off"),
    "cut-zip": (zipped(PLAIN)[:-30], "cut off"),
    "cut-json": (json.dumps(PHISHTANK)[:-1], "cut off"),
    "cut-csv": (URLHAUS[:-10], "cut off"),
    "long-line": (b"a.test/" + b"a" * 200_000, "line of over"),
    "long-value": (json.dumps(["a" * 500_000]), "value of over"),
    "deep-json": ('{"a":' * 200, "nested over"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_no_whole_list_is_refused_with_its_cause(kind):
    content, cause = REFUSED[kind]
    with pytest.raises(StoreError, match=cause):
        entries(content)


def test_a_list_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(formats, "MAX_ENTRIES", 1)
    with pytest.raises(StoreError, match="split it"):
        entries(PLAIN)


@given(st.sampled_from(list(FORMS)), st.integers(0, 400), st.binary(max_size=6))
def test_a_damaged_list_is_read_or_refused(form, place, noise):
    content = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    place %= len(content)
    try:
        found = entries(content[:place] + noise + content[place + 1 :])
    except StoreError:
        return
    assert found


@pytest.mark.parametrize(
    "content",
    [
        "Reported URL,Domain\nhttps://a.host.test/bad,host.test\nhttps://tank.example/1,evil.test\n",
        '{"domain": "www.host.test", "reportedUrl": "https://a.host.test/bad"}\n'
        '{"domain": "evil.test", "report_url": "https://tank.example/1"}',
        '[{"host": "a.host.test", "phish_url": "https://a.host.test/bad"}, {"host": "evil.test"}]',
    ],
    ids=["table", "json", "json-phrase"],
)
def test_a_link_under_another_name_does_not_condemn_the_host_beside_it(content):
    assert entries(content) == ["a.host.test/bad", "evil.test"]


def test_json_with_a_list_of_links_and_one_of_domains_gives_both():
    content = json.dumps({"domains": ["evil.test"], "urls": [A, B], "host": "publisher.example"})
    assert entries(content) == [*LINKS, "evil.test"]


def test_a_row_that_ends_before_its_column_is_counted():
    count = Count()
    list(read_entries(io.BytesIO(f"seen,url\nMay,{B}\n\n{B}/2\n".encode()), count))
    assert count == Count(taken=1, skipped=1, first_skipped=f"{B}/2")
