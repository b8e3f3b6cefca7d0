"""Each event's thumbnail and clip, made from the last few seconds of frames."""

import base64
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from av import FFmpegError

from vedette.core.report import Reason
from vedette.video import wording
from vedette.video.addresses import is_address
from vedette.video.detection.events import ALARM_SCORE, Event, FrameScore
from vedette.video.drawing import ClipWriter, thumbnail
from vedette.video.reading.frames import Frame
from vedette.video.results import Interval
from vedette.video.settings import Settings

MAX_CLIP_SECONDS = 60.0
_LEAD_SECONDS = 2.0
# A peak is known when its frame is scored, which is at most a second late.
_PEAK_SECONDS = 0.5


@dataclass
class _Exhibit:
    """What is held of an event while it lasts."""

    interval: Interval
    peak: Frame
    clip: ClipWriter | None = None


class Evidence:
    """Holds a bounded run of frames. A file that cannot be written never ends the scan."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.problem: Reason | None = None
        self._settings = settings
        self._wanted = settings.thumbnails or settings.thumbnail_folder or settings.clip_folder
        stem = "camera" if is_address(name) or name == "-" else Path(name).absolute().stem
        self._stem = re.sub(r"[^\w.-]+", "_", stem)[:100]
        self._kept_seconds = _LEAD_SECONDS if settings.clip_folder else _PEAK_SECONDS
        self._unscored: deque[Frame] = deque()
        self._scored: deque[tuple[Frame, FrameScore]] = deque()
        self._open: dict[tuple[int, bool], _Exhibit] = {}

    def keep(self, frame: Frame) -> None:
        """Hold a frame that is being analysed."""
        if self._wanted:
            self._unscored.append(frame)

    def follow(self, scores: Iterable[FrameScore], ongoing: Iterable[Event]) -> None:
        """Take in the latest scores, and the events as they now stand."""
        for score in scores:
            if self._unscored and self._unscored[0].index <= score.index:
                self._scored.append(pair := (self._unscored.popleft(), score))
                for exhibit in self._open.values():
                    self._film(exhibit, *pair)
        for event in ongoing:
            if held := self._open.get(key_of(event)):
                held.peak = self._nearest(event.peak_frame, held.peak)

    def forget_old(self) -> None:
        """Let go of the frames that no new event could need."""
        scored = self._scored
        while scored and scored[-1][0].seconds - scored[0][0].seconds > self._kept_seconds:
            scored.popleft()

    def begin(self, event: Event, interval: Interval) -> Interval:
        """The interval with its first thumbnail. Its clip starts a little before it."""
        if not self._wanted:
            return interval
        exhibit = self._open[key_of(event)] = _Exhibit(interval, self._nearest(event.peak_frame))
        if folder := self._settings.clip_folder:
            with self._saving(folder):
                path = self._claim(folder, interval, ".mp4")
                exhibit.clip = ClipWriter(
                    path, self._scored[0][0] if self._scored else exhibit.peak
                )
                exhibit.interval = replace(interval, clip_file=str(path))
            for pair in self._scored:
                self._film(exhibit, *pair)
        return self._pictured(interval, thumbnail(exhibit.peak, event.boxes))

    def end(self, event: Event, interval: Interval) -> Interval:
        """The interval with the thumbnail of its peak, and the names of its files."""
        if not (exhibit := self._open.pop(key_of(event), None)):
            return interval
        self._cut(exhibit)
        jpeg = thumbnail(self._nearest(event.peak_frame, exhibit.peak), event.boxes)
        if folder := self._settings.thumbnail_folder:
            with self._saving(folder):
                path = self._claim(folder, interval, ".jpg")
                path.write_bytes(jpeg)
                interval = replace(interval, thumbnail_file=str(path))
        return replace(self._pictured(interval, jpeg), clip_file=exhibit.interval.clip_file)

    def close(self) -> None:
        """Finish the clips of events that never ended."""
        for exhibit in self._open.values():
            self._cut(exhibit)

    def _nearest(self, index: int, *held: Frame) -> Frame:
        frames = (*held, *(frame for frame, _ in self._scored), *self._unscored)
        return min(frames, key=lambda frame: abs(frame.index - index))

    def _pictured(self, interval: Interval, jpeg: bytes) -> Interval:
        if not self._settings.thumbnails:
            return interval
        address = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        return replace(interval, thumbnail=address)

    def _film(self, exhibit: _Exhibit, frame: Frame, score: FrameScore) -> None:
        if frame.seconds - exhibit.interval.start_seconds > MAX_CLIP_SECONDS:
            self._cut(exhibit)
        if exhibit.clip:
            text = f"{wording.clock(frame.seconds)}   score {score.score:.2f}"
            if score.score >= ALARM_SCORE:
                text += f"   {wording.headline(exhibit.interval)}"
            with self._saving(self._settings.clip_folder):
                exhibit.clip.add(frame, score.boxes, text)

    def _cut(self, exhibit: _Exhibit) -> None:
        clip, exhibit.clip = exhibit.clip, None
        if clip:
            with self._saving(self._settings.clip_folder):
                clip.close()

    def _claim(self, folder: Path, interval: Interval, suffix: str) -> Path:
        """A new, empty file: an earlier scan's is never replaced."""
        folder.mkdir(parents=True, exist_ok=True)
        moment = re.sub(r"\D", "-", wording.start(interval))
        mark = moment if interval.started_at else f"{interval.start_frame:06}"
        for copy in count(1):
            path = folder / f"{self._stem}-{mark}{f'-{copy}' if copy > 1 else ''}{suffix}"
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            break
        return path

    @contextmanager
    def _saving(self, folder: Path | None) -> Iterator[None]:
        try:
            yield
        except (OSError, FFmpegError) as error:
            message = f"A picture or clip could not be saved in {folder}: {error.strerror}."
            self.problem = Reason("video.not_saved", message)


def key_of(event: Event) -> tuple[int, bool]:
    """What tells an event from the others, and stays the same while it lasts."""
    return event.start_frame, event.tampering
