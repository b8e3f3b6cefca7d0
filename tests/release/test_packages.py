"""The built packages, installed and used far from the checkout. These download dependencies."""

import json
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.manual.samples import stock
from tests.needs import offline

ROOT = Path(__file__).parents[2]
SCANS = [
    ("qr", "poster.jpg", "alert"),
    ("ddos", "edge.pcap", "alert"),
    ("malware", "suspect.bin", None),
    ("essay", "essay.txt", None),
]

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="it downloads; set CI=1 to run it")


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


def tracked(*paths):
    listing = subprocess.check_output(["git", "ls-files", "-z", *paths], cwd=ROOT, text=True)
    return set(filter(None, listing.split("\0")))


class Plain:
    """An environment with the plain install, and a folder to work in."""

    def __init__(self, folder, source):
        self.folder, self.python = folder, folder / "my env" / "bin" / "python"
        uv("venv", "--python", sys.executable, folder / "my env")
        uv("pip", "install", "--python", self.python, "-c", ROOT / "constraints.txt", source)

    def run(self, program, *arguments):
        stock(self.folder, " ".join(arguments))
        # The product must turn telemetry off by itself.
        bare = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        command = [*offline(), self.python.with_name(program), *arguments]
        return subprocess.run(command, cwd=self.folder, env=bare, capture_output=True, text=True)

    def advice(self, program, *arguments):
        """The install command that a refusal ends in."""
        done = self.run(program, *arguments)
        assert done.returncode == (2 if program == "vedette" else 1), done.stderr
        assert program == "python" or done.stderr.startswith("Error: This needs "), done.stderr
        return done.stderr.splitlines()[-1].partition(" not installed. Run: ")[2]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    uv("build", "--out-dir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(built, tmp_path_factory):
    return Plain(tmp_path_factory.mktemp("wheel"), built[1])


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    return Plain(tmp_path_factory.mktemp("git"), f"vedette @ git+{ROOT.as_uri()}")


def test_the_packages_hold_every_file_of_the_source_and_nothing_stray(built):
    with tarfile.open(built[0]) as sdist, zipfile.ZipFile(built[1]) as wheel:
        in_sdist = {name.partition("/")[2] for name in sdist.getnames()}
        in_wheel = {f"src/{name}" for name in wheel.namelist() if ".dist-info/" not in name}
        licences = {Path(name).name for name in wheel.namelist() if "-info/licenses/" in name}
    beside = {".gitignore", "CHANGELOG.md", "README.md", "pyproject.toml", "PKG-INFO"}
    assert licences == {"LICENSE", "NOTICE"}
    assert in_wheel == tracked("src")
    assert in_sdist == in_wheel | licences | beside


@pytest.mark.parametrize("install", ["from_wheel", "from_git"])
@pytest.mark.parametrize(("detector", "sample", "level"), SCANS)
def test_the_plain_install_scans_with_no_network(request, install, detector, sample, level):
    done = request.getfixturevalue(install).run("vedette", detector, "scan", sample, "--json")
    report = json.loads(done.stdout or pytest.fail(done.stderr))
    assert (report["status"], report["level"]) == ("ok", level or report["level"])
    assert report["score"] is not None


def test_the_plain_install_has_no_torch_no_gpl_codec_and_needs_no_display(from_wheel):
    site = next(from_wheel.folder.glob("*/lib/*/site-packages"))
    names = {path.name.partition("-")[0] for path in site.iterdir()}
    assert {"vedette", "opencv_python_headless"} <= names
    assert not {"torch", "av", "opencv_python", "pillow_heif"} & names
    assert not [*site.glob("*.libs/libx26[45]*")]
    linked = subprocess.check_output(["ldd", *site.glob("cv2/*.so")], text=True)
    assert not any(name in linked for name in ("libGL", "libglib", "libxcb"))


@pytest.mark.parametrize(
    ("command", "extras"),
    [
        ("vedette video scan today.mp4", "video"),
        ("vedette video learn today.mp4 --out yard", "video"),
        ("vedette serve", "server"),
        ("vedette qr scan poster.jpg --ray local", "ray"),
        ("vedette qr train links.csv --out out", "train"),
        ("vedette qr train links.csv --out out --preset paper", "pretrained"),
        ("vedette qr evaluate links.csv --html report.html", "train"),
        ("vedette ddos train links.csv --out out", "train"),
        ("vedette malware tune quarantine --ray local", "train,ray"),
        ("vedette essay tune links.csv", "pretrained"),
        ("vedette video tune quarantine", "pretrained,video"),
        ("python -c __import__('vedette.video').video.scan(b'')", "video"),
        ("python -c __import__('vedette.training.samplers')", "train"),
    ],
)
def test_a_missing_extra_names_this_wheel_and_this_python(from_wheel, built, command, extras):
    expected = f"uv pip install --python '{from_wheel.python}' '{built[1]}[{extras}]'"
    assert from_wheel.advice(*command.split()) == expected


def test_the_command_for_an_extra_works_as_it_is_printed(from_git):
    scan = ["vedette", "video", "scan", "today.mp4"]
    advice = from_git.advice(*scan)
    assert f"'vedette[video] @ git+{ROOT.as_uri()}@" in advice
    path = f"{Path(find_uv_bin()).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(advice, shell=True, env=os.environ | {"PATH": path}, check=True)
    assert from_git.run(*scan).returncode == 3
