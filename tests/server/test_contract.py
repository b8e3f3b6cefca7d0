"""Generated requests, valid and not, get the answers that the OpenAPI document describes."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings

from tests.cli.running import BAD, POSTER


@pytest.fixture(scope="module")
def document(api, program):
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    schema.config.update(base_url=program.address, request_timeout=120)
    return schema


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode), ids=lambda mode: mode.value)
def test_every_route_keeps_to_its_description(document, mode):
    routes = [result.ok() for result in document.get_all_operations()]
    assert {"/v1/qr/scan", "/v1/qr/check", "/healthz", "/metrics"} <= {r.path for r in routes}
    # A route that takes nothing cannot be asked wrongly.
    for route in (r for r in routes if r.body or mode.is_positive):

        @given(route.as_strategy(generation_mode=mode))
        @settings(max_examples=40, suppress_health_check=list(HealthCheck))
        def keeps_to_it(case):
            assert "input.crashed" not in case.call_and_validate().text

        keeps_to_it()


def test_a_full_report_keeps_to_its_description(document):
    scanned = document["/v1/qr/scan"]["POST"].Case(body={"file": POSTER.read_bytes()})
    checked = document["/v1/qr/check"]["POST"].Case(body={"payload": BAD})
    scanned, checked = scanned.call_and_validate(), checked.call_and_validate()
    assert checked.json()["details"]["codes"][0]["reasons"]
    assert scanned.json()["details"]["codes"][0]["corners"]
    described = document.raw_schema["components"]["schemas"]
    assert list(scanned.json()) == list(described["QrReport"]["properties"])
    assert list(scanned.json()["details"]["codes"][0]) == list(described["Code"]["properties"])
