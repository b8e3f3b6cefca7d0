"""Joins unusual frames into events."""

from dataclasses import dataclass, replace

from vedette.core.report import Reason
from vedette.video.detection.frames import Box

ALARM_SCORE = 0.5
TAMPERING = frozenset({"video.covered", "video.frozen", "video.moved", "video.other_camera"})


@dataclass(frozen=True)
class FrameScore:
    """How unusual a source frame is, from 0 to 1, and where if it reaches `ALARM_SCORE`."""

    index: int
    seconds: float
    score: float
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Event:
    """An unusual stretch, both ends included. Reason, score and boxes are those of its peak."""

    reason: Reason
    start_frame: int
    end_frame: int
    start_seconds: float
    end_seconds: float
    peak_frame: int
    score: float
    boxes: tuple[Box, ...] = ()
    zones: tuple[str, ...] = ()

    @property
    def tampering(self) -> bool:
        """Whether this is about the camera, not about what it sees."""
        return self.reason.code in TAMPERING

    def joined(self, later: "Event") -> "Event":
        """One event from this one's start to the later one's end."""
        return replace(
            later if later.score > self.score else self,
            start_frame=self.start_frame,
            start_seconds=self.start_seconds,
            end_frame=later.end_frame,
            end_seconds=later.end_seconds,
            zones=tuple(dict.fromkeys(self.zones + later.zones)),
        )


@dataclass(frozen=True)
class Update:
    """What became known. Each event is opened once, as known so far, and closed once, whole."""

    scores: tuple[FrameScore, ...] = ()
    opened: tuple[Event, ...] = ()
    closed: tuple[Event, ...] = ()


class Ledger:
    """Keeps an event open until the cool-down has passed without more of it."""

    def __init__(self, cool_down_seconds: float) -> None:
        self._cool_down_seconds = cool_down_seconds
        self._open: dict[str, Event] = {}
        self._opened: list[Event] = []
        self._closed: list[Event] = []

    @property
    def ongoing(self) -> tuple[Event, ...]:
        """The open events."""
        return tuple(self._open.values())

    def note(self, seconds: float, sighting: Event | None) -> None:
        """Move on to `seconds`, at which `sighting` is under way, if anything is."""
        seen = None
        if sighting:
            seen = sighting.reason.code if sighting.tampering else "movement"
            if seen in self._open:
                self._open[seen] = self._open[seen].joined(sighting)
            else:
                self._open[seen] = sighting
                self._opened.append(sighting)
        for kind, event in list(self._open.items()):
            if kind != seen and abs(seconds - event.end_seconds) >= self._cool_down_seconds:
                self._closed.append(self._open.pop(kind))

    def close(self) -> None:
        """End all open events."""
        self._closed += self._open.values()
        self._open.clear()

    def news(self) -> tuple[tuple[Event, ...], tuple[Event, ...]]:
        """The events opened, and those closed, since the last call."""
        news = tuple(self._opened), tuple(self._closed)
        self._opened, self._closed = [], []
        return news
