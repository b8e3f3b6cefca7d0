"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

from html import escape
from pathlib import Path
from typing import Self

from vedette.cli.report_file import CLOSING, STOPPED_EARLY, open_target, opening
from vedette.cli.text import printable, shown_name
from vedette.core.report import Level
from vedette.ddos.incidents import wording
from vedette.ddos.incidents.chart import Chart, chart
from vedette.ddos.results import Incident, ScanReport


class Page:
    """Collects reports, and writes them out worst first when it closes."""

    def __init__(self, path: Path) -> None:
        self._file = open_target(path)
        self._cards: dict[Level, list[str]] = {level: [] for level in reversed(Level)}
        self._incidents = 0

    def __enter__(self) -> Self:
        return self

    def add(self, report: ScanReport) -> None:
        """Put one input on the page."""
        self._incidents += len(report.details.incidents)
        self._cards[report.level].append(
            f'<article class="{report.level}"><h2><b>{wording.verdict(report)}</b> '
            f"{escape(shown_name(report.input))} <small>{wording.extent(report)}</small></h2>"
            f"{_items(wording.remarks(report))}"
            f"{''.join(map(_section, report.details.incidents))}</article>\n"
        )

    def __exit__(self, error: object, *_: object) -> None:
        cards = [card for level in self._cards.values() for card in level]
        stopped = STOPPED_EARLY if error else ""
        with self._file as file:
            file.write(opening("DDoS report", "ddos/page.css"))
            file.write(
                f"<h1>DDoS report</h1><p>Inputs: {len(cards):,}. Incidents: {self._incidents:,}. "
                f"Rules are suggestions; none was applied.{stopped}</p>"
                f"{''.join(cards)}{CLOSING}"
            )


def _items(sentences: list[str] | tuple[str, ...]) -> str:
    items = "".join(f"<li>{escape(printable(sentence))}</li>" for sentence in sentences)
    return f"<ul>{items}</ul>" if items else ""


def _section(incident: Incident) -> str:
    facts = "".join(f"<dt>{k}</dt><dd>{escape(v)}</dd>" for k, v in wording.facts(incident).items())
    rule = ""
    if incident.rule:
        rule = (
            f"<h4>Suggested rule</h4><p>{escape(incident.rule.note)}</p>"
            f'<pre aria-label="nftables">{escape(incident.rule.nftables)}</pre>'
            f'<pre aria-label="FlowSpec">{escape(incident.rule.flowspec)}</pre>'
        )
    return (
        f"<section><h3>{escape(wording.headline(incident))}</h3>"
        f"{_figure(chart(incident.timeline))}"
        f"<dl>{facts}</dl><h4>Evidence</h4>{_items(incident.evidence)}{rule}</section>"
    )


def _figure(drawn: Chart | None) -> str:
    if not drawn:
        return ""
    return (
        f'<figure><figcaption>{drawn.caption}</figcaption><svg role="img" '
        f'aria-label="{drawn.caption}" viewBox="0 0 {drawn.width} 100" preserveAspectRatio="none">'
        f'<path d="{drawn.outline}"/></svg>'
        f"<div><span>{drawn.start}</span><span>{drawn.end}</span></div></figure>"
    )
