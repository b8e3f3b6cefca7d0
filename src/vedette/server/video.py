"""The video detector's route, as a worker runs it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property

from pydantic import BaseModel, Field

from vedette import video
from vedette.core.inputs import Input
from vedette.core.report import Reason
from vedette.server.settings import Scanning
from vedette.server.shown import Shown, shown_report, shown_text
from vedette.video import wording
from vedette.video.results import unreadable_report
from vedette.video.timeline import chart


class VideoScan(BaseModel):
    """What to watch, and what to answer with."""

    frames: bool = Field(False, description="Add a score for each frame.")
    thumbnails: bool = Field(False, description="Add a picture of each event, as a data: URL.")
    zone: list[str] = Field(
        [],
        description="Watch only here: [NAME=]x,y,x,y..., as fractions of the picture.",
    )
    mask: list[str] = Field([], description="Never watch here.")
    cool_down: float | None = Field(
        None, ge=0, le=86_400, description="Join events that are fewer seconds apart than this."
    )


@dataclass
class Videos:
    """Loads on first use, so that a server without the `video` extra serves all else."""

    scanning: Scanning

    @cached_property
    def scanner(self) -> video.Scanner:
        """With the camera's bundle, if the server was given one."""
        return video.Scanner(self.scanning.models.get("video"))


def load_scanner(scanning: Scanning) -> Videos:
    """A bundle that was named is opened now, so that a bad one stops the server from starting."""
    videos = Videos(scanning)
    if "video" in scanning.models:
        _ = videos.scanner
    return videos


def scan(videos: Videos, item: Input, asked: VideoScan) -> video.ScanReport:
    """Find the events in one video. At the time limit, the report has those found so far."""
    try:
        settings = video.Settings(
            zones=tuple(map(video.zone, asked.zone)),
            masks=tuple(map(video.zone, asked.mask)),
            cool_down_seconds=asked.cool_down,
            max_seconds=videos.scanning.limits.max_seconds,
            frames=asked.frames,
            thumbnails=asked.thumbnails,
        )
    except ValueError as error:
        # No schema can say which corners enclose something, so the request itself was valid.
        return unreadable_report(item.name, Reason("video.bad_zone", str(error)))
    return videos.scanner.scan(item, settings)


def show_scan(videos: Videos, item: Input, asked: VideoScan) -> Shown:
    """The same for the web page, which also gets the chart, and each event's words and picture."""
    report = scan(videos, item, asked.model_copy(update={"thumbnails": True}))
    shown = shown_report(report)
    for interval, fields in zip(
        report.details.intervals, shown["details"]["intervals"], strict=True
    ):
        fields["headline"] = shown_text(wording.headline(interval))
        fields["facts"] = wording.facts(interval)
    return shown | {
        "extent": wording.extent(report),
        "remarks": list(map(shown_text, wording.remarks(report))),
        "chart": (drawn := chart(report.details)) and asdict(drawn),
    }
