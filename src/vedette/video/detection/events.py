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
            max(self, later, key=lambda event: (bool(event.boxes), event.score)),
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
        self._untold: set[str] = set()
        self._opened: list[Event] = []
        self._closed: list[Event] = []

    @property
    def ongoing(self) -> tuple[Event, ...]:
        """The events that were opened and are not yet closed."""
        return tuple(event for kind, event in self._open.items() if kind not in self._untold)

    def note(self, seconds: float, sighting: Event | None) -> None:
        """Move on to `seconds`, at which `sighting` is under way, if anything is."""
        for kind, event in list(self._open.items()):
            if abs(seconds - event.end_seconds) >= self._cool_down_seconds and not (
                sighting and _kind(sighting) == kind and sighting.start_frame <= event.end_frame + 1
            ):
                self._close(kind)
        if not sighting:
            return
        kind = _kind(sighting)
        if kind in self._open:
            self._open[kind] = self._open[kind].joined(sighting)
        else:
            self._open[kind] = sighting
            self._untold.add(kind)
        # Scores look ahead, so they can rise a moment before there is anything to show.
        if sighting.boxes or sighting.tampering:
            self._tell(kind)

    def extend(self, sighting: Event, frame: FrameScore) -> None:
        """Let the event of the last sighting last until a frame that was not analysed."""
        if event := self._open.get(kind := _kind(sighting)):
            self._open[kind] = replace(event, end_frame=frame.index, end_seconds=frame.seconds)

    def close(self) -> None:
        """End all open events."""
        for kind in list(self._open):
            self._close(kind)

    def news(self) -> tuple[tuple[Event, ...], tuple[Event, ...]]:
        """The events opened, and those closed, since the last call."""
        news = tuple(self._opened), tuple(self._closed)
        self._opened, self._closed = [], []
        return news

    def _tell(self, kind: str) -> None:
        if kind in self._untold:
            self._untold.remove(kind)
            self._opened.append(self._open[kind])

    def _close(self, kind: str) -> None:
        self._tell(kind)
        self._closed.append(self._open.pop(kind))


def _kind(event: Event) -> str:
    return event.reason.code if event.tampering else "movement"
