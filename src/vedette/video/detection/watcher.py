"""Scores a camera's frames as they come, and tells of events."""

from collections.abc import Callable, Sequence

import numpy as np

from vedette.core.report import Reason
from vedette.video.detection.camera import Camera
from vedette.video.detection.events import ALARM_SCORE, Event, FrameScore, Ledger, Update
from vedette.video.detection.frames import Box, Frame
from vedette.video.detection.front import FrontEnd, View
from vedette.video.detection.tampering import Guard
from vedette.video.detection.zones import Coverage, Zone

Scorer = Callable[[View], float]
COOL_DOWN_SECONDS = 3.0


class Watcher:
    """Watches one clip or stream."""

    def __init__(
        self,
        camera: Camera,
        *,
        zones: Sequence[Zone] = (),
        masks: Sequence[Zone] = (),
        cool_down_seconds: float = COOL_DOWN_SECONDS,
        scorer: Scorer | None = None,
    ) -> None:
        self._camera, self._scorer = camera, scorer
        self._coverage = Coverage(camera.size, zones, masks)
        self._front = FrontEnd(camera.size, self._coverage.watched)
        self._guard = Guard(camera.edges)
        self._ledger = Ledger(cool_down_seconds)
        self._last = FrameScore(-1, 0.0, 0.0)
        self._fed = -1

    @property
    def ongoing(self) -> tuple[Event, ...]:
        """The events that are open."""
        return self._ledger.ongoing

    def wants(self, seconds: float) -> bool:
        """Whether a frame at this time would be analysed. The others need not be fed."""
        return self._front.pace.wants(seconds)

    def feed(self, frame: Frame) -> Update:
        """Take the next frame."""
        self._fed = frame.index
        if not (view := self._front.see(frame)):
            return Update()
        speeds = np.hypot(*view.points.velocities.T) / self._camera.threshold
        speed = float(np.sort(speeds)[-5]) if len(speeds) >= 5 else 0.0
        score, boxes = speed / (1 + speed), ()
        reason = Reason("video.speed", "Something is moving faster than is usual here.")
        if speed >= 1:
            fast = view.points.places[speeds >= 1] / self._camera.size
            boxes = (Box(*fast.min(axis=0).tolist(), *fast.max(axis=0).tolist()),)
        if self._scorer and (trained := self._scorer(view)) > score:
            score, reason = trained, Reason("video.trained", "This looks like a labelled incident.")
        index, seconds = frame.index, frame.seconds
        if event := self._guard.check(view):
            score = 1.0
        elif score >= ALARM_SCORE:
            zones = self._coverage.zones_of(boxes)
            event = Event(reason, index, index, seconds, seconds, index, score, boxes, zones)
        self._ledger.note(seconds, event)
        scores = self._held(index)
        self._last = FrameScore(index, seconds, score, boxes)
        return Update((*scores, self._last), *self._ledger.news())

    def finish(self, frame_count: int | None = None) -> Update:
        """Score the frames that are left, and close the open events."""
        self._ledger.close()
        return Update(self._held(frame_count or self._fed + 1), *self._ledger.news())

    def _held(self, end: int) -> tuple[FrameScore, ...]:
        last = self._last
        return tuple(
            FrameScore(index, last.seconds, last.score, last.boxes)
            for index in range(last.index + 1, end)
        )
