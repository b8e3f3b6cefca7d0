"""What all five detectors do alike."""

import json
from importlib import import_module

import pytest
from typer.main import get_command

from tests.cli.running import vedette
from vedette.cli.main import program

pytestmark = pytest.mark.parametrize("detector", ["qr", "ddos", "malware", "video", "essay"])


@pytest.fixture
def paths(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "<i>empty").touch()
    (tmp_path / "bare").mkdir()
    return [folder, tmp_path / "bare", tmp_path / "missing"]


def test_scan_has_the_common_options(detector):
    scan = get_command(program()).commands[detector].commands["scan"]
    offered = {name for parameter in scan.params for name in parameter.opts}
    assert {"--json", "--html", "--model", "--workers", "--out", "--ray"} <= offered


def test_every_public_name_loads(detector):
    package = import_module(f"vedette.{detector}")
    assert all(getattr(package, name) for name in package.__all__)
    assert not hasattr(package, "absent")


def test_python_the_command_and_the_page_agree_on_what_cannot_be_read(detector, paths, tmp_path):
    package, page = import_module(f"vedette.{detector}"), tmp_path / "report.html"
    done = vedette(detector, "scan", *paths, "--json", "--html", page, "--workers", 1)
    assert (done.returncode, done.stderr) == (1, "3 inputs: 3 UNREADABLE\n")
    expected = [json.loads(line) for line in done.stdout.splitlines()]
    assert [report.to_dict() for report in package.scan_many(*paths)] == expected
    assert [report["reasons"][0]["code"] for report in expected] == [
        "input.empty",
        "input.empty",
        "input.not_found",
    ]
    assert page.read_text().count(">UNREADABLE</span>") == 3
    assert "<i>" not in page.read_text()
