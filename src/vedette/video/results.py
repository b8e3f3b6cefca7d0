"""What a video report holds. Frames count from 0, and seconds from the first frame."""

from dataclasses import dataclass

from vedette.core.report import Level, Reason, Report, Status

DETECTOR = "video"


@dataclass(frozen=True)
class Interval:
    """One event, both ends included. Reason, score, boxes and thumbnail are those of its peak."""

    start_frame: int
    end_frame: int
    start_seconds: float
    end_seconds: float
    peak_frame: int
    code: str
    message: str
    score: float
    tampering: bool
    """Whether the camera itself was covered, frozen or moved."""
    boxes: tuple[tuple[float, float, float, float], ...]
    """Left, top, right and bottom, in fractions of the picture."""
    zones: tuple[str, ...]
    started_at: str | None = None
    """On a stream, this machine's time, in ISO 8601."""
    thumbnail: str | None = None
    """On request, a JPEG as a `data:` URL."""
    thumbnail_file: str | None = None
    clip_file: str | None = None


@dataclass(frozen=True)
class Timeline:
    """The highest score in each successive step; None where nothing was examined."""

    step_seconds: float
    scores: tuple[float | None, ...]


@dataclass(frozen=True)
class Opening:
    """The first stretch, which was learned from and therefore not examined."""

    frames: int
    seconds: float


@dataclass(frozen=True)
class Details:
    """The events of one input, in order of their start."""

    intervals: tuple[Interval, ...] = ()
    events: int = 0
    """How many there were. Of a stream's, `intervals` keeps the latest 1,000."""
    frames: int = 0
    seconds: float = 0.0
    dropped_frames: int = 0
    opening: Opening | None = None
    timeline: Timeline | None = None
    frame_scores: tuple[float | None, ...] | None = None
    """On request, one for each frame: unusual from 0.5, and None if it was not examined."""


ScanReport = Report[Details]


@dataclass(frozen=True)
class News:
    """What a scan tells as it goes: an event `begins` or `ends`, or a `notice` on the scan."""

    kind: str
    input: str
    reason: Reason
    interval: Interval | None = None

    @classmethod
    def of(cls, kind: str, name: str, interval: Interval) -> "News":
        """The news of an event."""
        return cls(kind, name, Reason(interval.code, interval.message), interval)


def unreadable_report(name: str, cause: Reason) -> ScanReport:
    """The report on an input of which nothing could be examined."""
    status, level = Status.UNREADABLE, Level.INCONCLUSIVE
    return Report(DETECTOR, name, status, level, "UNKNOWN", None, (cause,), Details())
