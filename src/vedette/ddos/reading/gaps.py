"""What a reader had to leave out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import SupportsInt, TypeVar

from vedette.core.errors import InputError
from vedette.core.inputs import cannot_read
from vedette.core.report import Reason

T = TypeVar("T")


class Gaps:
    """Counts skipped packets or rows by cause."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, code: str, message: str, count: SupportsInt = 1) -> None:
        """Note a gap, unless `count` is zero. `{count}` in the message becomes the total."""
        if int(count):
            self._counts[code, message] += int(count)

    def guarded(self, stream: Iterable[T]) -> Iterator[T]:
        """The stream as far as it can be read; what ends it early becomes a gap."""
        try:
            yield from stream
        except (InputError, OSError) as error:
            cause = error if isinstance(error, InputError) else cannot_read(error)
            self.add(cause.code, cause.message)

    def reasons(self) -> tuple[Reason, ...]:
        """One reason for each cause."""
        return tuple(
            Reason(code, message.replace("{count}", f"{count:,}"))
            for (code, message), count in self._counts.items()
        )
