"""Crashes, hangs, overload and slow clients."""

import os
import signal
import tempfile
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.server.misbehaving import wait_for
from tests.server.serving import client_for, connect, misbehaving_server
from vedette.bulk import crew
from vedette.core.limits import Limits
from vedette.qr.reputation.feeds.table import SUFFIX
from vedette.server import lanes, service
from vedette.server.settings import Scanning

HEAD = (
    "POST /v1/qr/scan HTTP/1.1\r\nHost: localhost\r\n"
    "Content-Type: multipart/form-data; boundary=x\r\n{}\r\n\r\n"
)
PART = '--x\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'


@contextmanager
def client_of(**settings):
    with misbehaving_server(**settings) as address, client_for(address) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    """Its server waits longer than any test does, so that a slow machine meets no time limit."""
    scanning = Scanning(Limits(max_bytes=5_000_000, max_seconds=600))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lanes, "_DISCARD_SECONDS", 600)
        patch.setattr(lanes, "PATIENCE_SECONDS", 600)
        with client_of(workers=2, queue=1, scanning=scanning) as running:
            yield running


def scan(client, name, content=b""):
    return client.post("/v1/qr/scan", files={"file": (name, content)})


def has_metric(client, name, value):
    return f'vedette_{name}{{verb="scan"}} {value}.0' in client.get("/metrics").text


@contextmanager
def both_workers_busy(client, folder):
    flags = [folder / "first", folder / "second"]
    with ThreadPoolExecutor(2) as threads:
        held = [threads.submit(scan, client, "hold", bytes(flag)) for flag in flags]
        try:
            wait_for(lambda: all(flag.exists() for flag in flags))
            yield
        finally:
            for flag in flags:
                flag.unlink(missing_ok=True)
    assert len({answer.result().json()["details"]["sha256"] for answer in held}) == 2


@contextmanager
def waiting_request(client, name, content):
    body = f"{PART.format(name)}{content}\r\n--x--\r\n"
    with connect(str(client.base_url)) as connection:
        connection.sendall((HEAD.format(f"Content-Length: {len(body)}") + body).encode())
        wait_for(lambda: has_metric(client, "requests_in_flight", 3))
        yield connection


@pytest.mark.parametrize("name", ["crash", "bug"])
def test_a_crash_costs_one_input_and_is_logged_without_it(client, name, caplog):
    report = scan(client, name, b"private words").json()
    assert (report["status"], report["reasons"][0]["code"]) == ("unreadable", "input.crashed")
    assert scan(client, "next").json()["status"] == "ok"
    wait_for(lambda: has_metric(client, "workers_ready", 2))
    assert "A worker was replaced" in caplog.text
    assert "private" not in caplog.text


def test_a_hang_is_ended_and_its_place_freed(monkeypatch):
    def limit_only_the_hang(worker, task, seconds, run=crew._run):
        return run(worker, task, seconds if task.name == "hang" else 600)

    monkeypatch.setattr(crew, "_run", limit_only_the_hang)
    monkeypatch.setattr(service, "GRACE_SECONDS", 0)
    with client_of(workers=1, queue=0, scanning=Scanning(Limits(max_seconds=0.2))) as client:
        assert scan(client, "hang").json()["reasons"][0]["code"] == "input.too_slow"
        assert scan(client, "next").json()["status"] == "ok"


def test_a_worker_that_died_while_idle_costs_no_input(client):
    worker = int(scan(client, "first").json()["details"]["sha256"])
    os.kill(worker, signal.SIGKILL)
    # The start of any other worker collects those that have died.
    with suppress(ChildProcessError):
        os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    assert {scan(client, "next").json()["status"] for _ in range(4)} == {"ok"}


def test_a_damaged_bundle_is_the_servers_fault_and_not_the_files(client, caplog):
    answer = scan(client, "bad-model")
    assert (answer.status_code, answer.json()) == (503, {"detail": "The bundle is damaged."})
    assert "The bundle is damaged." in caplog.text


def test_health_fails_while_a_feed_is_damaged(client, home):
    feed = home / "qr" / "lists" / f"private{SUFFIX}"
    feed.parent.mkdir(parents=True)
    feed.write_bytes(b"damaged")
    answer = client.get("/healthz")
    assert answer.status_code == 503
    assert "feeds list" in answer.text
    assert "private" not in answer.text
    feed.unlink()
    assert client.get("/healthz").status_code == 200


def test_overload_is_refused_while_health_and_links_are_answered(client, tmp_path):
    with both_workers_busy(client, tmp_path), waiting_request(client, "waits", ""):
        refused = scan(client, "one too many", bytes(4_000_000))
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert client.get("/healthz").status_code == 200
        assert client.post("/v1/qr/check", json={"payload": "x"}).status_code == 200
    assert scan(client, "later").status_code == 200
    wait_for(lambda: has_metric(client, "requests_in_flight", 0))


def test_a_client_that_leaves_gives_up_its_turn(client, tmp_path):
    never = tmp_path / "never"
    with both_workers_busy(client, tmp_path):
        with waiting_request(client, "hold", never):
            pass
        wait_for(lambda: has_metric(client, "requests_in_flight", 2))
    with both_workers_busy(client, tmp_path):
        assert not never.exists()


def test_a_stalled_upload_loses_its_place(client, monkeypatch):
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 0.2)
    with connect(str(client.base_url)) as connection:
        connection.sendall((HEAD.format("Content-Length: 1000") + PART.format("a")).encode())
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 408")
    wait_for(lambda: has_metric(client, "requests_in_flight", 0))


def test_an_upload_of_unknown_length_is_bounded_too(client):
    chunks = iter([PART.format("a").encode(), *[bytes(1_000_000)] * 8])
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert client.post("/v1/qr/scan", content=chunks, headers=form).status_code == 413


def test_a_client_that_asks_first_is_refused_before_it_sends(client):
    with connect(str(client.base_url)) as connection:
        connection.sendall(HEAD.format("Content-Length: 99000000\r\nExpect: 100-continue").encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_client_that_sends_everything_first_still_hears_the_refusal(client):
    request = urllib.request.Request(f"{client.base_url}/v1/qr/scan", bytes(30_000_000))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        direct.open(request, timeout=120)


def test_a_large_upload_never_touches_the_disk(client, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(Path(os.devnull) / "nowhere"))
    assert scan(client, "large", bytes(4_000_000)).json()["status"] == "ok"


def test_an_unexpected_error_is_logged_without_its_message(client, monkeypatch, caplog):
    async def fail(self, verb, task, client_left):
        raise ValueError(task.content)

    monkeypatch.setattr(service.Service, "answer", fail)
    assert scan(client, "a", b"private words").status_code == 500
    assert "ValueError" in caplog.text
    assert "private" not in caplog.text
    assert has_metric(client, "requests_in_flight", 0)
