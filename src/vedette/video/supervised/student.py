"""Runs a trained bundle's student on each analysed frame."""

import io

import cv2
import numpy as np

from vedette.core.bundle import MANIFEST, Bundle
from vedette.core.errors import BundleError
from vedette.inference import Network
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import Array, Box
from vedette.video.detection.front import View
from vedette.video.detection.landmarks import likeness
from vedette.video.supervised import crops
from vedette.video.supervised.objects import Contract, ObjectDetector

STUDENT_FILE, DETECTOR_FILE, VIEWS_FILE = "student.onnx", "detector.onnx", "views.npz"
VERSION = 1

_HALF_WAY_LOGITS = 3.0
"""So far above the threshold, a score is 0.75."""


class Student:
    """A `Scorer` for the watcher. It keeps nothing between frames, so one serves many clips."""

    def __init__(self, bundle: Bundle) -> None:
        try:
            entry = bundle.manifest["student"]
            if entry["version"] != VERSION:
                raise BundleError(f"{bundle.folder} has a newer kind of student; upgrade Vedette.")
            self._boxes, self._threshold = int(entry["boxes"]), float(entry["threshold"])
            self.used = bool(entry["used"])
            contract = Contract(**entry["detector"]) if entry["detector"] else None
        except (KeyError, TypeError, ValueError) as error:
            message = f"{bundle.folder / MANIFEST} is damaged; copy or train it again."
            raise BundleError(message) from error
        self._network = Network(bundle.read(STUDENT_FILE))
        self._detector = ObjectDetector(bundle.read(DETECTOR_FILE), contract) if contract else None
        self._views: list[Array] = list(np.load(io.BytesIO(bundle.read(VIEWS_FILE))).values())

    def knows(self, camera: Camera) -> bool:
        """Whether it was trained on this camera's view. On another, it is little but chance."""
        cells = camera.edges.shape[1::-1]
        views = (cv2.resize(view, cells) for view in self._views)
        return any(likeness(view, camera.edges) >= camera.same_view for view in views)

    def __call__(self, view: View) -> tuple[float, tuple[Box, ...]]:
        """A score from 0 to 1, where 0.5 is the threshold, and the boxes that reach it."""
        boxes = crops.chosen_boxes(view, self._boxes, self._detector)
        if not len(boxes):
            return 0.0, ()
        cut = crops.cut(view, boxes, crops.STUDENT_SIDE)
        margins = box_logits(self._network, cut, crops.places(view, boxes)) - self._threshold
        fractions = boxes[margins >= 0] / np.tile(view.picture.shape[::-1], 2)
        top = float(margins.max())
        score = 0.5 + 0.5 * top / (abs(top) + _HALF_WAY_LOGITS)
        return score, tuple(Box(*box) for box in fractions.tolist())


def box_logits(network: Network, cut: Array, places: Array) -> Array:
    """The log odds that each of one frame's boxes is abnormal."""
    inputs = {"crops": cut[None], "places": places[None], "present": np.ones((1, len(cut)), bool)}
    return np.asarray(network.run(inputs)[0][0])
