"""Read one line of text."""

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.ocr.models import load_network

LINE_HEIGHT = 48


class LineRecognizer:
    """PP-OCR's text recogniser."""

    def __init__(self, threads: int) -> None:
        self._network = load_network("PP-OCRv6_rec_small.onnx", threads=threads)
        self._alphabet = ["", *self._network.metadata()["character"].splitlines(), " "]

    def read(self, strip: NDArray[np.uint8]) -> tuple[str, float]:
        """The text of a (LINE_HEIGHT, width, 3) RGB strip, and the mean confidence in it."""
        tensor = strip.transpose(2, 0, 1)[None, ::-1] / np.float32(127.5) - 1
        probabilities = self._network.run({"x": tensor})[0][0]
        best = probabilities.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[letter] for letter in best[steps]).strip()
        return text, float(probabilities[steps, best[steps]].mean()) if text else 0.0
