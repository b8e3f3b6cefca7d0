"""Host, Origin and token. A server for other addresses is tested as an app, and never listens."""

import socket

import pytest
from fastapi.testclient import TestClient

from tests.server.misbehaving import Misbehaving
from tests.server.serving import TOKEN
from vedette.core.errors import VedetteError
from vedette.server.app import create_app
from vedette.server.running import open_server
from vedette.server.service import Service
from vedette.server.settings import Settings

BEARER = {"Authorization": f"Bearer {TOKEN}"}
ELSEWHERE = "192.0.2.7"


@pytest.fixture(scope="module")
def service():
    with Service(Settings(), Misbehaving) as running:
        yield running


@pytest.fixture(scope="module")
def local(service):
    return TestClient(create_app(Settings(), service), base_url="http://127.0.0.1:8000")


@pytest.fixture(scope="module")
def exposed(service):
    settings = Settings(host=ELSEWHERE, token=TOKEN, allowed_hosts=("Scanner.example",))
    return TestClient(create_app(settings, service), base_url=f"http://{ELSEWHERE}:8000")


def status(client, **headers):
    return client.post("/v1/qr/check", json={"payload": "x"}, headers=headers).status_code


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "localhost", "LOCALHOST.:1", "[::1]:8000"])
def test_loopback_is_answered_without_a_token(local, host):
    assert status(local, Host=host) == 200


@pytest.mark.parametrize(
    "host",
    [
        "evil.test",
        "localhost.evil.test",
        "127.0.0.1.evil.test",
        "evil.test@localhost",
        ELSEWHERE,
        "",
    ],
)
def test_another_host_is_refused(local, host):
    assert status(local, Host=host) == 403
    assert local.get("/", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ("http://127.0.0.1:8000", 200),
        ("http://127.0.0.1:8001", 403),
        ("http://127.0.0.1:8000.evil.test", 403),
        ("https://evil.test", 403),
        ("null", 403),
    ],
)
def test_only_the_servers_own_pages_may_ask(local, origin, expected):
    assert status(local, Origin=origin) == expected


@pytest.mark.parametrize(
    "settings",
    [
        Settings(host=ELSEWHERE),
        Settings(host="0.0.0.0"),
        Settings(host="::"),
        Settings(host=""),
        Settings(host="scanner.example"),
        Settings(host=ELSEWHERE, token="short"),
        Settings(allowed_hosts=("scanner.example",)),
    ],
)
def test_serving_others_without_a_good_token_is_refused_before_binding(settings, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It tried to bind."))
    with pytest.raises(VedetteError, match="VEDETTE_TOKEN"), open_server(settings):
        pass


@pytest.mark.parametrize(
    ("authorization", "expected"),
    [
        (f"Bearer {TOKEN}", 200),
        (f"bearer {TOKEN}", 200),
        (f"Bearer {TOKEN[:-1]}", 401),
        (f"Bearer {TOKEN}x", 401),
        (f"Basic {TOKEN}", 401),
        (TOKEN, 401),
        ("Bearer é".encode(), 401),
        ("", 401),
    ],
)
def test_the_token_must_be_exact(exposed, authorization, expected):
    assert status(exposed, Authorization=authorization) == expected


def test_only_the_pages_and_health_are_open_without_the_token(exposed):
    assert exposed.get("/static/page.js").status_code == 200
    routes = [route for route in exposed.app.routes if hasattr(route, "methods")]
    answers = {r.path: exposed.request(min(r.methods), r.path).status_code for r in routes}
    open_paths = {path for path, code in answers.items() if code != 401}
    assert open_paths == {"/", "/docs", "/healthz", "/openapi.json", "/page/detectors"}
    assert exposed.get("/metrics", headers=BEARER).status_code == 200


def test_a_name_must_be_allowed_even_with_the_token(exposed):
    assert (
        status(exposed, Host="scanner.example", Origin="https://scanner.example", **BEARER) == 200
    )
    assert status(exposed, Host="198.51.100.1:8000", **BEARER) == 200
    assert status(exposed, Host="evil.test", **BEARER) == 403


def test_openapi_tells_of_the_token_where_there_is_one(local, exposed):
    def security(client):
        return client.get("/openapi.json").json()["paths"]["/v1/qr/scan"]["post"].get("security")

    assert (security(local), security(exposed)) == (None, [{"HTTPBearer": []}])


def test_refusals_carry_the_content_policy_too(exposed):
    for answer in (exposed.get("/"), exposed.get("/metrics")):
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
        assert answer.headers["Cache-Control"] == "no-store"
