"""From a file, a folder of frames or a stream to a report."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from vedette.core.archives import is_litter
from vedette.core.bundle import open_bundle
from vedette.core.errors import InputError
from vedette.core.inputs import Input, StrPath, walk
from vedette.core.report import Reason
from vedette.video.detection.camera import Camera
from vedette.video.detection.learning import MIN_SECONDS, learn
from vedette.video.detection.watcher import COOL_DOWN_SECONDS, Scorer, Watcher
from vedette.video.detection.zones import Zone
from vedette.video.examination import Examination, OnNews
from vedette.video.lessons import paced, stored_zones, until, warnings
from vedette.video.reading.folders import is_picture
from vedette.video.reading.frames import Footage, Frame
from vedette.video.reading.sources import name_of, open_footage
from vedette.video.results import DETECTOR, News, ScanReport, unreadable_report
from vedette.video.settings import Settings
from vedette.video.wording import clock

if TYPE_CHECKING:
    from vedette.video.supervised.student import Student

OPENING_SECONDS = 30.0
_OPENING_SHARE = 1 / 3
_DEFAULTS = Settings()
_STOPPED = Reason("video.stopped", "The scan was stopped before the footage ended.")
_NO_FRAMES = Reason("video.no_frames", "No frame could be decoded.")
_NO_GAIN = Reason(
    "video.student_unused",
    "The trained student was not run, as it was no gain on its validation clips.",
)
_UNTRAINED_VIEW = Reason(
    "video.untrained_view",
    "The student was trained on other cameras, so only the default detector was run.",
)


class Scanner:
    """Holds one camera's bundle. Without one, each input's opening stretch is learned from."""

    def __init__(self, model: StrPath | None = None) -> None:
        self._camera: Camera | None = None
        self._student: Student | None = None
        self._zones: tuple[Zone, ...] = ()
        self._masks: tuple[Zone, ...] = ()
        if model is None:
            return
        bundle = open_bundle(DETECTOR, Path(model))
        self._zones, self._masks = stored_zones(bundle, "zones"), stored_zones(bundle, "masks")
        if "student" in bundle.manifest:
            # Only a trained bundle needs onnxruntime, which is slow to load.
            from vedette.video.supervised import student

            self._student = student.Student(bundle)
        # One that was trained on several cameras holds none of them.
        if "camera" in bundle.manifest or not self._student:
            self._camera = Camera.load(bundle)

    def scan(
        self,
        source: StrPath | bytes | Input,
        settings: Settings = _DEFAULTS,
        *,
        name: str | None = None,
        on_news: OnNews | None = None,
        stop: Event | None = None,
    ) -> ScanReport:
        """Examine a path (`-` is standard input), a file's content or an RTSP address.

        `name` is what the report calls it. `on_news` hears of each event as it begins and ends.
        Setting `stop` ends the scan, with a report on what was read. A bad input gives a report,
        not an error.
        """
        name = name or name_of(source)
        tell = on_news or (lambda _: None)
        deadline = time.monotonic() + (settings.max_seconds or math.inf)

        def stopped() -> bool:
            return bool(stop and stop.is_set()) or time.monotonic() > deadline

        def notify(reason: Reason) -> None:
            tell(News("notice", name, reason))

        try:
            footage = open_footage(source, fps=settings.fps, stopped=stopped, notify=notify)
        except InputError as error:
            return unreadable_report(name, Reason(error.code, error.message))
        with footage:
            footage.name = name
            exam = Examination(footage, settings, tell)
            frames = _counted(footage, exam, stopped)
            if camera := self._camera or _learn_opening(footage, frames, exam, settings, notify):
                watcher = self._watcher(camera, settings, self._scorer(camera, exam, notify))
                exam.watch(frames, watcher, camera.size)
            report = exam.report()
        if not report.details.frames and not stopped():
            return unreadable_report(name, _NO_FRAMES)
        return report

    def scan_many(self, *paths: StrPath, settings: Settings = _DEFAULTS) -> Iterator[ScanReport]:
        """A report for each video, and each video or folder of frames below a folder."""
        for found in walk(paths, is_picture):
            if isinstance(found, Input) or not is_litter(Path(found).name):
                yield self.scan(found, settings)

    def _scorer(
        self, camera: Camera, exam: Examination, notify: Callable[[Reason], None]
    ) -> Scorer | None:
        """A frame takes the higher of two scores, so a doubtful student only adds false alarms."""
        if not self._student:
            return None
        if not self._student.used:
            exam.notes.append(_NO_GAIN)
        elif self._student.knows(camera):
            return self._student
        else:
            exam.gaps.append(_UNTRAINED_VIEW)
            notify(_UNTRAINED_VIEW)
        return None

    def _watcher(self, camera: Camera, settings: Settings, scorer: Scorer | None) -> Watcher:
        cool_down = settings.cool_down_seconds
        return Watcher(
            camera,
            zones=settings.zones or self._zones,
            masks=(*self._masks, *settings.masks),
            cool_down_seconds=COOL_DOWN_SECONDS if cool_down is None else cool_down,
            scorer=scorer,
        )


def _counted(footage: Footage, exam: Examination, stopped: Callable[[], bool]) -> Iterator[Frame]:
    for frame in footage:
        if not footage.live and stopped():
            exam.gaps.append(_STOPPED)
            return
        exam.count(frame)
        yield frame


def _learn_opening(
    footage: Footage,
    frames: Iterator[Frame],
    exam: Examination,
    settings: Settings,
    notify: Callable[[Reason], None],
) -> Camera | None:
    usual = min(OPENING_SECONDS, (footage.expected_seconds or math.inf) * _OPENING_SHARE)
    seconds = max(MIN_SECONDS + 0.5, settings.learn_seconds or usual)
    notify(Reason("video.learning", f"Learning what is usual from the first {clock(seconds)}."))
    try:
        camera = learn([paced(until(seconds, frames))], zones=settings.zones, masks=settings.masks)
    except InputError as error:
        advice = "Nothing was examined; name a learned camera with --model."
        exam.gaps.append(Reason(error.code, f"{error.message} {advice}"))
        return None
    exam.opening = exam.read_so_far()
    taken = Reason(
        "video.learned_from_opening",
        f"No learned camera was given, so the first {clock(exam.opening.seconds)} was "
        "taken as normal and not examined. To examine it too, make one with: vedette video learn",
    )
    exam.notes += [taken, *warnings(camera)]
    notify(Reason("video.watching", "Learned; now watching."))
    return camera
