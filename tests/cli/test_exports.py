import json
import os
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
import stix2
import stix2validator

from tests.cli.running import BAD, GOOD, reports, save_code, vedette
from vedette import qr
from vedette.cli.qr import ecs
from vedette.core.report import Reason
from vedette.qr.results import scan_report

SCHEMAS = Path(__file__).parent / "schemas"
PAYLOADS = [
    GOOD,
    BAD,
    f"{BAD}?q=it's\\&password=hunter2",
    f"{BAD}/o'brien",
    "https://bit.ly/3xYzAbC",
    "WIFI:T:WPA;S:Cafe;P:hunter2;;",
    "javascript:alert('ü')",
    " ",
]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The output of `check` and of `scan`, by format."""
    folder = tmp_path_factory.mktemp("files")
    for name, payload in (("a.png", BAD), ("b.png", BAD), (os.fsdecode(b"c\xff.png"), GOOD)):
        save_code(folder / name, payload)
    (folder / "empty.png").touch()
    return {
        form: (vedette("qr", "check", *PAYLOADS, form), vedette("qr", "scan", folder, form))
        for form in ("--ecs", "--stix")
    }


@pytest.fixture(scope="module")
def ecs_fields():
    if not (shutil.which("node") and (SCHEMAS / "node_modules").is_dir()):
        pytest.skip("Elastic's schema is missing; run: npm install --prefix tests/cli/schemas")
    program = (
        "const e = require('@elastic/ecs'); console.log(JSON.stringify([e.EcsVersion, e.EcsFlat]))"
    )
    return json.loads(subprocess.check_output(["node", "-e", program], cwd=SCHEMAS))


def flat(event, prefix=""):
    for name, value in event.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def test_every_ecs_field_is_as_elastics_schema_defines_it(exported, ecs_fields):
    version, schema = ecs_fields
    types = {"long": int, "float": float}
    for event in (event for done in exported["--ecs"] for event in reports(done)):
        fields = {name: value for name, value in flat(event) if not name.startswith("vedette.")}
        assert {name for name in schema if schema[name].get("required")} <= set(fields)
        assert fields["ecs.version"] == version
        assert datetime.fromisoformat(fields["@timestamp"]).tzinfo
        for name, value in fields.items():
            rule = schema[name]
            assert isinstance(value, list) == ("array" in rule["normalize"]), name
            choices = [c["name"] for c in rule.get("allowed_values", [])]
            choices += rule.get("expected_values", [])
            for item in value if isinstance(value, list) else [value]:
                assert isinstance(item, types.get(rule["type"], str)), name
                assert not choices or item in choices, name


def test_ecs_has_an_event_for_every_input_and_an_alert_for_a_flagged_one(exported):
    checked, scanned = map(reports, exported["--ecs"])
    assert len(checked) == len(PAYLOADS)
    assert [event["event"]["kind"] for event in checked[:2]] == ["event", "alert"]
    assert checked[1]["threat"]["indicator"]["url"]["full"] == BAD
    assert [event["event"]["outcome"] for event in scanned] == ["success"] * 3 + ["failure"]
    assert scanned[2]["file"]["path"].encode().endswith(b".png")


def test_ecs_never_calls_an_input_clear_that_was_not_fully_read():
    gap = Reason("input.damaged", "A part is damaged.")
    report = scan_report("a.pdf", qr.check(GOOD).details.codes, [gap])
    [event] = map(json.loads, ecs.lines(report, typed=False))
    assert (event["vedette"]["status"], event["vedette"]["level"]) == ("incomplete", "inconclusive")
    assert event["event"]["severity"] > 0


@pytest.mark.parametrize("which", [0, 1], ids=["check", "scan"])
def test_the_standards_own_libraries_accept_the_stix_bundle(exported, which):
    text = exported["--stix"][which].stdout
    results = stix2validator.validate_string(text, stix2validator.ValidationOptions(version="2.1"))
    assert results.is_valid, [str(error) for error in results.errors]
    assert len(stix2.parse(text, allow_custom=False).objects) == len(json.loads(text)["objects"])


def test_stix_holds_the_flagged_codes_and_what_was_not_read(exported):
    checked, scanned = (json.loads(done.stdout)["objects"] for done in exported["--stix"])
    patterns = [item["pattern"] for item in checked if item["type"] == "indicator"]
    assert (len(patterns), patterns[0]) == (4, f"[url:value = '{BAD}']")
    kinds = [item["type"] for item in scanned]
    assert [kinds.count(kind) for kind in ("file", "sighting", "note")] == [1, 2, 1]


def test_exports_mask_secrets_and_keep_the_exit_code(exported):
    for done in (*exported["--ecs"], *exported["--stix"]):
        assert done.returncode == 3
        assert "hunter2" not in done.stdout
