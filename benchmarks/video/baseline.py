"""The baseline: DIS optical flow in 16-pixel cells, against each cell's normal speed, smoothed."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

PRESETS = {
    "medium": cv2.DISOPTICAL_FLOW_PRESET_MEDIUM,
    "fast": cv2.DISOPTICAL_FLOW_PRESET_FAST,
    "ultrafast": cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST,
}
_CELL = 16
_SMOOTHED_SECONDS = 1.0


def cell_speeds(path: Path, preset: str, size: tuple[int, int] | None = None) -> np.ndarray:
    """(frames, cells) of mean flow speed. The first frame repeats the second."""
    flow, speeds, before = cv2.DISOpticalFlow.create(PRESETS[preset]), [], None
    for picture in _pictures(path, size):
        if before is not None:
            speed = cv2.magnitude(*cv2.split(flow.calc(before, picture, None)))
            cells = (speed.shape[1] // _CELL, speed.shape[0] // _CELL)
            speeds.append(cv2.resize(speed, cells, interpolation=cv2.INTER_AREA).ravel())
        before = picture
    return np.array([speeds[0], *speeds])


def usual_speeds(normal: list[np.ndarray]) -> np.ndarray:
    """Each cell's high normal speed, with a floor for cells in which nothing moved."""
    high = np.quantile(np.concatenate(normal), 0.99, axis=0)
    return high + high.mean()


def scores(speeds: np.ndarray, usual: np.ndarray, fps: float) -> np.ndarray:
    """The fastest cell for its place, averaged over a second."""
    window = np.ones(min(len(speeds), round(_SMOOTHED_SECONDS * fps) | 1))
    peaks = (speeds / usual).max(axis=1)
    return np.convolve(peaks, window, "same") / np.convolve(np.ones_like(peaks), window, "same")


def _pictures(path: Path, size: tuple[int, int] | None) -> Iterator[np.ndarray]:
    converter = av.video.reformatter.VideoReformatter()
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            width, height = size or (frame.width, frame.height)
            grey = converter.reformat(frame, width, height, "gray", interpolation="AREA", threads=1)
            yield np.ascontiguousarray(grey.to_ndarray())
