"""Frames with their boxes drawn in: as a JPEG, and as a clip."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from vedette.video.detection.frames import Box
from vedette.video.reading.frames import Frame, Picture

_RED, _WHITE = (230, 40, 40), (255, 255, 255)
_THUMBNAIL_PIXELS = 640
_CLIP_PIXELS = (640, 1280)
_MILLISECOND = Fraction(1, 1000)


def _sized(frame: Frame, longest: int) -> tuple[int, int]:
    """Even on both sides, as H.264 needs."""
    width, height = (max(2, 2 * round(side * longest / max(frame.size) / 2)) for side in frame.size)
    return width, height


def _boxed(frame: Frame, size: tuple[int, int], boxes: Sequence[Box]) -> Picture:
    picture, line = frame.rgb(size), max(2, max(size) // 320)
    for box in boxes:
        left, top, right, bottom = np.rint(np.multiply(box, size * 2)).astype(int).tolist()
        corners = (left - 2 * line, top - 2 * line), (right + 2 * line, bottom + 2 * line)
        cv2.rectangle(picture, *corners, _WHITE, 2 * line)
        cv2.rectangle(picture, *corners, _RED, line)
    return picture


def thumbnail(frame: Frame, boxes: Sequence[Box]) -> bytes:
    """A JPEG of the frame."""
    picture = _boxed(frame, _sized(frame, _THUMBNAIL_PIXELS), boxes)
    _, jpeg = cv2.imencode(".jpg", picture[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 75))
    return jpeg.tobytes()


class ClipWriter:
    """An H.264 file, with a line of text in a strip below the picture."""

    def __init__(self, path: Path, first: Frame) -> None:
        self._size = _sized(first, int(np.clip(max(first.size), *_CLIP_PIXELS)))
        self._strip = 2 * (self._size[0] // 44)
        self._start = first.seconds
        self._last_stamp = -1
        # An absolute path, since FFmpeg takes a name with a colon in it for an address.
        self._file = av.open(str(path.absolute()), "w", "mp4", {"movflags": "faststart"})
        self._track = self._file.add_stream("libx264", 10, {"preset": "superfast", "crf": "25"})
        encoder = self._track.codec_context
        encoder.width, encoder.height = self._size[0], self._size[1] + self._strip
        encoder.time_base, encoder.thread_count = _MILLISECOND, 1

    def add(self, frame: Frame, boxes: Sequence[Box], text: str) -> None:
        """Append a frame, at its own time."""
        strip = np.zeros((self._strip, self._size[0], 3), np.uint8)
        origin, scale = (self._strip // 3, round(0.7 * self._strip)), self._strip / 52
        cv2.putText(strip, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, _WHITE, 1, cv2.LINE_AA)
        drawn = av.VideoFrame.from_ndarray(np.vstack([_boxed(frame, self._size, boxes), strip]))
        self._last_stamp = max(self._last_stamp + 1, round((frame.seconds - self._start) * 1000))
        drawn.pts, drawn.time_base = self._last_stamp, _MILLISECOND
        self._file.mux(self._track.encode(drawn))

    def close(self) -> None:
        """Finish the file."""
        with self._file:
            self._file.mux(self._track.encode(None))
