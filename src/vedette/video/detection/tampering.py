"""Notices a covered, frozen or moved camera, and another camera's bundle."""

import math

from vedette.core.report import Reason
from vedette.video.detection.camera import Camera
from vedette.video.detection.events import Event
from vedette.video.detection.frames import Array
from vedette.video.detection.front import View
from vedette.video.detection.landmarks import detail, edge_map, likeness

COVERED = Reason("video.covered", "The camera is covered, dazzled or in the dark.")
FROZEN = Reason("video.frozen", "The picture has frozen.")
MOVED = Reason("video.moved", "The camera no longer shows its view: it was moved, or is blocked.")
OTHER_CAMERA = Reason(
    "video.other_camera",
    "This is not the view that the model learned: it is another camera's, or the camera was moved.",
)

_LOOK_SECONDS = 0.45
_SUDDEN_CHANGE = 0.25 * 255
_BLANK = 0.3  # of the usual detail
_FLAT = 2.0  # grey levels of spread: the view may still be made out, but not what moves in it
_FOLLOWING = 0.01  # for each look: the recent view is that of the last minute
# Someone who passes close to the lens hides the view for a moment.
_CONFIRM_SECONDS = {COVERED: 0.9, FROZEN: 2.0, MOVED: 1.9, OTHER_CAMERA: 0.9}
_MID_STRIDE_POINTS = 8
_MID_STRIDE_SECONDS = 0.25
_EDGE_PIXELS = 12
_KEY_FRAME_DIFFERENCE = 30  # encoding a frozen picture afresh changes it by less


class Guard:
    """Watches the camera itself."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._recent: Array | None = None
        self._looked_at = self._busy_at = -math.inf
        self._sight: Reason | None = None
        self._suspicion: tuple[Reason, int, float] | None = None
        self._stopped_dead = False

    @property
    def blind(self) -> bool:
        """Whether the last view could not be this camera's scene."""
        return self._sight in (COVERED, OTHER_CAMERA)

    def check(self, view: View) -> Event | None:
        """The tampering that is under way, from its start to this view."""
        index, now = view.frame.index, view.frame.seconds
        if (
            abs(now - self._looked_at) >= _LOOK_SECONDS
            or view.moving[::8, ::8].mean() > _SUDDEN_CHANGE
        ):
            self._looked_at, self._sight = now, self._look(view.picture)
        frozen = self._frozen(view)
        if not (reason := self._sight or (FROZEN if frozen else None)):
            self._suspicion = None
            return None
        if not self._suspicion or self._suspicion[0] != reason:
            self._suspicion = (reason, index, now)
        _, start_frame, start_seconds = self._suspicion
        patience = _CONFIRM_SECONDS[reason]
        if reason is FROZEN and not self._stopped_dead:
            patience = self._camera.frozen_seconds or math.inf
        if now - start_seconds < patience:
            return None
        return Event(reason, start_frame, index, start_seconds, now, index, 1.0)

    def _look(self, picture: Array) -> Reason | None:
        camera, edges = self._camera, edge_map(picture)
        blank = detail(picture) < _BLANK * camera.detail
        if blank and picture.std() < _FLAT:
            return COVERED
        # The recent view lets shadows wander, and day turn to night.
        known = [camera.edges] if self._recent is None else [camera.edges, self._recent]
        if any(likeness(edges, each) >= camera.same_view for each in known):
            self._recent = known[-1] + _FOLLOWING * (edges - known[-1])
            return None
        if blank:
            return COVERED
        return OTHER_CAMERA if self._recent is None else MOVED

    def _frozen(self, view: View) -> bool:
        """An empty scene may be as still as a frozen one, but people do not stop mid-stride."""
        now, places = view.frame.seconds, view.points.places
        if view.still:
            self._stopped_dead |= 0 <= now - self._busy_at <= _MID_STRIDE_SECONDS
        elif len(places) or view.difference > _KEY_FRAME_DIFFERENCE:
            inside = (places > _EDGE_PIXELS) & (places + _EDGE_PIXELS < self._camera.size)
            if inside.all(axis=1).sum() >= _MID_STRIDE_POINTS:
                self._busy_at = now
            self._stopped_dead = False
        return self._stopped_dead or view.difference == 0
