import json
from dataclasses import fields

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.cli.running import BAD, CASES, GOOD, POSTER, save_code, vedette
from tests.server.serving import connect
from vedette import qr
from vedette.core.inputs import Input
from vedette.server import qr as served
from vedette.server.qr_requests import QrSignals
from vedette.server.settings import Scanning


def scan(api, name, content, detector="qr", **query):
    return api.post(f"/v1/{detector}/scan", files={"file": (name, content)}, params=query)


@pytest.mark.parametrize(
    "path", [POSTER, CASES / "carriers" / "mail_zip.eml"], ids=lambda path: path.name
)
def test_a_file_gets_the_report_that_python_gives(api, path):
    expected = qr.Scanner().scan(Input(path.name, path.read_bytes())).to_dict()
    assert expected["details"]["codes"]
    assert scan(api, path.name, path.read_bytes()).json() == expected


@pytest.mark.parametrize("text", [None, "Scan to verify your account"])
def test_a_payload_gets_the_report_that_python_gives(api, text):
    answer = api.post("/v1/qr/check", json={"payload": BAD, "text": text})
    assert answer.json() == qr.Checker().check(BAD, text or "").to_dict()


def test_a_list_gets_the_reports_that_python_gives_in_order(api):
    payloads = ["https://shop.example/", "", "https://paypal.com.pay.example/login", "Hello"]
    answer = api.post("/v1/qr/check-many", json={"payloads": payloads})
    assert answer.json() == [report.to_dict() for report in qr.check_many(payloads)]


@pytest.mark.parametrize(("count", "status"), [(0, 422), (1000, 200), (1001, 422)])
def test_a_list_holds_one_to_a_thousand_payloads(api, count, status):
    assert api.post("/v1/qr/check-many", json={"payloads": ["a"] * count}).status_code == status


def test_a_caller_may_supply_signals_as_in_python(api):
    assert list(QrSignals.model_fields) == [field.name for field in fields(qr.Signals)]
    link, young = "https://shop.example/", {"domain_age_days": 2, "certificate_valid": False}
    report = api.post("/v1/qr/check", json={"payload": link, "signals": young}).json()
    assert report == qr.check(link, signals=qr.Signals(**young)).to_dict()
    assert "qr.new_domain" in [reason["code"] for reason in report["reasons"]]


def test_signals_can_say_where_a_short_link_leads(api):
    hops = [{"redirect": BAD}, {"link": BAD, "failures": ["The registry did not answer."]}]
    report = api.post("/v1/qr/check", json={"payload": "https://bit.ly/3abc", "signals": hops})
    (code,) = report.json()["details"]["codes"]
    assert code["domain"] == "verify-account.test"
    assert "The registry did not answer." in [reason["message"] for reason in code["reasons"]]


def test_a_feed_counts_from_the_next_request_even_for_a_cached_file(api, program, tmp_path):
    link = f"{GOOD}listed"
    picture = save_code(tmp_path / "code.png", link).read_bytes()
    (tmp_path / "feed.txt").write_text(link)

    def listed():
        answers = api.post("/v1/qr/check", json={"payload": link}), scan(api, "a", picture)
        return [a.json()["label"] == "BLOCK" and "our-feed" in a.text for a in answers]

    assert listed() == [False, False]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VEDETTE_HOME", str(program.log.parent / "home"))
        vedette("qr", "feeds", "import", tmp_path / "feed.txt", "--name", "our-feed")
        assert listed() == [True, True]
        vedette("qr", "feeds", "remove", "our-feed")
    assert listed() == [False, False]


def test_without_the_cache_a_worker_stores_nothing(home):
    served.load_scanner(Scanning(cache=False))
    assert list(home.iterdir()) == []
    served.load_scanner(Scanning())
    assert list(home.iterdir()) != []


def test_the_api_gives_secrets_exactly(api):
    payload = "WIFI:T:WPA;S:cafe;P:hunter2-secret;;"
    report = api.post("/v1/qr/check", json={"payload": payload}).json()
    assert report["details"]["codes"][0]["payload"] == payload


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7 and no more"], ids=["empty", "damaged"])
def test_a_file_that_cannot_be_read_is_a_report_and_never_clear(api, content):
    answer = scan(api, "übung ✓.pdf", content)
    assert answer.status_code == 200
    report = answer.json()
    assert report["input"] == "übung ✓.pdf"
    assert (report["status"], report["level"]) == ("unreadable", "inconclusive")


@pytest.mark.parametrize(
    ("request_", "status", "told"),
    [
        ({"json": {"text": "no payload"}}, 422, "body.payload: Field required"),
        ({"json": {"payload": BAD, "txet": "typo"}}, 422, "body.txet"),
        ({"json": {"payload": 7}}, 422, "valid string"),
        ({"json": {"payload": BAD, "signals": {"domain_age": 2}}}, 422, "signals.0.domain_age"),
        ({"json": {"payload": BAD, "signals": {"domain_age_days": -1}}}, 422, "equal to 0"),
        ({"json": {"payload": BAD, "signals": [{}] * 65}}, 422, "at most 64"),
        ({"data": {"payload": BAD}}, 422, "Content-Type: application/json"),
        ({"json": {"payload": "x" * 1_000_001}}, 413, "1,000,000 bytes"),
    ],
)
def test_a_wrong_request_is_told_what_is_wrong_without_being_quoted(api, request_, status, told):
    answer = api.post("/v1/qr/check", **request_)
    assert answer.status_code == status
    assert told in answer.json()["detail"]
    assert "paypal" not in answer.text


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(rb'{"payload": "\ud800"}', id="half a character"),
        pytest.param(rb'{"payload": "a.test", "text": "\ud800"}', id="half in the text"),
        pytest.param(rb'{"payload": "a.test", "\ud800": 1}', id="half in a key"),
        pytest.param(b'{"payload": "\xff"}', id="not UTF-8"),
        pytest.param(b"[" * 100_000, id="deep"),
        pytest.param(b'{"payload": NaN}', id="NaN"),
        pytest.param(b'{"payload": "a.test", "signals": {"domain_age_days": NaN}}', id="NaN days"),
        pytest.param(rb'{"payload": "a.test", "signals": {"redirect": "\ud800"}}', id="half a hop"),
    ],
)
def test_odd_json_breaks_nothing(api, body):
    answer = api.post("/v1/qr/check", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code in (200, 400, 422)
    assert "input.crashed" not in json.dumps(answer.json())


@pytest.mark.parametrize(
    "request_", [{"content": b"bare"}, {"data": {"file": "a.png"}}, {"files": {"image": b"x"}}]
)
def test_a_file_sent_another_way_is_told_the_right_one(api, request_):
    answer = api.post("/v1/qr/scan", **request_)
    assert answer.status_code == 422
    assert "curl -F file=@" in answer.json()["detail"]


def test_the_size_limit_is_exact(api):
    assert scan(api, "a", bytes(3_000_000)).status_code == 200
    for size in (3_000_001, 9_000_000):
        answer = scan(api, "a", bytes(size))
        assert answer.status_code == 413
        assert "--max-bytes" in answer.json()["detail"]


def test_metrics_count_reports_and_name_nothing_that_was_sent(api):
    def samples():
        families = text_string_to_metric_families(api.get("/metrics").text)
        return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}

    alerts = ("vedette_reports_total", "alert", "ok", "qr")
    before = samples().get(alerts, 0)
    api.post("/v1/qr/check", json={"payload": "javascript:paypal()"})
    assert api.get("/paypal").status_code == 404
    after = samples()
    assert after[alerts] == before + 1
    assert after["vedette_workers_ready", "scan"] == 1
    assert "paypal" not in str(after)


def test_nothing_that_was_sent_is_logged_or_left_on_disk(api, program, tmp_path):
    marker = "zq7marker"
    picture = save_code(tmp_path / "code.png", f"https://{marker}.test/").read_bytes()
    assert marker in scan(api, f"{marker}.png", picture + bytes(2_000_000)).text
    scan(api, marker, f"%PDF-1.7 {marker}".encode())
    api.post("/v1/qr/check", json={"payload": f"https://{marker}.test/", "text": marker})
    api.post(f"/v1/qr/check?{marker}", json={marker: marker})
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert api.post("/v1/qr/scan", content=marker, headers=form).status_code == 400
    with connect(program.address) as connection:
        connection.sendall(f"{marker}\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)

    kept = [path for path in program.log.parent.rglob("*") if path.is_file()]
    assert program.log in kept
    assert [path for path in kept if marker.encode() in path.read_bytes()] == []
    assert "Traceback" not in program.log.read_text()
