"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

from html import escape
from pathlib import Path
from typing import Self

from vedette.cli.report_file import CLOSING, STOPPED_EARLY, open_target, opening
from vedette.cli.text import printable
from vedette.core.report import Level
from vedette.video import wording
from vedette.video.results import Interval, ScanReport
from vedette.video.timeline import Chart, chart


class Page:
    """Collects reports, and writes them out worst first when it closes."""

    def __init__(self, path: Path) -> None:
        self._file = open_target(path)
        self._cards: dict[Level, list[str]] = {level: [] for level in reversed(Level)}
        self._events = 0

    def __enter__(self) -> Self:
        return self

    def add(self, report: ScanReport, pictured: ScanReport | None = None) -> None:
        """Put one input on the page. `pictured` is the same report with its thumbnails."""
        details = (pictured or report).details
        self._events += details.events
        remarks = "".join(f"<li>{_text(remark)}</li>" for remark in wording.remarks(report))
        self._cards[report.level].append(
            f'<article class="{report.level}"><h2><b>{wording.verdict(report)}</b> '
            f"{_text(report.input)} <small>{wording.extent(report)}</small></h2>"
            f"{remarks and f'<ul>{remarks}</ul>'}{_figure(chart(details))}"
            f"{''.join(map(_section, details.intervals))}</article>\n"
        )

    def __exit__(self, error: object, *_: object) -> None:
        cards = [card for level in self._cards.values() for card in level]
        with self._file as file:
            file.write(opening("video report", "ddos/page.css", "video/page.css"))
            file.write(
                f"<h1>Video report</h1><p>Inputs: {len(cards):,}. Events: {self._events:,}."
                f"{STOPPED_EARLY if error else ''}</p>{''.join(cards)}{CLOSING}"
            )


def _text(text: str) -> str:
    return escape(printable(text))


def _section(interval: Interval) -> str:
    facts = "".join(f"<dt>{k}</dt><dd>{_text(v)}</dd>" for k, v in wording.facts(interval).items())
    picture = ""
    if interval.thumbnail:
        picture = f'<img src="{interval.thumbnail}" alt="Frame {interval.peak_frame:,}">'
    return (
        f"<section>{picture}<div><h3>{_text(wording.headline(interval))}</h3>"
        f"<p>{_text(interval.message)}</p><dl>{facts}</dl></div></section>"
    )


def _figure(drawn: Chart | None) -> str:
    if not drawn:
        return ""
    caption = escape(drawn.caption)
    return (
        f'<figure><figcaption>{caption}</figcaption><svg role="img" aria-label="{caption}" '
        f'viewBox="0 0 {drawn.width} 100" preserveAspectRatio="none">'
        f'<path class="unexamined" d="{drawn.unexamined}"/>'
        f'<path class="events" d="{drawn.events}"/><path class="scores" d="{drawn.scores}"/>'
        f'<path class="threshold" d="M0 50H{drawn.width}"/></svg>'
        f"<div><span>0:00.0</span><span>{drawn.end}</span></div></figure>"
    )
