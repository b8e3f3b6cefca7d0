"""Read the text around codes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vedette.qr.reading.found import Corners
from vedette.qr.reading.geometry import Points, contains, rows_of
from vedette.qr.reading.ocr.detection import STRIDE, LineDetector
from vedette.qr.reading.ocr.lines import cut_strip, extent, orient
from vedette.qr.reading.ocr.recognition import LineRecognizer

_DETECTION_GAIN = 230
"""Lines are sought in this many pixels per pixel of the picture's mean side."""
_MAX_DETECTION_PIXELS = 750_000
_MAX_DETECTION_SIDE = 4096
_MAX_ENLARGEMENT = 1.5

_SQUEEZE = 0.8
"""Reading costs by the width of a line, and most type is still clear when narrowed this much."""
_SURE = 0.9
_MIN_CONFIDENCE = 0.5
_MAX_LINE_HEIGHTS = 1500
"""How much text is read, nearest to a code first: about 4,000 letters."""
_MAX_DISTANCE_RATIO = 2.0
"""A line belongs to its nearest code, and to any other that is at most this much further."""


@dataclass(frozen=True)
class _Line:
    text: str
    box: Points
    distances: NDArray[np.float64]
    """To each code, in pixels."""


class TextReader:
    """Holds the OCR models, which load on first use."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads

    @cached_property
    def _detector(self) -> LineDetector:
        return LineDetector(self._threads)

    @cached_property
    def _recognizer(self) -> LineRecognizer:
        return LineRecognizer(self._threads)

    def read(self, image: Image, codes: Sequence[Corners]) -> list[str]:
        """The text around each code, as lines in reading order."""
        if not codes:
            return []
        outlines = np.array(codes, dtype=np.float64)
        lines = self._read_lines(image, self._find_boxes(image, outlines), outlines)
        return [
            _in_reading_order([line for line in lines if _belongs(line, code)])
            for code in range(len(codes))
        ]

    def _find_boxes(self, image: Image, outlines: Points) -> list[Points]:
        pixels = _overview(image)
        scale = np.divide(pixels.shape[1::-1], image.size)
        _blank(pixels, outlines * scale)
        boxes = [box / scale for box in self._detector.find(pixels)]
        return [box for box in boxes if not any(contains(o, box.mean(axis=0)) for o in outlines)]

    def _read_lines(self, image: Image, boxes: list[Points], outlines: Points) -> list[_Line]:
        # A code may be stuck on sideways, so it only settles which way upright lines run.
        code_right = outlines[0, 1] - outlines[0, 0]
        rightward = np.array([1.0, 0.9 * np.sign(code_right[1]) or 0.5])
        placed = [(box, _distances(box, outlines)) for box in boxes]
        lines, budget = [], float(_MAX_LINE_HEIGHTS)
        for found, distances in sorted(placed, key=lambda pair: pair[1].min()):
            text, box = self._read_line(image, orient(found, rightward))
            length, height = extent(box)
            if text:
                lines.append(_Line(text, box, distances))
                rightward += (box[1] - box[0]) / length * len(text) / 10
            budget -= length / height + 2
            if budget < 0:
                break
        return lines

    def _read_line(self, image: Image, box: Points) -> tuple[str, Points]:
        """The text in a box, or "", and the box turned the way that it was read."""
        best = (_MIN_CONFIDENCE, "", box)
        for turned, squeeze in ((box, _SQUEEZE), (box, 1.0), (np.roll(box, 2, axis=0), _SQUEEZE)):
            text, confidence = self._recognizer.read(cut_strip(image, turned, squeeze=squeeze))
            if confidence > best[0]:
                best = (confidence, text, turned)
            if confidence >= _SURE:
                break
        return best[1:]


def _overview(image: Image) -> NDArray[np.uint8]:
    """The picture as RGB, at the size at which lines are sought."""
    side = math.sqrt(image.width * image.height)
    pixels = min(_DETECTION_GAIN * side, _MAX_DETECTION_PIXELS)
    scale = min(math.sqrt(pixels) / side, _MAX_ENLARGEMENT, _MAX_DETECTION_SIDE / max(image.size))
    width, height = (max(1, round(length * scale / STRIDE)) * STRIDE for length in image.size)
    reduced = np.asarray(image.reduce(max(1, int(1 / scale))).convert("RGB"))
    return np.asarray(cv2.resize(reduced, (width, height), interpolation=cv2.INTER_AREA))


def _blank(pixels: NDArray[np.uint8], outlines: Points) -> None:
    """Paint over each code in the colour around it, or it would be read as letters."""
    for outline in outlines:
        centre = outline.mean(axis=0)
        grown = np.rint(centre + (outline - centre) * 1.04).astype(np.int32)
        x, y = np.clip(grown, 0, np.subtract(pixels.shape[1::-1], 1)).T
        cv2.fillConvexPoly(pixels, grown, np.median(pixels[y, x], axis=0).tolist())


def _distances(box: Points, outlines: Points) -> NDArray[np.float64]:
    """The gap between a box and each code."""
    before, after = outlines.min(axis=1) - box.max(axis=0), box.min(axis=0) - outlines.max(axis=1)
    return np.asarray(np.linalg.norm(np.maximum(before, after).clip(min=0), axis=1))


def _belongs(line: _Line, code: int) -> bool:
    slack = extent(line.box)[1]
    return bool(line.distances[code] <= _MAX_DISTANCE_RATIO * line.distances.min() + slack)


def _in_reading_order(lines: list[_Line]) -> str:
    if not lines:
        return ""
    x, y = np.sum([line.box[1] - line.box[0] for line in lines], axis=0)
    rows = rows_of([line.box @ [(x, -y), (y, x)] for line in lines])
    return "\n".join(lines[index].text for row in rows for index in row)
