import gzip
import subprocess
import sys

import pytest

from tests.qr.reputation.mocks import answer, mock_server
from vedette import qr
from vedette.qr.reputation.feeds import download
from vedette.qr.reputation.feeds.store import feed_names, import_feed, open_feed, update_feed
from vedette.qr.reputation.home import StoreError

OLD = "".join(f"old{number:02}.test\n" for number in range(20))
NEW = "".join(f"new{number:02}.test\n" for number in range(30))


@pytest.fixture
def server(monkeypatch):
    """A list of what the server answers, last first. The feed "web" has come from it."""
    monkeypatch.setenv("no_proxy", "*")
    answers = [answer(OLD)]
    with mock_server(lambda _: answers[-1]) as port:
        import_feed(f"http://127.0.0.1:{port}/list?auth-key=SECRET", "web")
        yield answers


def listed(host):
    return qr.check(f"https://{host}/").reasons[0].code == "qr.listed"


@pytest.mark.parametrize("length", [len(NEW), None])
def test_an_update_replaces_the_list_at_once(server, length):
    assert (listed("old01.test"), listed("new01.test")) == (True, False)
    server.append(answer(NEW, Content_Length=length))
    assert update_feed("web").entries == 30
    assert (listed("old01.test"), listed("new01.test")) == (False, True)


FAILURES = {
    "status": answer(NEW, 503),
    "partial": answer(NEW, 206),
    "empty": answer(""),
    "silence": b"",
    "sign-in-page": answer("<!doctype html><p>wifi.example"),
    "error-with-a-link": answer('{"error": "quota", "url": "https://docs.example/quota"}'),
    "cut": answer(NEW)[:-11],
    "cut-chunk": answer(
        f"{len(NEW):x}\r\n{NEW}\r\n", Content_Length=None, Transfer_Encoding="chunked"
    ),
    "cut-gzip": answer(gzip.compress(NEW.encode())[:-4]),
    "cut-in-a-line": answer(NEW[:-3], Content_Length=None),
    "cut-between-lines": answer(NEW[:55], Content_Length=None),
    "endless-redirect": answer(status=302, Location="/list"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_update_keeps_the_old_list_and_its_key_secret(server, home, failure):
    [stored] = home.rglob("*.feed")
    before = stored.read_bytes()
    server.append(FAILURES[failure])
    with pytest.raises(StoreError) as refusal:
        update_feed("web")
    assert "SECRET" not in str(refusal.value)
    assert stored.read_bytes() == before


def test_a_download_is_bounded(server, monkeypatch):
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", 100)
    with pytest.raises(StoreError, match="over 100 bytes"):
        update_feed("web")


KILLED_IN_TURN = """
import itertools, os, signal, sys
import numpy
from vedette.qr.reputation.feeds.store import import_feed, open_feed

def die_at(step):
    steps = itertools.count()
    def trace(frame, event, _):
        if frame.f_code.co_filename.endswith(("home.py", "store.py")):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace
    sys.settrace(trace)

for step in itertools.count():
    import_feed(sys.argv[1], "a")
    if not os.fork():
        die_at(step)
        import_feed(sys.argv[2], "a")
        os._exit(0)
    status = os.wait()[1]
    feed = open_feed("a")
    print(feed.holds("old19.test"), feed.holds("new29.test"), feed.heading.entries, flush=True)
    if not os.WIFSIGNALED(status):
        break
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_an_import_killed_at_any_line_leaves_the_old_list_or_the_new(tmp_path):
    (tmp_path / "old").write_text(OLD)
    (tmp_path / "new").write_text(NEW)
    command = [sys.executable, "-c", KILLED_IN_TURN, tmp_path / "old", tmp_path / "new"]
    states = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(states) > 50
    assert set(states) == {"True False 20", "False True 30"}


def test_eight_writers_at_once_lose_nothing(tmp_path):
    program = """
import sys
from vedette.qr.reputation.feeds.store import import_feed
from vedette.qr.reputation.own import editing_own
import_feed(sys.argv[1])
for number in range(10):
    with editing_own() as own:
        own.allowed.add(f"{sys.argv[2]}-{number}.example")
"""
    writers = []
    for number in map(str, range(8)):
        (tmp_path / f"list.{number}").write_text(f"site{number}.test")
        command = [sys.executable, "-c", program, tmp_path / f"list.{number}", number]
        writers.append(subprocess.Popen(command))
    assert [writer.wait() for writer in writers] == [0] * 8
    assert [open_feed(name).heading.entries for name in feed_names()] == [1] * 8
    assert all(listed(f"site{number}.test") for number in range(8))
    allowed = qr.check_many(f"https://{a}-{b}.example/" for a in range(8) for b in range(10))
    assert {report.reasons[0].code for report in allowed} == {"qr.allowed"}
