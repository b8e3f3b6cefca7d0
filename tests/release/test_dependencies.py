"""The lock file, and the licences of what it locks."""

import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
LOCK = (ROOT / "constraints.txt").read_text()
PINS = [Requirement(line) for line in LOCK.splitlines() if not line.startswith("#")]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_lock_holds_only_exact_versions_that_any_index_can_have():
    assert all(re.fullmatch(r"==[\w.]+", str(pin.specifier)) and not pin.url for pin in PINS)
    assert "://" not in LOCK


def test_the_lock_meets_every_requirement_of_the_project():
    lines = sum(PROJECT["optional-dependencies"].values(), PROJECT["dependencies"])
    for wanted in (Requirement(line) for line in lines if not line.startswith("vedette[")):
        name = canonicalize_name(wanted.name)
        versions = [str(pin.specifier)[2:] for pin in PINS if pin.name == name]
        assert versions, f"{wanted} is not locked: run scripts/lock"
        assert all(map(wanted.specifier.contains, versions)), f"{wanted}: run scripts/lock"


def test_the_lock_covers_what_its_packages_require():
    for pin in PINS:
        try:
            required = map(Requirement, distribution(pin.name).requires or ())
        except PackageNotFoundError:
            continue
        names = {canonicalize_name(r.name) for r in required if not r.marker or r.marker.evaluate()}
        assert names <= {pin.name for pin in PINS}, pin.name


@pytest.mark.parametrize(
    "declared",
    [
        "License-Expression: AGPL-3.0-only",
        "License-Expression: MIT AND GPL-2.0-or-later",
        "Classifier: License :: OSI Approved :: MIT License\n"
        "Classifier: License :: OSI Approved :: GNU Affero General Public License v3",
        "Summary: It names no licence",
    ],
)
def test_a_copyleft_or_unknown_licence_fails_the_check(declared, tmp_path):
    (record := tmp_path / "typer-99.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.4\nName: typer\nVersion: 99\n{declared}")
    done = subprocess.run(
        [sys.executable, ROOT / "scripts" / "licences.py"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.splitlines()[1][:9]) == (1, "typer 99:")
