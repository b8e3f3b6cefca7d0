"""Against real receivers on loopback."""

import socket

import pytest

from tests.video.servers import AMPLE_SECONDS, broker, free_port, subscribed, wait_until, webhook
from vedette.core.errors import VedetteError
from vedette.video import messages
from vedette.video.messages import Courier


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(messages, "_RETRY_SECONDS", (0.01, 0.01))
    monkeypatch.setattr(messages, "_TIMEOUT_SECONDS", AMPLE_SECONDS)


def test_a_webhook_gets_each_message_in_order_though_it_fails_at_first():
    warnings = []
    with webhook(503) as server:
        address = server.address.replace("//", "//me:p%40ss@") + "/hook?a=1"
        with Courier.webhook(address, warnings.append) as courier:
            for number in range(3):
                courier.send({"number": number})
    assert [body["number"] for _, _, body in server.heard] == [0, 0, 1, 2]
    path, headers, _ = server.heard[-1]
    assert (path, headers["Authorization"]) == ("/hook?a=1", "Basic bWU6cEBzcw==")
    assert warnings == ["The webhook at 127.0.0.1 takes no messages: it answered with status 503."]


def test_a_redirect_is_not_followed():
    warnings = []
    with webhook(*[302] * 9) as server, Courier.webhook(server.address, warnings.append) as courier:
        courier.send({})
    assert {path for path, _, _ in server.heard} == {"/"}
    assert warnings[-1].endswith("did not get 1 message.")


def test_a_broker_gets_each_message_on_the_named_topic(tmp_path):
    warnings = []
    with broker(tmp_path) as port, subscribed(port) as heard:
        for topic in ("", "/home/yard"):
            with Courier.mqtt(f"mqtt://127.0.0.1:{port}{topic}", warnings.append) as courier:
                courier.send({"to": topic})
        wait_until(lambda: len(heard) == 2)
    assert heard == [("vedette/video", {"to": ""}), ("home/yard", {"to": "/home/yard"})]
    assert warnings == []


def test_a_broker_that_refuses_the_login_is_reported(tmp_path):
    warnings = []
    with (
        broker(tmp_path, anonymous=False) as port,
        Courier.mqtt(f"mqtt://me:s3cret@127.0.0.1:{port}", warnings.append) as courier,
    ):
        courier.send({})
    assert "refused" in warnings[0]
    assert warnings[1].endswith("did not get 1 message.")


@pytest.mark.parametrize(("make", "scheme"), [(Courier.webhook, "http"), (Courier.mqtt, "mqtt")])
@pytest.mark.parametrize("listening", [True, False], ids=["silent", "dead"])
def test_a_bad_receiver_holds_nothing_up_and_the_loss_is_told(monkeypatch, make, scheme, listening):
    monkeypatch.setattr(messages, "_TIMEOUT_SECONDS", 0.2)
    warnings = []
    with socket.create_server(("127.0.0.1", silent := free_port())):
        port = silent if listening else free_port()
        with make(f"{scheme}://me:s3cret@127.0.0.1:{port}/s3cret", warnings.append) as courier:
            # Were each awaited, these would take a quarter of an hour.
            for _ in range(5000):
                courier.send({})
    assert any(warning.endswith("did not get 5,000 messages.") for warning in warnings)
    assert "s3cret" not in str(warnings)


@pytest.mark.parametrize(
    ("make", "address"),
    [
        (Courier.webhook, "file:///s3cret"),
        (Courier.webhook, "hooks.example/s3cret"),
        (Courier.webhook, "http://me:s3cret/x@hooks.example/"),
        (Courier.mqtt, "mqtt://me:s3cret@broker.example/home/#"),
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(make, address):
    with pytest.raises(VedetteError) as caught:
        make(address, print)
    assert "s3cret" not in str(caught.value)
