"""Read one line of text."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.ocr.models import load_network

LINE_HEIGHT = 48
MIN_SQUEEZE = 0.8
"""Reading costs by the width of a line, and most type is still clear when narrowed this much."""

_MAX_SQUEEZE = 1.3
_MIN_WIDTH = 24
_MIN_LETTER_PIXELS = 12
"""Letters narrower than this are dropped, without any loss of confidence."""
_GOOD_LETTER_PIXELS = 14
_MIN_CONFIDENCE = 0.5
_SURE = 0.9


@dataclass(frozen=True)
class Reading:
    """What a strip says."""

    text: str
    """Empty where nothing was legible."""
    upside_down: bool
    best_squeeze: float
    """The share of its natural width at which more of the same type is best read."""
    cost_pixels: int
    """The width of all the attempts together."""


class LineRecognizer:
    """PP-OCR's text recogniser."""

    def __init__(self, threads: int) -> None:
        self._network = load_network("PP-OCRv6_rec_small.onnx", threads=threads)
        self._alphabet = ["", *self._network.metadata()["character"].splitlines(), " "]

    def read(self, strip: NDArray[np.uint8], squeeze: float) -> Reading:
        """Read a (LINE_HEIGHT, width, 3) RGB strip: narrowed, then wider, then upside down."""
        natural = strip.shape[1]
        width = cost = max(round(natural * squeeze), _MIN_WIDTH)
        text, confidence = self._decode(strip, width)
        if confidence < _SURE or width < _MIN_LETTER_PIXELS * len(text):
            width = round(width * _MAX_SQUEEZE)
            cost += width
            wide_text, wide_confidence = self._decode(strip, width)
            if wide_confidence >= min(confidence, _SURE):
                text, confidence = wide_text, wide_confidence
        upside_down = False
        if confidence < _SURE:
            cost += width
            turned_text, turned_confidence = self._decode(strip[::-1, ::-1], width)
            if turned_confidence >= _SURE:
                text, confidence, upside_down = turned_text, turned_confidence, True
        squeeze = min(max(_GOOD_LETTER_PIXELS * len(text) / natural, MIN_SQUEEZE), _MAX_SQUEEZE)
        return Reading(text if confidence >= _MIN_CONFIDENCE else "", upside_down, squeeze, cost)

    def _decode(self, strip: NDArray[np.uint8], width: int) -> tuple[str, float]:
        """The likeliest text, and the mean confidence in its letters."""
        pixels = cv2.resize(strip, (width, LINE_HEIGHT), interpolation=cv2.INTER_AREA)
        tensor = pixels.transpose(2, 0, 1)[None, ::-1] / np.float32(127.5) - 1
        probabilities = self._network.run({"x": tensor})[0][0]
        best = probabilities.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[letter] for letter in best[steps]).strip()
        return text, float(probabilities[steps, best[steps]].mean()) if text else 0.0
