"""Flag abnormal events in the footage of a fixed camera. Nobody is recognised or identified."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from vedette.core.lazy import lazy_names

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from vedette.core.inputs import StrPath
    from vedette.video.detection.zones import Zone
    from vedette.video.lessons import Lesson
    from vedette.video.results import Details, Interval, News, ScanReport
    from vedette.video.scanner import Scanner
    from vedette.video.settings import Settings, zone

__all__ = [
    "Details",
    "Interval",
    "Lesson",
    "News",
    "ScanReport",
    "Scanner",
    "Settings",
    "learn",
    "scan",
    "scan_many",
    "zone",
]

_HOMES = {
    "Lesson": ".lessons",
    "Scanner": ".scanner",
    **dict.fromkeys(("Settings", "zone"), ".settings"),
    **dict.fromkeys(("Details", "Interval", "News", "ScanReport"), ".results"),
}
__getattr__ = lazy_names(__name__, _HOMES)


def scan(
    source: StrPath | bytes, *, model: StrPath | None = None, frames: bool = False
) -> ScanReport:
    """Find the events in a video, given by its path or its content, or in a folder of frames.

    Without `model`, a bundle from `learn`, the opening stretch is learned from and not examined.
    `frames` adds a score for each frame. For streams, zones or pictures, make a `Scanner`.
    """
    from vedette.video.scanner import Scanner
    from vedette.video.settings import Settings

    return Scanner(model).scan(source, Settings(frames=frames))


def scan_many(
    *paths: StrPath, model: StrPath | None = None, frames: bool = False
) -> Iterator[ScanReport]:
    """A report for each video, and each video or folder of frames below a folder."""
    from vedette.video.scanner import Scanner
    from vedette.video.settings import Settings

    return Scanner(model).scan_many(*paths, settings=Settings(frames=frames))


def learn(
    clips: StrPath | bytes | Iterable[StrPath | bytes],
    out: StrPath,
    *,
    fps: float | None = None,
    seconds: float | None = None,
    zones: Sequence[Zone] = (),
    masks: Sequence[Zone] = (),
) -> Lesson:
    """Learn what is usual for one camera from its normal footage, and write a bundle to `out`.

    `fps` is the rate of a folder's frames. `seconds` limits what is read of each clip or stream.
    `zones` and `masks` are kept in the bundle, and hold for its scans.
    """
    from vedette.video.lessons import learn_camera

    listed = [clips] if isinstance(clips, str | bytes | os.PathLike) else clips
    return learn_camera(listed, out, fps=fps, seconds=seconds, zones=zones, masks=masks)
