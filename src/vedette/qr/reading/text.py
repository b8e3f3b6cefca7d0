"""Read the text around codes."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from PIL.Image import Image

from vedette.qr.reading.found import Corners
from vedette.qr.reading.geometry import rows_of
from vedette.qr.reading.ocr.detection import STRIDE, LineDetector
from vedette.qr.reading.ocr.recognition import LINE_HEIGHT, LineRecognizer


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
        pixels = np.array(image.convert("RGB"))
        for corners in codes:
            cv2.fillConvexPoly(pixels, np.array(corners), (255, 255, 255))
        size = np.array(image.size)
        small = np.ceil(size * min(1, 512 / size.max()) / STRIDE).astype(int) * STRIDE
        boxes = self._detector.find(cv2.resize(pixels, small, interpolation=cv2.INTER_AREA))
        boxes = [np.roll(box, -box.sum(axis=1).argmin(), axis=0) * size / small for box in boxes]
        lines = []
        for index in (index for row in rows_of(boxes) for index in row):
            a, b, _, d = boxes[index]
            width = max(16, round(LINE_HEIGHT * np.linalg.norm(b - a) / np.linalg.norm(d - a)))
            matrix = np.column_stack([(b - a) / width, (d - a) / LINE_HEIGHT, a])
            flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
            strip = cv2.warpAffine(pixels, matrix, (width, LINE_HEIGHT), flags=flags)
            text, confidence = self._recognizer.read(strip)
            if confidence > 0.5:
                lines.append(text)
        return ["\n".join(lines)] * len(codes)
