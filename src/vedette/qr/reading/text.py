"""Read the text around codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL.Image import Image

from vedette.qr.reading.found import Corners
from vedette.qr.reading.geometry import Points, rows_of
from vedette.qr.reading.nearness import Neighbourhood
from vedette.qr.reading.ocr.detection import LineDetector
from vedette.qr.reading.ocr.lines import cut_strip, extent, orient
from vedette.qr.reading.ocr.recognition import MIN_SQUEEZE, LineRecognizer

_MAX_STRIP_PIXELS = 120_000
"""The total width of the lines read in one picture, nearest to a code first: 8,000 letters."""


@dataclass(frozen=True)
class _Line:
    text: str
    box: Points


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
        near = Neighbourhood(codes)
        lines = _in_reading_order(self._read_lines(image, np.array(codes, dtype=np.float64), near))
        return near.texts((line.text, line.box.tolist()) for line in lines)

    def _read_lines(self, image: Image, codes: Points, near: Neighbourhood) -> list[_Line]:
        # A code may be stuck on sideways, so it only suggests which way upright lines run.
        # Each line that is read then adds its own direction.
        rightward = np.array([1.0, 0.5 if codes[0, 1, 1] >= codes[0, 0, 1] else -0.5])
        boxes = self._detector.find(image, codes)
        lines, budget, squeeze = [], _MAX_STRIP_PIXELS, MIN_SQUEEZE
        for found in sorted(boxes, key=lambda box: min(near.gaps(box.tolist()))):
            box = orient(found, rightward)
            reading = self._recognizer.read(cut_strip(image, box), squeeze)
            if reading.text:
                box = np.roll(box, 2, axis=0) if reading.upside_down else box
                lines.append(_Line(reading.text, box))
                rightward += (box[1] - box[0]) / extent(box)[0] * len(reading.text) / 10
                squeeze = reading.best_squeeze
            budget -= reading.cost_pixels
            if budget < 0:
                break
        return lines


def _in_reading_order(lines: list[_Line]) -> list[_Line]:
    x, y = sum((line.box[1] - line.box[0] for line in lines), np.zeros(2))
    rows = rows_of([line.box @ [(x, -y), (y, x)] for line in lines])
    return [lines[index] for row in rows for index in row]
