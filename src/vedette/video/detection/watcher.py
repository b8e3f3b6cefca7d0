"""Scores a camera's frames as they come, and tells of events."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vedette.video.detection.bodies import describe
from vedette.video.detection.camera import Camera
from vedette.video.detection.events import ALARM_SCORE, Event, FrameScore, Ledger, Update
from vedette.video.detection.evidence import NOTHING, Moment, Smoother, Steadied, weigh
from vedette.video.detection.findings import TRAINED, UNUSUAL, Finding, explain
from vedette.video.detection.frames import STEP_SECONDS, Box, Frame
from vedette.video.detection.front import FrontEnd, View
from vedette.video.detection.tampering import Guard
from vedette.video.detection.zones import Coverage, Zone

Scorer = Callable[[View], tuple[float, tuple[Box, ...]]]
"""A trained model: its score, whose threshold is one half, and the boxes that reach it."""
COOL_DOWN_SECONDS = 3.0


@dataclass(frozen=True)
class _Seen:
    """What is kept of an analysed frame until it is scored."""

    index: int
    seconds: float
    regions: tuple[Box, ...]
    tampering: Event | None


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
        self._guard = Guard(camera)
        self._smoother: Smoother[_Seen] = Smoother()
        self._ledger = Ledger(cool_down_seconds)
        self._last = FrameScore(-1, 0.0, 0.0)
        self._sighting: Event | None = None
        self._frame_seconds = STEP_SECONDS
        self._fed = -1

    @property
    def ongoing(self) -> tuple[Event, ...]:
        """The events that are open."""
        return self._ledger.ongoing

    def wants(self, seconds: float) -> bool:
        """Whether a frame at this time would be analysed. The others need not be fed."""
        return self._front.pace.wants(seconds)

    def feed(self, frame: Frame) -> Update:
        """Take the next frame. Frames that were skipped get the score of the one before."""
        self._fed = frame.index
        if not (view := self._front.see(frame)):
            return Update()
        scores = self._scores(self._smoother.push(self._moment(view)))
        return Update(tuple(scores), *self._ledger.news())

    def finish(self, frame_count: int | None = None) -> Update:
        """Score the frames that are left, and close the open events."""
        scores = self._scores(self._smoother.flush())
        scores += self._held(self._fed + 1 if frame_count is None else frame_count)
        self._ledger.close()
        return Update(tuple(scores), *self._ledger.news())

    def _moment(self, view: View) -> Moment[_Seen]:
        tampering = self._guard.check(view)
        judged = not (tampering or self._guard.blind)
        trained, found = self._scorer(view) if self._scorer and judged else (0.0, ())
        # A user's object detector also finds what is outside the zones.
        boxes = tuple(filter(self._coverage.watches, found))
        frame = view.frame
        habits = self._camera.habits_for(frame, view.gap_seconds)
        return Moment(
            frame.seconds,
            view.followed_seconds,
            weigh(describe(view), habits) if judged else NOTHING,
            _Seen(frame.index, frame.seconds, boxes, tampering),
            trained if boxes or not found else 0.0,
        )

    def _scores(self, ready: list[Steadied[_Seen]]) -> list[FrameScore]:
        scores = []
        for steadied in ready:
            seen, last = steadied.moment.subject, self._last
            if seen.seconds > last.seconds and seen.index > last.index >= 0:
                self._frame_seconds = (seen.seconds - last.seconds) / (seen.index - last.index)
            scores += self._held(seen.index)
            score = max(self._camera.score(steadied.evidence), steadied.trained)
            self._sighting = sighting = seen.tampering or self._sight(steadied, score)
            self._ledger.note(seen.seconds, sighting)
            judgement = (sighting.score, sighting.boxes) if sighting else (score, ())
            self._last = FrameScore(seen.index, seen.seconds, *judgement)
            scores.append(self._last)
        return scores

    def _sight(self, steadied: Steadied[_Seen], score: float) -> Event | None:
        if score < ALARM_SCORE:
            return None
        seen = steadied.moment.subject
        if score == steadied.trained:
            finding = Finding(TRAINED, seen.regions)
        else:
            finding = explain(steadied.moment.weighed, self._camera) or Finding(UNUSUAL, ())
        index, seconds, boxes = seen.index, seen.seconds, finding.boxes
        zones = self._coverage.zones_of(boxes)
        return Event(finding.reason, index, index, seconds, seconds, index, score, boxes, zones)

    def _held(self, end: int) -> list[FrameScore]:
        """The last score again, for each frame before `end` that was not analysed."""
        last = self._last
        held = [
            FrameScore(
                last.index + n, last.seconds + n * self._frame_seconds, last.score, last.boxes
            )
            for n in range(1, end - last.index)
        ]
        if held:
            self._last = held[-1]
            if self._sighting:
                self._ledger.extend(self._sighting, held[-1])
        return held
