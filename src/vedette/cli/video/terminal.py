"""Reports and news for people, in the terminal."""

from rich.text import Text

from vedette.cli.colours import BADGES
from vedette.cli.progress import tell
from vedette.cli.screen import Screen
from vedette.core.report import Level
from vedette.core.text import printable
from vedette.video import wording
from vedette.video.results import Interval, News, ScanReport

_LISTED = 50


class Terminal:
    """Writes to standard output."""

    def __init__(self) -> None:
        self._screen = Screen()

    def tell(self, news: News) -> None:
        """One line, as an event begins or ends."""
        if not news.interval:
            tell(news.reason.message)
            return
        style = BADGES[Level.ALERT] if news.kind == "begins" else "reverse"
        line = f" {printable(wording.sentence(news))}"
        self._screen.print(Text.assemble((f" {news.kind.upper():6} ", style), line), soft_wrap=True)
        self._files(news.interval, 9)

    def show(self, report: ScanReport) -> None:
        """The verdict, and then each event."""
        verdict, extent = wording.verdict(report), wording.extent(report)
        self._screen.heading(verdict, report.level, report.input, extent)
        intervals = report.details.intervals
        highest = {id(each) for each in sorted(intervals, key=lambda each: -each.score)[:_LISTED]}
        for interval in (each for each in intervals if id(each) in highest):
            title = (printable(wording.headline(interval)), "bold")
            extra = (f"  frames {wording.facts(interval)['Frames']}", "dim")
            self._screen.indented(Text.assemble(wording.when(interval), "  ", title, extra))
            self._screen.indented(interval.message, 4)
            self._files(interval, 4)
        remarks = wording.remarks(report)
        if len(intervals) > _LISTED:
            remarks.insert(0, f"These are the {_LISTED} most unusual; --json and --html give all.")
        if report.details.frame_scores is not None:
            remarks.append("--json lists the score of each frame.")
        for message in remarks:
            self._screen.indented(message)

    def _files(self, interval: Interval, indent: int) -> None:
        for path in filter(None, (interval.thumbnail_file, interval.clip_file)):
            self._screen.print(" " * indent + printable(path), style="dim", soft_wrap=True)
