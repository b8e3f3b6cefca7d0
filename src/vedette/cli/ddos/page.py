"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

from collections.abc import Iterable
from html import escape
from itertools import chain
from pathlib import Path

from vedette.cli import markup
from vedette.cli.report_file import ReportPage
from vedette.cli.text import shown_name
from vedette.core.report import Level
from vedette.core.text import counted
from vedette.ddos.incidents import wording
from vedette.ddos.incidents.chart import chart
from vedette.ddos.results import Incident, ScanReport


class Page(ReportPage):
    """A card for each input, with its incidents."""

    title = "DDoS report"
    sheets = ("cards.css", "ddos/page.css")

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._cards: dict[Level, list[str]] = {level: [] for level in reversed(Level)}
        self._incidents = 0

    def add(self, report: ScanReport) -> None:
        """Put one input on the page."""
        self._incidents += len(report.details.incidents)
        card = markup.card(
            wording.verdict(report),
            report.level,
            shown_name(report.input),
            wording.extent(report),
            markup.items(wording.remarks(report)),
            *map(_section, report.details.incidents),
        )
        self._cards[report.level].append(card)

    def summary(self) -> str:
        inputs = sum(map(len, self._cards.values()))
        return (
            f"{counted(inputs, 'input')}, with {counted(self._incidents, 'incident')}. "
            "Rules are suggestions; none was applied."
        )

    def content(self) -> Iterable[str]:
        return chain(*self._cards.values())


def _section(incident: Incident) -> str:
    figure = rule = ""
    if drawn := chart(incident.timeline):
        outline = f'<path d="{drawn.outline}"/>'
        figure = markup.chart(drawn.caption, drawn.width, drawn.start, drawn.end, outline)
    if incident.rule:
        rule = (
            f"<h4>Suggested rule</h4><p>{escape(incident.rule.note)}</p>"
            f'<pre aria-label="nftables">{escape(incident.rule.nftables)}</pre>'
            f'<pre aria-label="FlowSpec">{escape(incident.rule.flowspec)}</pre>'
        )
    return (
        f"<section><h3>{escape(wording.headline(incident))}</h3>{figure}"
        f"{markup.facts(wording.facts(incident))}"
        f"<h4>Evidence</h4>{markup.items(incident.evidence)}{rule}</section>"
    )
