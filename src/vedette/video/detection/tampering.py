"""Notices a covered, frozen or moved camera, and another camera's bundle."""

import math

import cv2

from vedette.core.report import Reason
from vedette.video.detection.events import Event
from vedette.video.detection.frames import Array
from vedette.video.detection.front import View
from vedette.video.detection.landmarks import SAME_VIEW, edge_map, likeness

COVERED = Reason("video.covered", "The camera is covered, dazzled or in the dark.")
FROZEN = Reason("video.frozen", "The picture has frozen.")
MOVED = Reason("video.moved", "The camera was moved: it no longer shows the view that it learned.")
OTHER_CAMERA = Reason(
    "video.other_camera",
    "This is not the view that the model learned: it is another camera's, or the camera was moved.",
)

_LOOK_SECONDS = 0.45
_CONFIRM_SECONDS = {COVERED: 0.9, FROZEN: 2.0, MOVED: 0.9, OTHER_CAMERA: 0.9}


class Guard:
    """Watches the camera itself."""

    def __init__(self, edges: Array) -> None:
        self._edges = edges
        self._recognised = False
        self._looked_at = -math.inf
        self._sight: Reason | None = None
        self._since: tuple[Reason, int, float] | None = None

    def check(self, view: View) -> Event | None:
        """The tampering that is under way, from its start to this view."""
        frame = view.frame
        if abs(frame.seconds - self._looked_at) >= _LOOK_SECONDS:
            self._looked_at, self._sight = frame.seconds, self._look(view.picture)
        reason = self._sight
        if not reason and cv2.norm(view.picture, view.before, cv2.NORM_INF) <= 1:
            reason = FROZEN
        if not reason:
            self._since = None
            return None
        if not self._since or self._since[0] != reason:
            self._since = (reason, frame.index, frame.seconds)
        _, index, seconds = self._since
        if frame.seconds - seconds < _CONFIRM_SECONDS[reason]:
            return None
        return Event(reason, index, frame.index, seconds, frame.seconds, frame.index, 1.0)

    def _look(self, picture: Array) -> Reason | None:
        if likeness(edge_map(picture), self._edges) >= SAME_VIEW:
            self._recognised = True
            return None
        if picture.std() < 8:
            return COVERED
        return MOVED if self._recognised else OTHER_CAMERA
