"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from vedette.cli import markup
from vedette.cli.report_file import ReportPage
from vedette.core.report import Level
from vedette.core.text import counted
from vedette.video import wording
from vedette.video.results import Interval, ScanReport
from vedette.video.timeline import Chart, chart


class Page(ReportPage):
    """A card for each input, with its chart and events."""

    title = "Video report"
    sheets = ("cards.css", "video/page.css")

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._cards: dict[Level, list[str]] = {level: [] for level in reversed(Level)}
        self._events = 0

    def add(self, report: ScanReport, pictured: ScanReport | None = None) -> None:
        """Put one input on the page. `pictured` is the same report with its thumbnails."""
        details = (pictured or report).details
        self._events += details.events
        card = markup.card(
            wording.verdict(report),
            report.level,
            report.input,
            wording.extent(report),
            markup.items(wording.remarks(report)),
            _figure(chart(details)),
            *map(_section, details.intervals),
        )
        self._cards[report.level].append(card)

    def summary(self) -> str:
        inputs = sum(map(len, self._cards.values()))
        return f"{counted(inputs, 'input')}, with {counted(self._events, 'event')}."

    def content(self) -> Iterable[str]:
        return chain(*self._cards.values())


def _section(interval: Interval) -> str:
    picture = ""
    if interval.thumbnail:
        picture = f'<img src="{interval.thumbnail}" alt="Frame {interval.peak_frame:,}">'
    return (
        f"<section>{picture}<div><h3>{markup.text(wording.headline(interval))}</h3>"
        f"<p>{markup.text(interval.message)}</p>{markup.facts(wording.facts(interval))}"
        "</div></section>"
    )


def _figure(drawn: Chart | None) -> str:
    if not drawn:
        return ""
    paths = (
        f'<path class="unexamined" d="{drawn.unexamined}"/>'
        f'<path class="events" d="{drawn.events}"/><path class="scores" d="{drawn.scores}"/>'
        f'<path class="threshold" d="M0 50H{drawn.width}"/>'
    )
    return markup.chart(drawn.caption, drawn.width, wording.clock(0), drawn.end, paths)
