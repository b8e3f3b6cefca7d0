"""What the server is told when it starts."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vedette.core.bundle import MANIFEST
from vedette.core.errors import BundleError
from vedette.core.limits import DEFAULT_LIMITS, Limits


@dataclass(frozen=True)
class Scanning:
    """What a worker needs to know."""

    limits: Limits = DEFAULT_LIMITS
    models: Mapping[str, Path] = field(default_factory=dict)
    """Bundles to use in place of the shipped ones, by detector."""
    passwords: tuple[str, ...] = field(default=(), repr=False)
    cache: bool = True


@dataclass(frozen=True)
class Settings:
    """Where to listen, whom to answer and how much to take on."""

    host: str = "127.0.0.1"
    port: int = 0
    """With 0, the system picks a free one."""
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    """Further names that clients reach the server by."""
    workers: int = 1
    queue: int = 16
    """Files that may be arriving or waiting while every worker is busy."""
    scanning: Scanning = field(default_factory=Scanning)


def by_detector(folders: Iterable[Path]) -> dict[str, Path]:
    """Bundles, each under the detector that its manifest names."""
    models: dict[str, Path] = {}
    for folder in folders:
        try:
            detector = str(json.loads((folder / MANIFEST).read_bytes())["detector"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BundleError(
                f"{folder} is not a bundle: it has no readable {MANIFEST}."
            ) from error
        if models.setdefault(detector, folder) != folder:
            raise BundleError(f"Two bundles are for the {detector} detector; give one of them.")
    return models
