"""Find the lines of text in a picture."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vedette.qr.reading.geometry import Points, contains
from vedette.qr.reading.ocr.models import load_network

_STRIDE = 32
"""The network takes sides that are multiples of this."""
# It was trained on blue, green and red, scaled by ImageNet's figures in this order.
_MEAN = 255 * np.array([0.485, 0.456, 0.406], dtype=np.float32)[:, None, None]
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], dtype=np.float32)[:, None, None]

_PIXELS_PER_SIDE = 240
"""Lines are sought in this many pixels for each pixel of the picture's mean side."""
_MAX_PIXELS = 760_000
_MAX_SIDE = 4096
_MAX_ENLARGEMENT = 1.5
_MAX_EMPTY_STEP = 8
_MARGIN = 10

_TEXT_PROBABILITY = 0.2
_MIN_LINE_PROBABILITY = 0.45
_GROWTH = 1.8
"""The network marks the core of a line, which grows by this times its area over its perimeter."""

_FAINT_PROBABILITY = 0.0002
_SURE_PROBABILITY = 0.8
_STREAK_WIDTH = 9
_THIN_CORE_PIXELS = 3
_STREAK_CONTRAST = 2
_MIN_DETAIL = 3
_MIN_STREAK_SHARE = 0.25
_MIN_BLOCK_SHARE = 0.01
_CLOSER = 1.8


class LineDetector:
    """PP-OCR's text detector, run on as few pixels as the text allows."""

    def __init__(self, threads: int) -> None:
        self._network = load_network("PP-OCRv6_det_small.onnx", threads=threads)

    def find(self, image: Image, codes: Points) -> list[Points]:
        """A clockwise box around each line outside the (n, 4, 2) outlines of codes."""
        scale = math.sqrt(_PIXELS_PER_SIDE / math.sqrt(image.width * image.height))
        whole = np.array([(0, 0), image.size], dtype=np.float64)
        pixels, zoom = _view(image, whole, scale)
        probability = self._probability(pixels, codes * zoom)
        boxes = [box / zoom for box in _boxes(probability)]
        window = _fine_print(probability, pixels) if zoom.min() < 1 else None
        if window is None:
            return boxes
        window = np.rint(window / zoom)
        pixels, zoom = _view(image, window, _CLOSER * zoom.min())
        probability = self._probability(pixels, (codes - window[0]) * zoom)
        return _merged(boxes + [box / zoom + window[0] for box in _boxes(probability)])

    def _probability(self, pixels: NDArray[np.uint8], codes: Points) -> NDArray[np.float32]:
        """The chance of text at each pixel. Paints over the codes, which look like letters."""
        centres = codes.mean(axis=1, keepdims=True)
        outlines = np.rint(centres + (codes - centres) * 1.04).astype(np.int32)
        for outline in outlines:
            x, y = np.clip(outline, 0, np.subtract(pixels.shape[1::-1], 1)).T
            cv2.fillConvexPoly(pixels, outline, np.median(pixels[y, x], axis=0).tolist())
        rows, columns = _changing(pixels), _changing(pixels.swapaxes(0, 1))
        compact = pixels[rows][:, columns]
        tensor = (compact.transpose(2, 0, 1)[None, ::-1] - _MEAN) / _DEVIATION
        output = self._network.run({"x": tensor})[0][0, 0]
        probability: NDArray[np.float32] = output[rows.cumsum() - 1].take(columns.cumsum() - 1, 1)
        for outline in outlines:
            cv2.fillConvexPoly(probability, outline, 0)
        return probability


def _view(image: Image, window: Points, scale: float) -> tuple[NDArray[np.uint8], Points]:
    """A window (two corners) as RGB at about `scale`, and the exact scale of each axis."""
    size = window[1] - window[0]
    limits = math.sqrt(_MAX_PIXELS / size.prod()), _MAX_SIDE / size.max(), _MAX_ENLARGEMENT
    scale = min(scale, *limits)
    width, height = (max(1, round(side * scale / _STRIDE)) * _STRIDE for side in size)
    left, top, right, bottom = window.astype(int).ravel().tolist()
    reduced = image.reduce(max(1, int(1 / scale)), (left, top, right, bottom)).convert("RGB")
    pixels = cv2.resize(np.asarray(reduced), (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(pixels), (width, height) / size


def _changing(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The rows worth a look, a multiple of the stride: the middle of an empty band is not."""
    steps = abs(np.diff(pixels.astype(np.int16), axis=0)).max(axis=(1, 2))
    changes = np.flatnonzero(np.append(True, steps > _MAX_EMPTY_STEP))
    distances = abs(np.arange(len(pixels))[:, None] - changes).min(axis=1)
    count = math.ceil((distances <= _MARGIN).sum() / _STRIDE) * _STRIDE
    kept = np.zeros(len(pixels), dtype=np.bool_)
    kept[np.argsort(distances, kind="stable")[:count]] = True
    return kept


def _boxes(probability: NDArray[np.float32]) -> list[Points]:
    marked = (probability > _TEXT_PROBABILITY).astype(np.uint8)
    boxes = []
    for contour in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        own = np.zeros((height, width), dtype=np.uint8)
        cv2.fillPoly(own, [contour], 1, offset=(-left, -top))
        core = probability[top : top + height, left : left + width][own > 0]
        if core.mean() < _MIN_LINE_PROBABILITY:
            continue
        centre, sides, angle = cv2.minAreaRect(contour)
        # The rectangle of a thin, wavy core overstates its thickness; its weight does not.
        length = max(sides) + 1
        thickness = float(core.sum()) / length
        growth = _GROWTH * length * thickness / (length + thickness)
        along, across = length + growth, (thickness + min(sides)) / 2 + growth
        size = (along, across) if sides[0] >= sides[1] else (across, along)
        box = cv2.boxPoints((centre, size, angle))
        boxes.append(box.astype(np.float64) + 0.5)
    return boxes


def _fine_print(probability: NDArray[np.float32], pixels: NDArray[np.uint8]) -> Points | None:
    """The window around a block of text too small to find well, which leaves thin streaks."""
    square = np.ones((_STREAK_WIDTH,) * 2, dtype=np.uint8)
    ground = cv2.morphologyEx(probability, cv2.MORPH_OPEN, square)
    streaks = (probability > _STREAK_CONTRAST * ground + _FAINT_PROBABILITY).astype(np.float32)
    thick = cv2.erode(probability, np.ones((_THIN_CORE_PIXELS + 1,) * 2, dtype=np.uint8))
    streaks[cv2.dilate(thick, square, iterations=2) > _SURE_PROBABILITY] = 0
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    streaks[cv2.blur(cv2.absdiff(grey, cv2.blur(grey, (3, 3))), square.shape) < _MIN_DETAIL] = 0
    crowded = cv2.blur(streaks, (_STRIDE, _STRIDE)) > _MIN_STREAK_SHARE
    blocks = cv2.connectedComponentsWithStats(crowded.astype(np.uint8))[2][1:]
    if blocks[:, cv2.CC_STAT_AREA].max(initial=0) < _MIN_BLOCK_SHARE * probability.size:
        return None
    left, top, width, height, _ = blocks[blocks[:, cv2.CC_STAT_AREA].argmax()]
    window = np.add([(left, top), (left + width, top + height)], [[-_STRIDE], [_STRIDE]])
    return np.asarray(window.clip(0, probability.shape[::-1]), dtype=np.float64)


def _merged(found: list[Points]) -> list[Points]:
    """Boxes from two looks; of two over the same line, the longer is kept."""
    boxes = np.reshape(found, (-1, 4, 2))
    centres = boxes.mean(axis=1)
    heights, lengths = np.sort(np.linalg.norm(np.diff(boxes[:, :3], axis=1), axis=2)).T
    kept, covered = [], np.zeros(len(boxes), dtype=np.bool_)
    for index in np.argsort(-lengths):
        if not covered[index]:
            kept.append(boxes[index])
            covered |= contains(boxes[index], centres) & (2 * heights > heights[index])
    return kept
