"""A frame's boxes, cut from all three modalities. Training and scanning both come through here."""

import cv2
import numpy as np

from vedette.video.detection.frames import Array, grey_picture
from vedette.video.detection.front import View
from vedette.video.supervised.objects import ObjectDetector

STUDENT_SIDE = 24
CHANNELS = 4
"""Grey, flow across, flow down and motion energy."""
PLACES = 3
"""How far down the picture a box ends, and the logarithms of its width and height."""
STILL = 128
"""Flow of zero."""

_HALF_SPEED = 20.0
"""Pixels a second that fill half of the flow's range: about a walker in the foreground."""
_FULL_ENERGY = 64.0
_MARGIN_PIXELS = 3


def chosen_boxes(view: View, most: int, detector: ObjectDetector | None = None) -> Array:
    """The `most` boxes with the greatest sum of squared speeds: (boxes, 4), in pixels."""
    boxes = _detected(view, detector) if detector else view.boxes
    motion = [np.square(_part(view.flow, box)).sum() for box in boxes]
    return boxes[np.argsort(np.negative(motion), kind="stable")[:most]]


def cut(view: View, boxes: Array, side: int) -> Array:
    """uint8 (boxes, side, side, CHANNELS). Flow and energy are on fixed, saturating scales."""
    crops = np.empty((len(boxes), side, side, CHANNELS), np.uint8)
    for crop, box in zip(crops, boxes, strict=True):
        flow = resized(view.flow, box, side)
        speed = np.hypot(flow[..., :1], flow[..., 1:])
        crop[..., 0] = resized(view.picture, box, side)
        crop[..., 1:3] = np.rint(STILL + 127 * flow / (speed + _HALF_SPEED))
        crop[..., 3] = 255 * np.sqrt(np.minimum(resized(view.energy, box, side) / _FULL_ENERGY, 1))
    return crops


def places(view: View, boxes: Array) -> Array:
    """float32 (boxes, PLACES): what resizing hides, and what perspective depends on."""
    height = view.picture.shape[0]
    sizes = np.log(8 * (boxes[:, 2:] - boxes[:, :2]) / height)
    return np.column_stack([2 * boxes[:, 3] / height - 1, sizes]).astype(np.float32)


def resized(image: Array, box: Array, side: int) -> Array:
    """A box with a small margin, stretched to a square."""
    part = _part(image, np.maximum(box + _MARGIN_PIXELS * np.array([-1, -1, 1, 1]), 0))
    method = cv2.INTER_AREA if min(part.shape[:2]) > side else cv2.INTER_LINEAR
    return cv2.resize(part, (side, side), interpolation=method)


def _part(image: Array, box: Array) -> Array:
    left, top, right, bottom = box
    return image[top:bottom, left:right]


def _detected(view: View, detector: ObjectDetector) -> Array:
    height, width = view.picture.shape
    unblurred = grey_picture(view.frame.pixels, (width, height))
    found = detector.boxes(cv2.cvtColor(unblurred, cv2.COLOR_GRAY2RGB))
    boxes = np.hstack([np.floor(found[:, :2]), np.ceil(found[:, 2:])]).astype(np.int32)
    # What a mask hides has no energy at all.
    return np.compress([_part(view.energy, box).any() for box in boxes], boxes, axis=0)
