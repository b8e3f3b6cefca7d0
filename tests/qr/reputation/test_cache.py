import hashlib
import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cli.running import BAD, GOOD, POSTER, save_code
from vedette import qr
from vedette.core.bundle import shipped_folder
from vedette.qr import remembered, sightings
from vedette.qr.reputation import cache as caching
from vedette.qr.reputation.cache import Cache
from vedette.qr.reputation.home import home as places
from vedette.qr.reputation.sealing import seal, unseal
from vedette.qr.reputation.vouching import allow_domains

DAY = 86_400


@pytest.fixture
def searches(monkeypatch):
    """Grows by one for each file that is really read."""
    names, find = [], sightings.find_sightings

    def counted(name, *rest):
        names.append(name)
        return find(name, *rest)

    monkeypatch.setattr(sightings, "find_sightings", counted)
    return names


@pytest.fixture
def code(tmp_path):
    return save_code(tmp_path / "code.png", GOOD)


def test_a_recalled_report_equals_a_fresh_one_under_its_new_name(searches, tmp_path):
    copy = shutil.copy(POSTER, tmp_path / "other.jpg")
    qr.scan(POSTER)
    recalled = qr.scan(copy)
    assert len(searches) == 1
    assert recalled == qr.Scanner(cache=False).scan(copy)
    assert len(searches) == 2


@pytest.mark.parametrize("settings", [{"cache": False}, {"local": False}])
def test_without_the_cache_nothing_is_written(code, home, settings):
    assert qr.Scanner(**settings).scan(code).label == "SAFE"
    assert not list(home.iterdir())


def test_a_change_of_lists_counts_at_once(code, feed, searches):
    labels = [qr.scan(code).label]
    feed(GOOD)
    labels.append(qr.scan(code).label)
    feed("other.test")
    labels.append(qr.scan(code).label)
    assert labels == ["SAFE", "BLOCK", "SAFE"]
    feed("other.test")
    qr.scan(code)
    assert len(searches) == 3
    allow_domains(["wikipedia.org"])
    assert qr.scan(code).reasons[0].code == "qr.allowed"


def test_another_bundle_limit_or_password_is_another_entry(code, searches, tmp_path):
    bundle = shutil.copytree(shipped_folder("qr"), tmp_path / "bundle")
    manifest = json.loads((bundle / "manifest.json").read_text())
    (bundle / "manifest.json").write_text(json.dumps(manifest | {"abused_suffixes": []}))
    others = [{"model": bundle}, {"limits": qr.Limits(max_pages=1)}, {"passwords": ["a"]}]
    for settings in ({}, *others, {}):
        qr.Scanner(**settings).scan(code)
    assert len(searches) == 4


@pytest.mark.parametrize("source", ["qr/scanner.py", "core/limits.py", "inference.py"])
def test_changed_code_is_another_entry(tmp_path, monkeypatch, source):
    monkeypatch.setattr(remembered, "_PACKAGE", tmp_path)
    monkeypatch.setattr(remembered, "_program", remembered._program.__wrapped__)
    (tmp_path / source).parent.mkdir(exist_ok=True)
    for name in (source, "inference.py"):
        (tmp_path / name).touch()
    before = remembered.subject_of("file")
    assert remembered.subject_of("file") == before
    (tmp_path / source).write_text("edited")
    assert remembered.subject_of("file") != before


def test_a_file_that_was_not_fully_read_is_not_kept(code):
    assert qr.scan(code.read_bytes()[:200]).status != "ok"
    assert Cache().stats().entries == 0


@pytest.mark.parametrize(("payload", "days"), [(GOOD, 7), (BAD, 30)])
def test_a_verdict_lasts_a_week_and_block_a_month(tmp_path, monkeypatch, searches, payload, days):
    now = [0]
    monkeypatch.setattr(remembered, "CACHE", Cache(clock=lambda: now[0]))
    path, counts = save_code(tmp_path / "a.png", payload), []
    for now[0] in (0, days * DAY - 1, days * DAY):
        qr.scan(path)
        counts.append(len(searches))
    assert counts == [1, 1, 2]


def test_the_least_recently_used_entry_goes_first():
    cache = Cache(max_entries=3)
    for name in (b"a", b"b", b"c"):
        cache.put(name, name, DAY)
    cache.get(b"a")
    cache.put(b"d", b"d", DAY)
    assert [cache.get(name) for name in (b"a", b"b", b"c", b"d")] == [b"a", None, b"c", b"d"]
    assert Cache().stats().max_entries == 10_000


def test_the_files_show_no_link_text_or_hash(home):
    report = qr.scan(POSTER)
    [code], stored = report.details.codes, b"".join(map(bytes_of, home.rglob("*")))
    assert Cache().stats().entries == 1
    digests = (bytes.fromhex(report.details.sha256), hashlib.sha256(code.payload.encode()).digest())
    words = (code.host, code.text[:12], report.details.sha256, "poster", str(report.label))
    assert not any(secret in stored for secret in (*digests, *map(str.encode, words)))
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o077 for path in places()[1:]} == {0}


def bytes_of(path):
    return path.read_bytes() if path.is_file() else b""


def test_without_its_key_the_cache_answers_nothing():
    Cache().put(b"a", b"value", DAY)
    assert Cache().get(b"a") == b"value"
    places().cache_key.unlink()
    assert Cache().get(b"a") is None


@given(st.binary(max_size=2000), st.integers(0, 2000), st.integers(1, 255))
def test_a_seal_opens_only_unchanged_and_with_its_key(value, place, flip):
    key = bytes(32)
    sealed = seal(value, key)
    place %= len(sealed)
    assert unseal(sealed, key) == value
    assert unseal(sealed, b"\1" * 32) is None
    assert unseal(sealed[:place] + bytes([sealed[place] ^ flip]) + sealed[place + 1 :], key) is None
    assert sealed.count(0) < len(sealed) / 10


@pytest.mark.parametrize("damage", [b"", b"not a database" * 99, slice(5000)], ids=range(3))
def test_a_damaged_cache_stops_no_scan_and_mends_itself(code, searches, damage):
    fresh, path = qr.scan(code), places().cache
    damaged = path.read_bytes()[damage] if isinstance(damage, slice) else damage
    path.write_bytes(damaged)
    assert qr.scan(code) == qr.scan(code) == fresh
    searches.clear()
    assert qr.scan(code) == fresh
    assert not searches


def test_no_changed_byte_gives_an_error_or_a_wrong_value():
    Cache().put(b"a", b"value", DAY)
    path, rng = places().cache, random.Random(0)
    whole = path.read_bytes()
    for place in rng.sample([place for place, byte in enumerate(whole) if byte], 400):
        path.write_bytes(whole[:place] + rng.randbytes(1) + whole[place + 1 :])
        cache = Cache()
        assert cache.get(b"a") in (b"value", None)
        cache.put(b"b", b"other", DAY)
        assert cache.stats().entries <= 2


def test_a_cache_that_cannot_be_made_stops_no_scan(code, home):
    (home / "cache").write_text("a file in the folder's place")
    assert qr.scan(code).label == "SAFE"


def test_a_cache_that_takes_no_writes_still_answers(monkeypatch):
    monkeypatch.setattr(caching, "_WAIT_SECONDS", 0.01)
    Cache().put(b"a", b"value", DAY)
    path = places().cache
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        Cache().put(b"b", b"other", DAY)
        assert (Cache().get(b"a"), Cache().get(b"b")) == (b"value", None)
    # Permissions do not bind root, but SQLite only reads a file with this write version.
    path.write_bytes(path.read_bytes()[:18] + b"\3" + path.read_bytes()[19:])
    Cache().put(b"b", b"other", DAY)
    assert (Cache().get(b"a"), Cache().get(b"b")) == (b"value", None)


def test_eight_processes_share_a_new_cache_and_lose_nothing():
    program = """
import sys
from vedette.qr.reputation import cache
cache._WAIT_SECONDS = 60
shared = cache.Cache()
sys.stdin.read()
for number in range(50):
    name = f"{sys.argv[1]} {number}".encode()
    shared.put(name, name, 3600)
    assert shared.get(name) == name
"""
    commands = ([sys.executable, "-c", program, str(number)] for number in range(8))
    writers = [subprocess.Popen(command, stdin=subprocess.PIPE) for command in commands]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 8
    assert Cache().stats().entries == 400
