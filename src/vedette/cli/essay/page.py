"""The printable report: the class table, then a page of its own for each essay with passages."""

from collections.abc import Iterator
from html import escape
from itertools import chain
from pathlib import Path

from vedette.cli import markup
from vedette.cli.report_file import ReportPage
from vedette.cli.text import shown_name
from vedette.core.report import Level
from vedette.core.text import counted
from vedette.essay import marking, wording
from vedette.essay.results import FalseAlarms, ScanReport

_TAGS = {marking.PASSAGE: "<mark>{}</mark>", marking.LEFT_OUT: "<span>{}</span>", "": "{}"}
_KEY = (
    '<p class="key text"><mark>Reads like machine writing</mark> '
    "<span>Not examined</span> The edges of a passage are estimates.</p>"
)


class Page(ReportPage):
    """A row for each essay, and a sheet for each that is in doubt."""

    title = "Essay report"
    sheets = ("essay/page.css",)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._rows: dict[str, list[str]] = {word: [] for word in wording.ORDER}
        self._sheets: dict[str, list[str]] = {word: [] for word in wording.ORDER}
        self._false_alarms: FalseAlarms | None = None
        self._essays = self._judged = 0

    def add(self, report: ScanReport, text: str = "") -> None:
        """Put one essay in the table and, given its text and a doubt, on a page."""
        self._essays += 1
        self._judged += report.score is not None
        self._false_alarms = report.details.false_alarms or self._false_alarms
        word, name = wording.verdict(report), escape(shown_name(report.input))
        if text and (report.level is Level.REVIEW or report.details.passages):
            self._sheets[word].append(_sheet(report, text, f"essay-{self._essays}"))
            name = f'<a href="#essay-{self._essays}">{name}</a>'
        self._rows[word].append(_row(report, name))

    def summary(self) -> str:
        tally = wording.tally(word for word, rows in self._rows.items() for _ in rows)
        return f"{counted(self._essays, 'essay')}: {tally}."

    def content(self) -> Iterator[str]:
        yield (
            f"{self._caution()}<table><thead><tr><th>Essay</th><th>Result</th><th>Score</th>"
            "<th>Words</th><th>Why</th></tr></thead><tbody>"
        )
        yield from chain(*self._rows.values(), ["</tbody></table>"], *self._sheets.values())

    def _caution(self) -> str:
        sentences = [wording.ADVICE]
        if measured := self._false_alarms:
            sentences.append(wording.false_alarms(measured).message)
            if self._judged > 1:
                sentences.append(wording.by_chance(measured, self._judged))
        return f"<aside>{''.join(f'<p>{escape(sentence)}</p>' for sentence in sentences)}</aside>"


def _badge(report: ScanReport) -> str:
    return markup.badge(wording.verdict(report).upper(), report.level)


def _row(report: ScanReport, name: str) -> str:
    score = "" if report.score is None else wording.shown_score(report.score)
    words = f"{report.details.words:,}" if report.details.format else ""
    why = [r.message for r in wording.notable(report) if r.code != wording.FALSE_ALARMS]
    if report.level is Level.REVIEW and (measured := report.details.false_alarms):
        why.append(wording.false_alarms_in_brief(measured))
    cells = (_badge(report), score, words, markup.text(" ".join(why)))
    return f'<tr><th scope="row">{name}</th>{"".join(f"<td>{c}</td>" for c in cells)}</tr>\n'


def _sheet(report: ScanReport, text: str, anchor: str) -> str:
    """It names no other student, and holds the caution, so that it can be printed alone."""
    reasons = markup.items(reason.message for reason in report.reasons)
    advice = f"<aside><p>{wording.ADVICE}</p></aside>" if report.level is Level.REVIEW else ""
    runs = marking.runs(text, report.details)
    return (
        f'<article id="{anchor}"><h2>{escape(shown_name(report.input))}</h2>'
        f"<p>{_badge(report)} <small>{wording.extent(report)}</small></p>{reasons}"
        f'{advice}{_KEY}<div class="text">'
        f"{''.join(_TAGS[mark].format(escape(words)) for mark, words in runs)}</div></article>\n"
    )
