"""Boxes from a user's ONNX object detector, in the layouts that YOLO and DETR are exported in."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vedette.core.errors import BundleError
from vedette.inference import Network

Array = NDArray[Any]

_MIN_SCORE = {"yolo": 0.25, "detr": 0.5}
_PERSON = {"yolo": 0, "detr": 1}
_MAX_OVERLAP = 0.6
_MAX_FINISHED_ROWS = 1000
"""An export with its own suppression has some hundred rows; a raw one has thousands."""
_YOLO_PADDING = 114
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)


@dataclass(frozen=True)
class Contract:
    """How a detector is called. Training reads this from its graph, and the manifest keeps it."""

    family: str
    """`yolo`, with one output, or `detr`, whose first two are logits and boxes."""
    input: str
    height: int
    width: int
    people_only: bool
    mask_input: str = ""
    mask_height: int = 0
    mask_width: int = 0


class ObjectDetector:
    """Finds objects in single pictures."""

    def __init__(self, model: bytes, contract: Contract) -> None:
        self._network = Network(model)
        self._contract = contract

    def boxes(self, picture: Array) -> Array:
        """(boxes, 4): left, top, right and bottom in the pixels of an RGB picture, surest first."""
        contract = self._contract
        corners, chances = (self._yolo if contract.family == "yolo" else self._detr)(picture)
        if contract.people_only and chances.shape[1] > 1:
            person = _PERSON[contract.family]
            chances = chances[:, person : person + 1]
        scores = chances.max(axis=1)
        corners = corners.clip(0, np.tile(picture.shape[1::-1], 2))
        sizes = corners[:, 2:] - corners[:, :2]
        sure = (scores > _MIN_SCORE[contract.family]) & (sizes >= 1).all(axis=1)
        rectangles = np.hstack([corners[:, :2], sizes])[sure].tolist()
        kept = cv2.dnn.NMSBoxes(rectangles, scores[sure].tolist(), 0, _MAX_OVERLAP)
        return np.asarray(corners[sure][np.asarray(kept, int)])

    def _yolo(self, picture: Array) -> tuple[Array, Array]:
        contract = self._contract
        scale = min(contract.height / picture.shape[0], contract.width / picture.shape[1])
        height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
        top, left = (contract.height - height) // 2, (contract.width - width) // 2
        canvas = np.full((contract.height, contract.width, 3), _YOLO_PADDING, np.uint8)
        canvas[top : top + height, left : left + width] = cv2.resize(picture, (width, height))
        (output,) = self._run(canvas.astype(np.float32) / 255)
        corners, chances = _yolo_rows(output)
        return (corners - [left, top, left, top]) / scale, chances

    def _detr(self, picture: Array) -> tuple[Array, Array]:
        resized = cv2.resize(picture, (self._contract.width, self._contract.height))
        outputs = self._run((resized.astype(np.float32) / 255 - _IMAGENET_MEAN) / _IMAGENET_SPREAD)
        logits, centred = outputs[:2]
        if logits.ndim != 3 or centred.shape != (*logits.shape[:2], 4):
            raise _unknown_layout(logits, centred)
        odds = np.exp(logits[0] - logits[0].max(axis=1, keepdims=True))
        # The last class means "no object".
        chances = (odds / odds.sum(axis=1, keepdims=True))[:, :-1]
        return _corners(centred[0]) * np.tile(picture.shape[1::-1], 2), chances

    def _run(self, pixels: Array) -> list[Array]:
        contract = self._contract
        inputs = {contract.input: np.ascontiguousarray(pixels.transpose(2, 0, 1))[None]}
        if contract.mask_input:
            shape = (1, contract.mask_height, contract.mask_width)
            inputs[contract.mask_input] = np.ones(shape, np.int64)
        return self._network.run(inputs)


def _yolo_rows(output: Array) -> tuple[Array, Array]:
    """Corners (rows, 4) and each class's chance (rows, classes)."""
    if output.ndim != 3 or min(output.shape[1:]) < 5:
        raise _unknown_layout(output)
    rows = output[0]
    if rows.shape[1] == 6 and len(rows) <= _MAX_FINISHED_ROWS:
        person = rows[:, 5] == _PERSON["yolo"]
        return rows[:, :4], np.column_stack([person, ~person]) * rows[:, 4:5]
    if len(rows) < rows.shape[1]:
        return _corners(rows[:4].T), rows[4:].T
    if rows.shape[1] == 5:
        raise _unknown_layout(output)
    return _corners(rows[:, :4]), rows[:, 4:5] * rows[:, 5:]


def _corners(centred: Array) -> Array:
    middle, half = centred[:, :2], centred[:, 2:] / 2
    return np.hstack([middle - half, middle + half])


def _unknown_layout(*outputs: Array) -> BundleError:
    shapes = " and ".join(str(output.shape) for output in outputs)
    return BundleError(
        f"The detector answers in the shape {shapes}, which is neither YOLO's nor DETR's; "
        "docs/video-training.md lists the layouts."
    )
