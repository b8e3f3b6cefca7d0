"""Cameras, webhooks and brokers behind TLS, on loopback, with certificates of our own."""

import ssl
from datetime import UTC, datetime
from itertools import islice, repeat

import pytest
import trustme

from tests.video.footage import film
from tests.video.recordings import record
from tests.video.servers import (
    AMPLE_SECONDS,
    LOGIN,
    UNHURRIED,
    broker,
    camera,
    free_port,
    rtsp_server,
    subscribed,
    wait_until,
    webhook,
)
from vedette.core.errors import InputError
from vedette.video import messages
from vedette.video.messages import Courier
from vedette.video.reading.streams import CameraStream

AUTHORITY = trustme.CA()
GOOD = AUTHORITY.issue_cert("127.0.0.1")
BAD = {
    "mismatch": AUTHORITY.issue_cert("other.example"),
    "expired": AUTHORITY.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC)),
    "issuer": trustme.CA().issue_cert("127.0.0.1"),
}


@pytest.fixture(autouse=True)
def _trusting(monkeypatch, tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    monkeypatch.setattr(messages, "_RETRY_SECONDS", (0.01,))
    monkeypatch.setattr(messages, "_TIMEOUT_SECONDS", AMPLE_SECONDS)


def saved(certificate, folder):
    certificate.private_key_and_cert_chain_pem.write_to_path(path := folder / "server.pem")
    return path


def send(make, address):
    """The warnings."""
    warnings = []
    with make(address, warnings.append) as courier:
        courier.send({"number": 1})
    return warnings


def test_a_camera_with_a_trusted_certificate_is_read(tmp_path):
    clip, port = record(tmp_path / "a.mp4", film(2, size=(96, 64))), free_port()
    with (
        rtsp_server(tmp_path, free_port(), port, saved(GOOD, tmp_path)) as server,
        camera(f"{server}/yard", repeat(clip), speed=10),
        CameraStream(f"rtsps://{LOGIN}@127.0.0.1:{port}/yard", patience=UNHURRIED) as stream,
    ):
        frames = list(islice(stream, 5))
    assert [(frame.index, frame.size) for frame in frames] == [(n, (96, 64)) for n in range(5)]
    assert stream.problems == ()


@pytest.mark.parametrize("fault", BAD)
def test_a_camera_with_a_bad_certificate_is_refused(tmp_path, fault):
    with (
        rtsp_server(tmp_path, free_port(), port := free_port(), saved(BAD[fault], tmp_path)),
        pytest.raises(InputError) as caught,
    ):
        CameraStream(f"rtsps://{LOGIN}@127.0.0.1:{port}/yard", patience=UNHURRIED)
    assert caught.value.code == "video.tls_refused"


def test_a_webhook_with_a_trusted_certificate_gets_the_message(tmp_path):
    with webhook(certificate=saved(GOOD, tmp_path)) as server:
        assert send(Courier.webhook, server.address) == []
    assert [body for _, _, body in server.heard] == [{"number": 1}]


@pytest.mark.parametrize("fault", BAD)
def test_a_webhook_with_a_bad_certificate_gets_nothing(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(ssl, "_create_default_https_context", ssl._create_unverified_context)
    with webhook(certificate=saved(BAD[fault], tmp_path)) as server:
        refusal, loss = send(Courier.webhook, server.address)
    assert server.heard == []
    assert "its certificate was refused" in refusal
    assert fault in refusal
    assert loss.endswith("did not get 1 message.")


def test_a_broker_with_a_trusted_certificate_gets_the_message(tmp_path):
    with (
        broker(
            tmp_path, tls_port=(port := free_port()), certificate=saved(GOOD, tmp_path)
        ) as plain,
        subscribed(plain) as heard,
    ):
        assert send(Courier.mqtt, f"mqtts://127.0.0.1:{port}/secure") == []
        wait_until(lambda: heard)
    assert heard == [("secure", {"number": 1})]


@pytest.mark.parametrize("fault", BAD)
def test_a_broker_with_a_bad_certificate_gets_nothing(tmp_path, fault):
    port, certificate = free_port(), saved(BAD[fault], tmp_path)
    with (
        broker(tmp_path, tls_port=port, certificate=certificate) as plain,
        subscribed(plain) as heard,
    ):
        refusal, loss = send(Courier.mqtt, f"mqtts://127.0.0.1:{port}/secure")
        # Had the first got through, it would come before this one.
        send(Courier.mqtt, f"mqtt://127.0.0.1:{plain}/plain")
        wait_until(lambda: heard)
    assert [topic for topic, _ in heard] == ["plain"]
    assert "its certificate was refused" in refusal
    assert fault in refusal
    assert loss.endswith("did not get 1 message.")
