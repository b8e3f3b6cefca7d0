"""The geometry of a line of text: which way it runs, and its pixels laid flat."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vedette.qr.reading.geometry import Points
from vedette.qr.reading.ocr.recognition import LINE_HEIGHT

_MIN_ELONGATION = 1.5
"""A squarer box holds a letter or two, and its shape does not tell which way they run."""
_MAX_STRIP_WIDTH = 3200


def orient(box: Points, rightward: Points) -> Points:
    """A clockwise box, started at the corner from which it runs lengthwise and most `rightward`."""
    sides = np.roll(box, -1, axis=0) - box
    lengths = np.linalg.norm(sides, axis=1)
    agreement = sides @ rightward / lengths
    agreement[lengths * _MIN_ELONGATION < lengths.max()] = -np.inf
    return np.roll(box, -int(agreement.argmax()), axis=0)


def extent(box: Points) -> tuple[float, float]:
    """Length and height of an oriented box."""
    return math.dist(box[0], box[1]), math.dist(box[0], box[3])


def cut_strip(image: Image, box: Points) -> NDArray[np.uint8]:
    """(LINE_HEIGHT, width, 3): an oriented box as RGB."""
    length, height = extent(box)
    width = min(math.ceil(LINE_HEIGHT * length / height), _MAX_STRIP_WIDTH)
    left, top = np.clip(np.floor(box.min(axis=0)), 0, np.subtract(image.size, 1))
    right, bottom = np.clip(np.ceil(box.max(axis=0)), (left + 1, top + 1), image.size)
    factor = max(1, int(height / LINE_HEIGHT))
    crop = image.reduce(factor, (int(left), int(top), int(right), int(bottom))).convert("RGB")
    origin, end, _, foot = (box - (left, top)) / factor - 0.5
    along, down = (end - origin) / width, (foot - origin) / LINE_HEIGHT
    strip = cv2.warpAffine(
        np.asarray(crop),
        np.column_stack([along, down, origin + (along + down) / 2]),
        (width, LINE_HEIGHT),
        flags=cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(strip)
