"""Reports for people, in the terminal."""

import numpy as np
from rich.text import Text

from vedette.cli.colours import BADGES
from vedette.cli.screen import Screen
from vedette.cli.text import shown_name
from vedette.core.report import Level
from vedette.ddos.detection.judge import ALARM
from vedette.ddos.incidents import wording
from vedette.ddos.results import Incident, ScanReport, Timeline

_BARS, _PLAIN_BARS = " ▁▂▃▄▅▆▇█", " ._-=+*%#"
_MOST_BARS, _MARGIN = 60, 14
_IN_FULL = 10


class Terminal:
    """Writes to standard output."""

    def __init__(self) -> None:
        self._screen = Screen()

    def alert(self, incident: Incident) -> None:
        """One line, as an attack begins."""
        when = "" if incident.start is None else f"{wording.moment(incident.start)}  "
        peak = wording.facts(incident).get("Peak")
        line = f" {when}{wording.headline(incident)}{f': {peak} so far' if peak else ''}"
        self._screen.print(Text.assemble((" BEGINS ", BADGES[Level.ALERT]), line), soft_wrap=True)

    def show(self, report: ScanReport) -> None:
        """The verdict, and then each incident."""
        verdict, name = wording.verdict(report), shown_name(report.input)
        self._screen.heading(verdict, report.level, name, wording.extent(report))
        for message in wording.remarks(report):
            self._screen.indented(message)
        if (scores := report.details.flow_scores) is not None:
            flagged = sum(score >= ALARM for score in scores if score)
            self._screen.print(
                f"  Rows that score as an attack: {flagged:,}. --json lists the scores."
            )
        incidents = report.details.incidents
        largest = {id(i) for i in sorted(incidents, key=lambda i: -i.packets)[:_IN_FULL]}
        for incident in (i for i in incidents if id(i) in largest):
            self._incident(incident)
        if smaller := [i for i in incidents if id(i) not in largest]:
            self._screen.print("\n  Smaller ones, which --json and --html give in full:")
        for incident in smaller:
            found = wording.facts(incident)
            parts = (wording.headline(incident), found.get("When"), found["Total"])
            self._screen.print("  " + "; ".join(filter(None, parts)), soft_wrap=True)
        if incidents:
            self._screen.print()

    def _incident(self, incident: Incident) -> None:
        rows = wording.facts(incident)
        if incident.timeline and len(incident.timeline.packets_per_second) > 1:
            rows["Timeline"] = self._bars(incident.timeline)
        rows["Evidence"] = "\n".join(incident.evidence)
        if incident.rule:
            rows["Rule"] = incident.rule.note
        self._screen.print(Text(f"\n  {wording.headline(incident)}", "bold"), soft_wrap=True)
        self._screen.facts(rows)
        if incident.rule:
            # Never wrapped, so that they can be copied.
            for title, rule in (
                ("nftables", incident.rule.nftables),
                ("FlowSpec", incident.rule.flowspec),
            ):
                self._screen.print(f"  {title}", style="dim")
                for line in rule.splitlines():
                    self._screen.print(f"    {line}", soft_wrap=True)

    def _bars(self, timeline: Timeline) -> str:
        rates = np.array(timeline.packets_per_second)
        each = -(-len(rates) // max(10, min(_MOST_BARS, self._screen.width - _MARGIN)))
        means = np.array([rates[at : at + each].mean() for at in range(0, len(rates), each)])
        marks = _PLAIN_BARS if self._screen.options.ascii_only else _BARS
        heights = np.ceil(means / max(means.max(), 1e-9) * (len(marks) - 1)).astype(int)
        step, top = wording.span(each * timeline.step_seconds), wording.rate(means.max(), "pps")
        scale = f"{step} a bar, up to {top}"
        return f"{''.join(marks[height] for height in heights)}\n{scale}"
