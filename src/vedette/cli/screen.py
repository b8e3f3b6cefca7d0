"""How a report is laid out in the terminal: a badge and a name, with indented lines below."""

from collections.abc import Mapping

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from vedette.cli.colours import BADGES
from vedette.core.report import Level
from vedette.core.text import printable


class Screen(Console):
    """Standard output, on which nothing in a text is read as markup."""

    def __init__(self) -> None:
        super().__init__(highlight=False, markup=False, emoji=False)

    def heading(self, word: str, level: Level, subject: str, extent: str = "") -> None:
        """A report's first line."""
        badge, aside = (f" {word} ", BADGES[level]), (extent and f"  {extent}", "dim")
        self.print(Text.assemble(badge, " ", printable(subject), aside), soft_wrap=True)

    def indented(self, text: str | Text, indent: int = 2) -> None:
        """A line that wraps on a terminal, and stays whole in a pipe or a file."""
        line = Text(printable(text)) if isinstance(text, str) else text
        if self.is_terminal:
            self.print(Padding(line, (0, 0, 0, indent), expand=False))
        else:
            self.print(Text.assemble(" " * indent, line), soft_wrap=True)

    def facts(self, rows: Mapping[str, str]) -> None:
        """Values of one line or several beside their titles, which wrap as `indented` does."""
        width = max(map(len, rows))
        if self.is_terminal:
            table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
            for title, value in rows.items():
                table.add_row(title, Text(value))
            self.print(Padding(table, (0, 0, 0, 2), expand=False))
            return
        for title, value in rows.items():
            for number, line in enumerate(value.splitlines()):
                self.indented(f"{'' if number else title:{width}}  {line}")
