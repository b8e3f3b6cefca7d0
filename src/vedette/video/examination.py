"""One scan of opened footage, from its first frame to its report."""

from collections import deque
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from vedette.core.report import Level, Reason, Report, Status
from vedette.video import (
    reading,  # noqa: F401 - before PyAV is imported, to say how to install it
    wording,
)
from vedette.video.detection import frames as detection
from vedette.video.detection.events import Event, FrameScore, Update
from vedette.video.detection.tampering import OTHER_CAMERA
from vedette.video.detection.watcher import Watcher
from vedette.video.evidence import Evidence, key_of
from vedette.video.lessons import fed
from vedette.video.reading.frames import Footage, Frame
from vedette.video.results import DETECTOR, Details, Interval, News, Opening, ScanReport
from vedette.video.settings import Settings
from vedette.video.timeline import Tally

OnNews = Callable[[News], object]

MAX_STREAM_EVENTS = 1000
_LEAST_SECONDS = 1.0
_MAX_SLOW_SECONDS = 2.0
_TOO_SLOW = Reason(
    "video.too_few_frames",
    "Some or all of it has fewer than five frames a second, at which fast movement is lost.",
)
_TOO_SHORT = Reason("video.too_short", "Less than a second of footage was there to examine.")


class Examination:
    """Gathers what a watcher finds. On a stream, nothing in it grows but the frames' scores."""

    def __init__(self, footage: Footage, settings: Settings, tell: OnNews) -> None:
        self.opening: Opening | None = None
        self.gaps: list[Reason] = []
        """Why a part was not examined, beside the footage's own problems."""
        self.notes: list[Reason] = []
        if footage.fps_assumed:
            message = f"It states no frame rate, so {footage.fps:g} a second were assumed (--fps)."
            self.notes.append(Reason("video.rate_assumed", message))
        self._footage, self._tell = footage, tell
        self._evidence = Evidence(footage.name, settings)
        self._intervals: deque[Interval] = deque(maxlen=MAX_STREAM_EVENTS if footage.live else None)
        self._frame_scores: list[float | None] | None = [] if settings.frames else None
        self._tally = Tally(detection.STEP_SECONDS)
        self._started: dict[tuple[int, bool], str] = {}
        self._awaited: deque[tuple[int, float]] = deque()
        self._frames = self._events = self._analysed = 0
        self._seconds = self._examined_seconds = self._slow_seconds = self._gap_seconds = 0.0
        self._scored_seconds: float | None = None
        self._highest: float | None = None
        self._foreign = False

    def count(self, frame: Frame) -> None:
        """Note that a frame was read."""
        self._frames, self._seconds = frame.index + 1, frame.seconds

    def read_so_far(self) -> Opening:
        """The stretch from the first frame to the end of the latest."""
        seconds = self._seconds + 1 / self._footage.fps if self._frames else 0.0
        return Opening(self._frames, round(seconds, 3))

    def watch(self, frames: Iterable[Frame], watcher: Watcher, size: detection.Size) -> None:
        """Examine the frames, which the watcher takes at `size`."""
        try:
            for frame in frames:
                self._awaited.append((frame.index, frame.seconds))
                if watcher.wants(frame.seconds):
                    self._evidence.keep(frame)
                    self._absorb(watcher.feed(fed(frame, size)), watcher.ongoing)
            if self._awaited or self._analysed:
                self._absorb(watcher.finish(self._frames), ())
        finally:
            self._evidence.close()

    def _absorb(self, update: Update, ongoing: tuple[Event, ...]) -> None:
        self._foreign = any(map(_is_foreign, (*ongoing, *update.closed)))
        for score in update.scores:
            self._note(score)
        self._evidence.follow(update.scores, ongoing)
        for event in update.opened:
            self._begin(event)
        for event in update.closed:
            self._end(event)
        self._evidence.forget_old()

    def _note(self, scored: FrameScore) -> None:
        # The watcher also scores frames that it never saw: lost, dropped or learned from.
        if not self._awaited or self._awaited[0][0] > scored.index:
            return
        _, seconds = self._awaited.popleft()
        if self._foreign:
            return
        since = seconds if self._scored_seconds is None else self._scored_seconds
        # One long gap is a pause in the recording; two in a row are a low frame rate.
        if min(gap := seconds - since, self._gap_seconds) > detection.SLOW_GAP_SECONDS:
            self._slow_seconds += min(gap, _MAX_SLOW_SECONDS / 2)
        self._gap_seconds = gap
        if gap > detection.MAX_GAP_SECONDS:
            since = seconds
        self._analysed += 1
        self._examined_seconds += seconds - since
        self._scored_seconds = seconds
        self._highest = max(self._highest or 0.0, scored.score)
        self._tally.add(since, seconds, scored.score)
        if (scores := self._frame_scores) is not None:
            scores += [None] * (scored.index - len(scores)) + [scored.score]

    def _begin(self, event: Event) -> None:
        if _is_foreign(event):
            self._disown(event)
            return
        if self._footage.live:
            ago = timedelta(seconds=self._seconds - event.start_seconds)
            start = datetime.now().astimezone() - ago
            self._started[key_of(event)] = start.isoformat(timespec="seconds")
        interval = self._evidence.begin(event, self._interval(event))
        self._tell(News.of("begins", self._footage.name, interval))

    def _disown(self, event: Event) -> None:
        """Another camera's view is no event, and what was scored of it means nothing."""
        self.gaps.append(event.reason)
        self._tell(News("notice", self._footage.name, event.reason))
        self._tally, self._highest = Tally(detection.STEP_SECONDS), None
        if self._frame_scores:
            self._frame_scores.clear()

    def _end(self, event: Event) -> None:
        if _is_foreign(event):
            return
        interval = self._evidence.end(event, self._interval(event))
        self._started.pop(key_of(event), None)
        self._tell(News.of("ends", self._footage.name, interval))
        if not self._foreign:
            self._intervals.append(interval)
            self._events += 1

    def _interval(self, event: Event) -> Interval:
        return Interval(
            event.start_frame,
            event.end_frame,
            round(event.start_seconds, 3),
            round(event.end_seconds, 3),
            event.peak_frame,
            event.reason.code,
            event.reason.message,
            event.score,
            event.tampering,
            tuple(detection.Box(*(round(side, 4) for side in box)) for box in event.boxes),
            event.zones,
            self._started.get(key_of(event)),
        )

    def report(self) -> ScanReport:
        """The verdict on what was read."""
        details = self._details()
        gaps = (*self._footage.problems, *(self.gaps or self._shortcomings()))
        notes = (*self.notes, *filter(None, [self._evidence.problem]))
        worst = sorted(details.intervals, key=lambda interval: interval.score)
        causes = {interval.code: interval for interval in worst}.values()
        found = (Reason(each.code, f"{wording.when(each)}: {each.message}") for each in causes)
        if details.intervals:
            tampering = any(interval.tampering for interval in details.intervals)
            level, label = Level.ALERT, "TAMPERING" if tampering else "EVENT"
        elif gaps:
            level, label = Level.INCONCLUSIVE, "UNKNOWN"
        else:
            level, label = Level.INCONCLUSIVE if self.opening else Level.CLEAR, "NO_EVENT"
        status = Status.INCOMPLETE if gaps else Status.OK
        reasons = (*found, *gaps, *notes)
        name = self._footage.name
        return Report(DETECTOR, name, status, level, label, self._highest, reasons, details)

    def _shortcomings(self) -> list[Reason]:
        if self._slow_seconds >= _MAX_SLOW_SECONDS:
            return [_TOO_SLOW]
        return [_TOO_SHORT] if self._examined_seconds < _LEAST_SECONDS - 1e-6 else []

    def _details(self) -> Details:
        self._tally.add(self._seconds, self._seconds, None)
        scores = self._frame_scores
        return Details(
            tuple(sorted(self._intervals, key=lambda interval: interval.start_frame)),
            self._events,
            self._frames,
            self.read_so_far().seconds,
            self._footage.dropped,
            self.opening,
            self._tally.timeline(),
            None if scores is None else (*scores, *[None] * (self._frames - len(scores))),
        )


def _is_foreign(event: Event) -> bool:
    return event.reason.code == OTHER_CAMERA.code
