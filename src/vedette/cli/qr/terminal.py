"""Reports for a person at a terminal."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vedette.cli.colours import BADGES
from vedette.cli.qr.wording import (
    AnyReport,
    harmless,
    headline,
    input_reasons,
    shown_payload,
    shown_shares,
    shown_words,
)
from vedette.cli.text import shown_name
from vedette.core.report import Level
from vedette.qr.results import Code, Decoded

_BADGES = {
    "BLOCK": BADGES[Level.ALERT],
    "WARNING": BADGES[Level.REVIEW],
    "SAFE": BADGES[Level.CLEAR],
    "NO_CODE": "bold reverse dim",
}
_OTHER_BADGE = BADGES[Level.INCONCLUSIVE]


class _Line(NamedTuple):
    """A gutter, and text that wraps beside it."""

    gutter: str
    text: str
    style: str = ""
    badge: bool = False


class Terminal:
    """Prints with colour and wrapping on a terminal, and as plain lines anywhere else."""

    def __init__(self, *, typed: bool) -> None:
        self._typed = typed
        self._console = None
        if sys.stdout.isatty():
            from rich.console import Console

            self._console = Console(highlight=False)

    def show(self, report: AnyReport) -> None:
        """Print one report."""
        lines = list(self._lines(report))
        if self._console is None:
            sys.stdout.write("".join(f"{line.gutter:>11} {line.text}\n" for line in lines) + "\n")
            return
        from rich.table import Column, Table
        from rich.text import Text

        grid = Table.grid(
            Column(justify="right", width=12), Column(overflow="fold"), padding=(0, 1)
        )
        for gutter, text, style, badge in lines:
            mark = (f"\u00a0{gutter}\u00a0", _BADGES.get(gutter, _OTHER_BADGE))
            grid.add_row(Text.assemble(mark if badge else (gutter, "dim")), Text(text, style))
        self._console.print(grid, "")

    def _lines(self, report: AnyReport) -> Iterator[_Line]:
        codes: Sequence[Code | Decoded] = report.details.codes
        name = shown_payload(report.input) if self._typed else shown_name(report.input)
        yield _Line(headline(report), name, badge=True)
        for reason in input_reasons(report):
            yield _Line("-", shown_name(reason.message))
        for number, code in enumerate(codes, start=1):
            if isinstance(code, Decoded):
                yield from _place(report, code)
                yield _Line("holds", shown_payload(code.payload, whole=True))
                continue
            if len(codes) > 1:
                yield _Line(f"code {number}", code.label, "bold")
            yield from self._verdict(report, code)

    def _verdict(self, report: AnyReport, code: Code) -> Iterator[_Line]:
        if code.kind != "link":
            yield _Line("does", harmless(code.summary), "bold")
        if code.domain:
            yield _Line("leads to", harmless(code.domain), "bold")
        if not self._typed:
            yield _Line("holds", shown_payload(code.payload))
        yield from _place(report, code)
        if words := shown_words(report, code):
            yield _Line("beside it", words, "dim")
        # Rounded down, so that a score never seems to reach a threshold that it did not.
        yield _Line("score", f"{int(code.score * 100 + 1e-9) / 100:.2f}")
        if code.shares:
            yield _Line("from", shown_shares(code))
        for reason in code.reasons:
            yield _Line("-", harmless(reason.message))


def _place(report: AnyReport, code: Code | Decoded) -> Iterator[_Line]:
    if code.place and code.place != report.input:
        yield _Line("found in", shown_name(code.place))
