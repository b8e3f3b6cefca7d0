"""Reports in words, the same for the terminal, the pages and messages."""

from datetime import datetime
from typing import Any

from vedette.core.report import SCHEMA, Level, Status
from vedette.core.text import counted
from vedette.video.results import DETECTOR, Interval, News, ScanReport

_HEADLINES = {
    "video.speed": "Unusual speed",
    "video.place": "Movement in an unusual place",
    "video.appearance": "Something unfamiliar",
    "video.commotion": "Commotion",
    "video.trained": "Like a labelled incident",
    "video.covered": "Camera covered",
    "video.frozen": "Picture frozen",
    "video.moved": "Camera moved",
}


def clock(seconds: float) -> str:
    """A time into the footage, such as 0:07.5 or 1:02:03.0."""
    minutes, tenths = divmod(round(max(0.0, seconds) * 10), 600)
    hours, minutes = divmod(minutes, 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{tenths / 10:04.1f}"


def verdict(report: ScanReport) -> str:
    """The word in a report's badge."""
    if report.status is not Status.OK and report.level is Level.INCONCLUSIVE:
        return report.status.upper()
    return report.label.replace("_", " ")


def extent(report: ScanReport) -> str:
    """How much footage there was."""
    details = report.details
    return f"{clock(details.seconds)}, {counted(details.frames, 'frame')}" if details.frames else ""


def remarks(report: ScanReport) -> list[str]:
    """The reasons that are about the scan, and not about one of its events."""
    told = {interval.code for interval in report.details.intervals}
    return [reason.message for reason in report.reasons if reason.code not in told]


def headline(interval: Interval) -> str:
    """What happened and in which zones, in a few words."""
    where = f" in {', '.join(interval.zones)}" if interval.zones else ""
    return _HEADLINES.get(interval.code, "Unusual event") + where


def start(interval: Interval) -> str:
    """The time of day on a stream, and otherwise the time into the footage."""
    if interval.started_at:
        return f"{datetime.fromisoformat(interval.started_at):%Y-%m-%d %H:%M:%S}"
    return clock(interval.start_seconds)


def when(interval: Interval) -> str:
    """From when to when."""
    if interval.started_at:
        return f"{start(interval)} for {interval.end_seconds - interval.start_seconds:,.1f} s"
    return f"{start(interval)} to {clock(interval.end_seconds)}"


def facts(interval: Interval) -> dict[str, str]:
    """An event's particulars, by their titles."""
    known = {
        "When": when(interval),
        "Frames": f"{interval.start_frame:,} to {interval.end_frame:,}",
        "Score": f"{interval.score:.2f}",
        "Picture": interval.thumbnail_file,
        "Clip": interval.clip_file,
    }
    return {title: value for title, value in known.items() if value}


def sentence(news: News) -> str:
    """The news in one line."""
    if not (interval := news.interval):
        return news.reason.message
    time = start(interval) if news.kind == "begins" else when(interval)
    return f"{time}  {headline(interval)}. {interval.message}"


def message(news: News, *, thumbnail: bool = False) -> dict[str, Any]:
    """The news as JSON values. `text` is what chat services show."""
    fields = vars(news.interval or news.reason)
    return {
        "schema": SCHEMA,
        "detector": DETECTOR,
        "event": news.kind,
        "input": news.input,
        "text": f"{news.input}: {sentence(news)}",
        **{name: value for name, value in fields.items() if thumbnail or name != "thumbnail"},
    }
