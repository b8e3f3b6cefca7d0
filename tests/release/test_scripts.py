"""`scripts/vedette` on a tiny project, with real pip and no index."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
PYPROJECT = """[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project.optional-dependencies]
video = ["codec"]
"""
BACKEND = """import os, shutil
def build_editable(folder, config_settings=None, metadata_directory=None):
    return os.path.basename(shutil.copy("wheels/vedette-1-py3-none-any.whl", folder))
"""
PROGRAM = """import importlib.util, sys, reader
def main():
    print(reader.VERSION, bool(importlib.util.find_spec("codec")), sys.stdin.read())
"""


def write_wheel(folder, name, version, code, more="", scripts=""):
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
        "RECORD": f"{name}.py,,\n",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", code)
        for file, content in files.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file}", content)


@pytest.fixture
def checkout(tmp_path):
    root = shutil.copytree(SCRIPTS, tmp_path / "my checkout" / "scripts").parent
    (root / "pyproject.toml").write_text(PYPROJECT)
    (root / "backend.py").write_text(BACKEND)
    (root / "constraints.txt").write_text("reader==1\n")
    (wheels := root / "wheels").mkdir()
    needs = "Provides-Extra: video\nRequires-Dist: reader\nRequires-Dist: codec; extra == 'video'\n"
    write_wheel(wheels, "vedette", 1, PROGRAM, needs, "vedette = vedette:main")
    write_wheel(wheels, "codec", 1, "")
    for version in (1, 2):
        write_wheel(wheels, "reader", version, f"VERSION = {version}  # {'x' * version}")
    return root


def run(root, script, *arguments):
    place = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": (root / "wheels").as_uri()}
    command = [root / "scripts" / script, *arguments]
    done = subprocess.run(
        command, env=os.environ | place, input="piped", capture_output=True, text=True
    )
    return done.stdout.strip() or done.stderr.splitlines()[-1], "Installing" in done.stderr


def test_it_installs_only_when_needed_and_recovers(checkout):
    assert run(checkout, "vedette", "qr") == ("1 False piped", True)
    assert run(checkout, "vedette", "qr") == ("1 False piped", False)

    # An extra that cannot be had leaves the rest working.
    codec = next(checkout.glob("wheels/codec*"))
    away = codec.rename(checkout / "away")
    assert run(checkout, "vedette", "video")[0].startswith("Error: The install did not finish")
    assert run(checkout, "vedette", "qr") == ("1 False piped", False)

    # This is what pip leaves when it is killed in the middle of a package.
    away.rename(codec)
    site = next(checkout.glob(".venv/lib/*/site-packages"))
    (site / "reader.py").unlink()
    (site / "reader-1.dist-info" / "INSTALLER").unlink()
    assert run(checkout, "vedette", "video") == ("1 True piped", True)

    (checkout / "constraints.txt").write_text("reader==2\n")
    (site / "codec.py").unlink()
    shutil.rmtree(site / "codec-1.dist-info")
    assert run(checkout, "vedette", "qr") == ("2 True piped", True)


def test_an_unknown_extra_is_refused_before_any_work(checkout):
    assert run(checkout, "install", "vidoe") == ("Error: Vedette has no extra named vidoe.", False)
