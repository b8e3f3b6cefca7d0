"""How many inputs ended in each way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from vedette.core.report import Level, Status, exit_code

if TYPE_CHECKING:
    from vedette.bulk.records import Record


class Tally:
    """Counts reports by their word, status and level. `order` has the words, worst first."""

    def __init__(self, order: Sequence[str] = ()) -> None:
        self._order = order
        self.counts: Counter[tuple[str, Status, Level]] = Counter()

    @property
    def total(self) -> int:
        """All inputs."""
        return self.counts.total()

    @property
    def exit_code(self) -> int:
        """The one that stands for all of them."""
        return exit_code((status, level) for _, status, level in self.counts)

    def add(self, word: str, status: Status, level: Level) -> None:
        """Count one report."""
        self.counts[word, status, level] += 1

    def add_all(self, records: "Iterable[Record]") -> None:
        """Count many."""
        self.counts.update(record[:3] for record in records)

    def remove(self, word: str, status: Status, level: Level) -> None:
        """Stop counting one report."""
        self.counts -= Counter([(word, status, level)])

    def worst_first(self) -> list[tuple[str, int]]:
        """Each word that occurred, with its count. Those without a rank come last."""
        words: Counter[str] = Counter()
        for (word, _, _), count in self.counts.items():
            words[word] += count
        ranked = dict.fromkeys([*self._order, *sorted(words)])
        return [(word, words[word]) for word in ranked if word in words]
