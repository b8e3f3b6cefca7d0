"""Reports for people, in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.text import Text

from vedette.cli.screen import Screen
from vedette.cli.text import shown_name
from vedette.core.report import Level
from vedette.core.text import counted, printable, shortened
from vedette.essay import wording
from vedette.essay.results import ScanReport

_MOST_PASSAGES = 3
_EXCERPT_CHARACTERS = 140


@contextmanager
def terminal(*, in_full: bool) -> Iterator[Callable[[ScanReport], None]]:
    """Gives what shows a report, and after any flag ends with what a flag means.

    Unless `in_full`, what is the same for most essays is left unsaid.
    """
    screen = Screen()
    flagged = False

    def show(report: ScanReport) -> None:
        nonlocal flagged
        flagged |= report.level is Level.REVIEW
        verdict, name = wording.verdict(report).upper(), shown_name(report.input)
        screen.heading(verdict, report.level, name, wording.extent(report))
        for line in _lines(report, in_full):
            screen.indented(line)

    yield show
    if flagged:
        screen.print(f"\n{wording.ADVICE}")


def _lines(report: ScanReport, in_full: bool) -> Iterator[Text]:
    for reason in report.reasons if in_full else wording.notable(report):
        yield Text(printable(reason.message))
    strong = report.level is Level.REVIEW or wording.IN_PART in (r.code for r in report.reasons)
    passages = report.details.passages if in_full or strong else ()
    longest = sorted(passages, key=lambda passage: passage.start - passage.end)[:_MOST_PASSAGES]
    for passage in sorted(longest, key=lambda passage: passage.start):
        excerpt = printable(shortened(" ".join(passage.text.split()), _EXCERPT_CHARACTERS))
        yield Text.assemble((f"{passage.start}-{passage.end}  ", "dim"), (excerpt, "italic"))
    if more := len(passages) - len(longest):
        yield Text(f"{counted(more, 'more passage')}; --json lists all.", "dim")
