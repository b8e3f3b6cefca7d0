import json
import pickle
import shlex
import sys

import pytest

from vedette.core.errors import VedetteError
from vedette.core.extras import install_command, needs_extra

PIP = [sys.executable, "-m", "pip", "install"]
METADATA = """Name: vedette
Version: 1
Requires-Dist: numpy>=2
Requires-Dist: av>=19; extra == 'video'
Requires-Dist: ray[data]>=2; extra == 'ray'
Requires-Dist: torch; extra == 'train'
"""
GIT = {"vcs_info": {"vcs": "git", "commit_id": "c0ffee", "requested_revision": "main"}}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Records an install as an installer would, and gives the words of the command for it."""

    def record(origin, installer="pip"):
        (folder := tmp_path / "site" / "vedette-1.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(METADATA)
        (folder / "INSTALLER").write_text(installer)
        if origin:
            (folder / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(folder.parent)
        return shlex.split(install_command(["video", "ray"]))

    return record


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "Ada's files" / "scripts").mkdir(parents=True)
    (folder / "install").touch()
    return folder.parent


def test_a_checkouts_own_environment_is_left_to_its_script(installed, source, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(source / ".venv"))
    words = installed({"url": source.as_uri(), "dir_info": {"editable": True}})
    assert words == [str(source / "scripts" / "install"), "video,ray"]


@pytest.mark.parametrize("editable", [True, False])
def test_a_folder_is_installed_as_it_was(installed, source, editable):
    words = installed({"url": source.as_uri(), "dir_info": {"editable": editable}})
    assert words == [*PIP, *["-e"] * editable, f"{source}[video,ray]"]


@pytest.mark.parametrize(
    ("origin", "address"),
    [
        ({"url": "https://git.example/v", **GIT}, "git+https://git.example/v@c0ffee"),
        (
            {"url": "ssh://git@git.example/all", "subdirectory": "v", **GIT},
            "git+ssh://git@git.example/all@c0ffee#subdirectory=v",
        ),
        ({"url": "https://files.example/v.whl", "archive_info": {}}, "https://files.example/v.whl"),
    ],
)
def test_an_address_gives_the_same_copy(installed, origin, address):
    assert installed(origin) == [*PIP, f"vedette[video,ray] @ {address}"]


@pytest.mark.parametrize("origin", [None, {"url": "file:///gone/v.whl", "archive_info": {}}])
def test_without_a_source_the_extras_own_packages_are_named(installed, origin):
    assert installed(origin) == [*PIP, "av>=19", "ray[data]>=2"]


def test_uv_keeps_what_it_installed(installed):
    assert installed(None, "uv")[:5] == ["uv", "pip", "install", "--python", sys.executable]


def test_the_outermost_need_names_all_that_is_wanted_and_survives_a_worker():
    with pytest.raises(VedetteError) as caught, needs_extra("train,video"), needs_extra("video"):
        raise ModuleNotFoundError(name="transformers.models")
    assert isinstance(caught.value, ImportError)
    command = install_command(["pretrained", "video"])
    message = f"This needs transformers, which is not installed. Run: {command}"
    assert str(pickle.loads(pickle.dumps(caught.value))) == message


def test_a_missing_module_of_our_own_is_not_blamed_on_an_extra():
    with pytest.raises(ModuleNotFoundError, match="No module named"), needs_extra("train"):
        __import__("vedette.gone")
