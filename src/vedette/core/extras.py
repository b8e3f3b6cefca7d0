"""What to tell a user whose install lacks an extra."""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vedette.core.errors import VedetteError

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_TRAINING_EXTRAS = {"essay": "pretrained", "video": "pretrained,video"}
_REQUIREMENT = re.compile(r"(.+?)\s*; extra == .(\w+).")


class MissingExtraError(VedetteError, ModuleNotFoundError):
    """A package of an extra is not installed. The message ends in the command that installs it."""


@contextmanager
def needs_extra(extras: str) -> Iterator[None]:
    """Turn a missing package into the command that installs `extras`, which commas separate."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package in ("", "vedette"):
            raise
        wanted = extras.split(",")
        # Only some presets and options take a pretrained model.
        if package in ("safetensors", "transformers") and "train" in wanted:
            wanted[wanted.index("train")] = "pretrained"
        raise MissingExtraError(
            f"This needs {package}, which is not installed. Run: {install_command(wanted)}",
            name=package,
        ) from error


def training_extras(detector: str) -> str:
    """All that a detector's `train` and `tune` need, so that one install is enough."""
    return _TRAINING_EXTRAS.get(detector, "train")


def install_command(extras: list[str]) -> str:
    """The shell command that adds extras to this very copy.

    It never asks an index for `vedette`: a package of that name there is somebody else's.
    """
    from importlib.metadata import PackageNotFoundError, distribution

    names = ",".join(extras)
    try:
        ours = distribution("vedette")
    except PackageNotFoundError:
        return shlex.join([*_installer(None), "-e", f"{Path(__file__).parents[3]}[{names}]"])
    # Installers record where a package came from, unless that was an index (PEP 610).
    origin = json.loads(ours.read_text("direct_url.json") or "{}")
    local = _local_path(origin.get("url", ""))
    if local and origin.get("dir_info", {}).get("editable"):
        script = local / "scripts" / "install"
        if script.exists() and Path(sys.prefix).resolve() == (local / ".venv").resolve():
            return shlex.join([str(script), names])
        target = ["-e", f"{local}[{names}]"]
    elif not origin or (local and not local.exists()):
        target = _requirements(ours, extras)
    elif local and "vcs_info" not in origin:
        target = [f"{local}[{names}]"]
    else:
        target = [f"vedette[{names}] @ {_address(origin)}"]
    return shlex.join([*_installer(ours), *target])


def _installer(ours: "Distribution | None") -> list[str]:
    from importlib.util import find_spec

    if ours and (ours.read_text("INSTALLER") or "").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    return ["pip", "--python", sys.executable, "install"]


def _local_path(url: str) -> Path | None:
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    parts = urlsplit(url)
    return Path(url2pathname(parts.path)) if parts.scheme == "file" else None


def _address(origin: dict[str, Any]) -> str:
    """A repository's address names the installed commit, so adding an extra upgrades nothing."""
    vcs = origin.get("vcs_info")
    address = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    folder = origin.get("subdirectory")
    return f"{address}#subdirectory={folder}" if folder else address


def _requirements(ours: "Distribution", extras: list[str]) -> list[str]:
    """The extras' own packages, for a copy whose source is unknown or gone."""
    found = filter(None, map(_REQUIREMENT.fullmatch, ours.requires or ()))
    return list(dict.fromkeys(match[1] for match in found if match[2] in extras))
