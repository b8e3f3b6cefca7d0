"""Learns a camera from its normal footage."""

from collections.abc import Iterable

import numpy as np

from vedette.core.errors import InputError
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import Frame, working_size
from vedette.video.detection.front import FrontEnd
from vedette.video.detection.landmarks import edge_map

MIN_SECONDS = 3.0


def learn(clips: Iterable[Iterable[Frame]]) -> Camera:
    """What is usual in these clips, which must hold nothing unusual."""
    size, seconds, speeds, edges = None, 0.0, [], np.zeros(1)
    for clip in clips:
        front = None
        for frame in clip:
            size = size or working_size(*frame.pixels.shape[1::-1])
            front = front or FrontEnd(size)
            if view := front.see(frame):
                seconds += view.gap_seconds
                edges = edges + edge_map(view.picture)
                if len(view.points.places) >= 5:
                    speeds.append(np.sort(np.hypot(*view.points.velocities.T))[-5])
    if size is None or seconds < MIN_SECONDS:
        raise InputError("video.too_short", f"Learning needs {MIN_SECONDS:.0f} seconds of footage.")
    return Camera(size, seconds, len(speeds) / 10, 1.3 * float(max(speeds, default=10)), edges)
