"""Says where in a frame the unusual thing is, and what is unusual about it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vedette.core.report import Reason
from vedette.video.detection.camera import Camera
from vedette.video.detection.evidence import STRONGEST, Weighed
from vedette.video.detection.frames import Array, Box, Size

UNUSUAL = Reason("video.appearance", "Something looks and moves unlike what usually passes here.")
PLACE = Reason("video.place", "Something is moving where hardly anything usually does.")
COMMOTION = Reason("video.commotion", "Many things are moving fast at once, as when people flee.")
TRAINED = Reason("video.trained", "This resembles the incidents that the model was trained on.")

_NEAR_THRESHOLD = 0.15
_HURRIED = -0.2
_SAME_BODY = 0.2
_CROWD = 3
_CELL = 4
_JOIN = np.ones((5, 3), np.uint8)
_MAX_BOXES = 20
_TIMES = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}


@dataclass(frozen=True)
class Finding:
    """A reason and its boxes, strongest first."""

    reason: Reason
    boxes: tuple[Box, ...]


def explain(weighed: Weighed, camera: Camera) -> Finding | None:
    """What stands out in a frame that scored high; None if only its neighbours show it."""
    rows, speeds = weighed.rows, weighed.speed
    least = camera.threshold - _NEAR_THRESHOLD
    # In a commotion, the frame stands out by more than any one body does.
    marked = rows >= (min(least, _HURRIED) if weighed.commotion else least)
    if not marked.any():
        return None
    # A body's other points score less, being fewer, but belong in its box.
    whole = marked | (speeds >= max(speeds[marked].min() - _SAME_BODY, 0.1))
    boxes = _boxes(weighed.places[whole], np.where(marked, rows, -np.inf)[whole], camera.size)
    if weighed.commotion >= 1 and len(boxes) >= _CROWD:
        return Finding(COMMOTION, boxes)
    top = np.argsort(rows)[-STRONGEST:]
    speed, place, kind = (
        sum(part[top].tolist()) / len(top) for part in (speeds, weighed.place, weighed.kind)
    )
    if speed >= max(place, kind, 0):
        return Finding(_speeding(math.exp(speed + camera.habits.spread)), boxes)
    return Finding(PLACE if place > kind else UNUSUAL, boxes)


def _speeding(times: float) -> Reason:
    """`times` is over the median speed for the place and heading."""
    amount = f"{times:.1f} times" if times < 1.85 else f"{times:.0f} times"
    if times >= 1.85:
        amount = f"about {_TIMES.get(round(times), amount)}"
    return Reason("video.speed", f"Something is moving {amount} as fast as is usual here.")


def _boxes(places: Array, rows: Array, size: Size) -> tuple[Box, ...]:
    """A box around each cluster of places that has a finite strength."""
    cells = np.zeros((size[1] // _CELL, size[0] // _CELL), np.uint8)
    x, y = places.astype(int).T // _CELL
    cells[y, x] = 1
    count, clusters, extents, _ = cv2.connectedComponentsWithStats(cv2.dilate(cells, _JOIN))
    best = np.full(count, -np.inf)
    np.maximum.at(best, clusters[y, x], rows)
    corners = np.hstack([extents[:, :2], extents[:, :2] + extents[:, 2:4]]) * _CELL / (size * 2)
    order = np.argsort(-best)[: min(int(np.isfinite(best).sum()), _MAX_BOXES)]
    return tuple(Box(*corners[at].tolist()) for at in order)
