"""A model bundle: a folder of files, vouched for by `manifest.json`."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vedette.core.errors import BundleError
from vedette.core.outputs import make_folder

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CARD_FILE = "CARD.md"


@dataclass(frozen=True)
class Bundle:
    """An opened bundle. Files are checked against the manifest as they are read."""

    folder: Path
    manifest: Mapping[str, Any]

    def read(self, name: str) -> bytes:
        """The content of one of the bundle's files."""
        try:
            content = (self.folder / name).read_bytes()
        except OSError as error:
            raise BundleError(f"Cannot read {self.folder / name}: {error.strerror}.") from error
        if hashlib.sha256(content).hexdigest() != self.manifest["files"].get(name):
            raise BundleError(
                f"{self.folder / name} does not match its manifest; copy or train the bundle again."
            )
        return content


def shipped_folder(detector: str) -> Path:
    """Where the bundle that comes with the package lies."""
    return Path(__file__).parent.parent / "models" / detector


def open_bundle(detector: str, folder: Path | None = None) -> Bundle:
    """Open the bundle in `folder`, or the shipped one."""
    folder = folder or shipped_folder(detector)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, owner, _ = manifest["format_version"], manifest["detector"], manifest["files"]
    except OSError as error:
        raise BundleError(
            f"{folder} is not a bundle: cannot read {MANIFEST} ({error.strerror})."
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{folder / MANIFEST} is damaged; copy or train it again.") from error
    if version != FORMAT_VERSION:
        raise BundleError(
            f"{folder} has bundle format {version}, and this Vedette reads format "
            f"{FORMAT_VERSION}; upgrade Vedette."
        )
    if owner != detector:
        raise BundleError(f"{folder} is a bundle for the {owner} detector, not for {detector}.")
    return Bundle(folder, manifest)


def write_bundle(
    detector: str, folder: Path, files: Mapping[str, bytes], settings: Mapping[str, Any]
) -> Bundle:
    """Write `files`, then a manifest that holds their hashes and `settings`."""
    make_folder(folder)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = {
        "format_version": FORMAT_VERSION,
        "detector": detector,
        "files": {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)},
        **settings,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return open_bundle(detector, folder)
