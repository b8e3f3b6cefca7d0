"""What was learned about one camera, and its place in a bundle."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vedette.core.bundle import Bundle, write_bundle
from vedette.core.errors import BundleError
from vedette.video.detection.frames import Array, Frame, Size, grey_picture
from vedette.video.detection.landmarks import SAME_VIEW, edge_map, likeness

_FILE = "camera.npz"
_VERSION = 1


@dataclass(frozen=True, eq=False)
class Camera:
    """Statistics of a camera's normal footage. It holds no picture."""

    size: Size
    seconds: float
    movement_seconds: float
    threshold: float
    edges: Array

    def recognises(self, frame: Frame) -> bool:
        """Whether the frame shows this camera's view."""
        return likeness(edge_map(grey_picture(frame.pixels, self.size)), self.edges) >= SAME_VIEW

    def save(
        self,
        folder: Path,
        files: Mapping[str, bytes] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> Bundle:
        """Write a bundle, with any further `files` and `settings` beside the camera's."""
        arrays = io.BytesIO()
        np.savez_compressed(arrays, edges=self.edges)
        facts = {
            name: getattr(self, name)
            for name in ("size", "seconds", "movement_seconds", "threshold")
        }
        return write_bundle(
            "video",
            folder,
            {_FILE: arrays.getvalue(), **(files or {})},
            {"camera": {"version": _VERSION, **facts}, **(settings or {})},
        )

    @classmethod
    def load(cls, bundle: Bundle) -> "Camera":
        """The camera in a bundle."""
        if "camera" not in bundle.manifest:
            raise BundleError(f"{bundle.folder} holds no camera; make one with `video learn`.")
        facts = bundle.manifest["camera"]
        arrays = np.load(io.BytesIO(bundle.read(_FILE)))
        return cls(
            tuple(facts["size"]),
            facts["seconds"],
            facts["movement_seconds"],
            facts["threshold"],
            arrays["edges"],
        )
