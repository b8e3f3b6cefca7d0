"""Find the lines of text in a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.geometry import Points
from vedette.qr.reading.ocr.models import load_network

STRIDE = 32
"""The sides of a picture must be multiples of this."""

# The network was trained on blue, green and red, scaled by ImageNet's figures in this order.
_MEAN = 255 * np.array([0.485, 0.456, 0.406], dtype=np.float32)[:, None, None]
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], dtype=np.float32)[:, None, None]
_TEXT_PROBABILITY = 0.2
_MIN_LINE_PROBABILITY = 0.45
_GROWTH = 1.4
"""The network marks the core of a line, which grows by this times its area over its perimeter."""


class LineDetector:
    """PP-OCR's text detector."""

    def __init__(self, threads: int) -> None:
        self._network = load_network("PP-OCRv6_det_small.onnx", threads=threads)

    def find(self, pixels: NDArray[np.uint8]) -> list[Points]:
        """A rectangle around each line of a (height, width, 3) RGB picture, clockwise."""
        tensor = (pixels.transpose(2, 0, 1)[None, ::-1] - _MEAN) / _DEVIATION
        probability = self._network.run({"x": tensor})[0][0, 0]
        marked = (probability > _TEXT_PROBABILITY).astype(np.uint8)
        contours, _ = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        lines = []
        for contour in contours:
            left, top, width, height = cv2.boundingRect(contour)
            window = np.s_[top : top + height, left : left + width]
            if probability[window][marked[window] > 0].mean() < _MIN_LINE_PROBABILITY:
                continue
            centre, (length, thickness), angle = cv2.minAreaRect(contour)
            length, thickness = length + 1, thickness + 1
            growth = _GROWTH * length * thickness / (length + thickness)
            box = cv2.boxPoints((centre, (length + growth, thickness + growth), angle))
            lines.append(box.astype(np.float64) + 0.5)
        return lines
