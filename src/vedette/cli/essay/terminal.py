"""Reports for people, in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from vedette.cli.text import printable, shortened, shown_name
from vedette.core.report import Level
from vedette.essay import wording
from vedette.essay.results import ScanReport

_STYLES = {
    Level.REVIEW: "bold black on yellow",
    Level.INCONCLUSIVE: "bold white on blue",
    Level.CLEAR: "bold white on green",
}
_MOST_PASSAGES = 3
_EXCERPT_CHARACTERS = 140


@contextmanager
def terminal(*, in_full: bool) -> Iterator[Callable[[ScanReport], None]]:
    """Gives what shows a report, and after any flag ends with what a flag means.

    Unless `in_full`, what is the same for most essays is left unsaid.
    """
    console = Console(highlight=False, markup=False, emoji=False)
    flagged = False

    def show(report: ScanReport) -> None:
        nonlocal flagged
        flagged |= report.level is Level.REVIEW
        word = Text(f" {wording.verdict(report).upper()} ", _STYLES[report.level])
        extent = (f"  {wording.extent(report)}".rstrip(), "dim")
        console.print(Text.assemble(word, " ", shown_name(report.input), extent), soft_wrap=True)
        for line in _lines(report, in_full):
            console.print(Padding(line, (0, 0, 0, 2), expand=False))

    yield show
    if flagged:
        console.print(f"\n{wording.ADVICE}")


def _lines(report: ScanReport, in_full: bool) -> Iterator[Text]:
    for reason in report.reasons if in_full else wording.notable(report):
        yield Text(printable(reason.message))
    passages = report.details.passages if in_full or report.level is Level.REVIEW else ()
    longest = sorted(passages, key=lambda passage: passage.start - passage.end)[:_MOST_PASSAGES]
    for passage in sorted(longest, key=lambda passage: passage.start):
        excerpt = printable(shortened(" ".join(passage.text.split()), _EXCERPT_CHARACTERS))
        yield Text.assemble((f"{passage.start}-{passage.end}  ", "dim"), (excerpt, "italic"))
    if more := len(passages) - len(longest):
        yield Text(f"{wording.counted(more, 'more passage')}; --json lists all.", "dim")
