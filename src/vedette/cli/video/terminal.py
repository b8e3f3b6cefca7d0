"""Reports and news for people, in the terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from vedette.cli.progress import tell
from vedette.cli.text import printable
from vedette.core.report import Level
from vedette.video import wording
from vedette.video.results import Interval, News, ScanReport

_STYLES = {
    Level.ALERT: "bold white on red",
    Level.REVIEW: "bold black on yellow",
    Level.INCONCLUSIVE: "bold white on blue",
    Level.CLEAR: "bold white on green",
}
_LISTED = 50


class Terminal:
    """Writes to standard output."""

    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)

    def tell(self, news: News) -> None:
        """One line, as an event begins or ends."""
        if not news.interval:
            tell(news.reason.message)
            return
        style = _STYLES[Level.ALERT] if news.kind == "begins" else "reverse"
        line = f" {printable(wording.sentence(news))}"
        self._console.print(
            Text.assemble((f" {news.kind.upper():6} ", style), line), soft_wrap=True
        )
        self._files(news.interval, 9)

    def show(self, report: ScanReport) -> None:
        """The verdict, and then each event."""
        word = Text(f" {wording.verdict(report)} ", _STYLES[report.level])
        extent = (f"  {wording.extent(report)}", "dim")
        line = Text.assemble(word, " ", printable(report.input), extent)
        self._console.print(line, soft_wrap=True)
        intervals = report.details.intervals
        highest = {id(each) for each in sorted(intervals, key=lambda each: -each.score)[:_LISTED]}
        for interval in (each for each in intervals if id(each) in highest):
            title = (printable(wording.headline(interval)), "bold")
            extra = (f"  frames {wording.facts(interval)['Frames']}", "dim")
            self._indented(Text.assemble(wording.when(interval), "  ", title, extra), 2)
            self._indented(Text(printable(interval.message)), 4)
            self._files(interval, 4)
        remarks = wording.remarks(report)
        if len(intervals) > _LISTED:
            remarks.insert(0, f"These are the {_LISTED} most unusual; --json and --html give all.")
        if report.details.frame_scores is not None:
            remarks.append("--json lists the score of each frame.")
        for message in remarks:
            self._indented(Text(printable(message)), 2)

    def _files(self, interval: Interval, indent: int) -> None:
        for path in filter(None, (interval.thumbnail_file, interval.clip_file)):
            self._console.print(" " * indent + printable(path), style="dim", soft_wrap=True)

    def _indented(self, text: Text, indent: int) -> None:
        self._console.print(Padding(text, (0, 0, 0, indent), expand=False))
