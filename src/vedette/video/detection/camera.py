"""What was learned about one camera, and its place in a bundle."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from vedette.core.bundle import Bundle, write_bundle
from vedette.core.errors import BundleError
from vedette.video.detection.events import ALARM_SCORE
from vedette.video.detection.evidence import CALM
from vedette.video.detection.frames import SLOW_GAP_SECONDS, Array, Frame, Size, resolution
from vedette.video.detection.habits import Habits

_FILE = "camera.npz"
_VERSION = 1
_NUMBERS = ("seconds", "movement_seconds", "threshold", "same_view", "detail", "frozen_seconds")


@dataclass(frozen=True, eq=False)
class Camera:
    """Statistics of a camera's normal footage. It holds no picture."""

    size: Size
    resolutions: tuple[int, ...]  # of the normal footage
    seconds: float
    movement_seconds: float
    habits: Habits
    threshold: float  # the evidence at which a frame is unusual
    edges: Array  # the mean edge map
    same_view: float  # the least likeness to it that is still this view
    detail: float
    frozen_seconds: float | None  # how long identical pictures may last; None: for ever

    def habits_for(self, frame: Frame, gap_seconds: float) -> Habits:
        """Another resolution blurs figures, and a long gap leaves their energy behind them."""
        if resolution(frame, self.size) in self.resolutions and gap_seconds <= SLOW_GAP_SECONDS:
            return self.habits
        return self.habits.at_any_sharpness()

    def score(self, evidence: float) -> float:
        """Evidence on a fixed scale: 0 for calm, `ALARM_SCORE` at the threshold, and up to 1."""
        if evidence < self.threshold:
            return ALARM_SCORE * max(evidence - CALM, 0) / (self.threshold - CALM)
        return 1 - (1 - ALARM_SCORE) * math.exp(self.threshold - evidence)

    def save(
        self,
        folder: Path,
        files: Mapping[str, bytes] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> Bundle:
        """Write a bundle, with any further `files` and `settings` beside the camera's."""
        arrays = io.BytesIO()
        np.savez_compressed(arrays, edges=self.edges, **vars(self.habits))
        facts = {name: getattr(self, name) for name in ("size", "resolutions", *_NUMBERS)}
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
        try:
            if facts["version"] != _VERSION:
                raise BundleError(f"{bundle.folder} was made by a later Vedette; upgrade Vedette.")
            arrays = np.load(io.BytesIO(bundle.read(_FILE)))
            width, height = facts["size"]
            return cls(
                size=(width, height),
                resolutions=tuple(facts["resolutions"]),
                habits=Habits(*(arrays[field.name] for field in fields(Habits))),
                edges=arrays["edges"],
                **{name: facts[name] for name in _NUMBERS},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"{bundle.folder} is damaged; copy or learn it again.") from error
