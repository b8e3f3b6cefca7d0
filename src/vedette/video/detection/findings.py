"""Says where in a frame the unusual thing is, and what is unusual about it."""

from dataclasses import dataclass

import cv2
import numpy as np

from vedette.core.report import Reason
from vedette.video.detection.bodies import Bodies
from vedette.video.detection.camera import Camera
from vedette.video.detection.evidence import commotion, strengths, weighed
from vedette.video.detection.frames import Array, Box, Size

UNUSUAL = Reason("video.appearance", "Something looks and moves unlike what usually passes here.")
PLACE = Reason("video.place", "Something is moving where hardly anything usually does.")
COMMOTION = Reason("video.commotion", "Many things are moving fast at once, as when people flee.")
TRAINED = Reason("video.trained", "This resembles the incidents that the model was trained on.")

_NEAR_THRESHOLD = 0.15
_FAST = 0.4  # log speed over a brisk one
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


def explain(bodies: Bodies, camera: Camera) -> Finding | None:
    """What stands out in a frame that scored high; None if only its neighbours show it."""
    cues = camera.habits.cues(bodies)
    rows = strengths(bodies, cues)
    marked = rows >= camera.threshold - _NEAR_THRESHOLD
    if unrest := commotion(bodies, cues):
        marked |= cues.speed >= min(_FAST, np.median(cues.speed))
    if not marked.any():
        return None
    # A body's other points score less, being fewer, but belong in its box.
    whole = marked | (cues.speed >= max(np.median(cues.speed[marked]) - _SAME_BODY, 0.1))
    boxes = _boxes(bodies.places[whole], np.where(marked, rows, -np.inf)[whole], camera.size)
    if unrest >= 1 and len(boxes) >= _CROWD:
        return Finding(COMMOTION, boxes)
    speed, place, kind = (float(part[np.argsort(rows)[-5:]].mean()) for part in weighed(cues))
    reasons = [
        (place, PLACE),
        (kind, UNUSUAL),
        (speed, _speeding(float(np.exp(speed + camera.habits.spread)))),
    ]
    return Finding(max(reasons, key=lambda pair: pair[0])[1], boxes)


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
