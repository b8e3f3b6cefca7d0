"""What a detector supplies to have its scanner run over many inputs."""

import io
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, Generic, NamedTuple, Self, TypeVar

from vedette.core.bundle import open_bundle
from vedette.core.errors import InputError
from vedette.core.inputs import Input, cannot_read, open_source, read_limited, too_large
from vedette.core.report import Reason, Report, Status

D = TypeVar("D")


class Source(NamedTuple):
    """One input: its `content`, its `opener`, or a `path` on this machine (`-` is standard input).

    Reports carry `name`. It differs from `path` where that is a copy of a stored object.
    """

    name: str
    path: str = ""
    content: bytes | InputError | None = None
    opener: Callable[[], BinaryIO] | None = None

    def open(self) -> BinaryIO:
        """The input as a stream, which the caller closes."""
        if isinstance(self.content, InputError):
            raise self.content
        if self.content is not None:
            return io.BytesIO(self.content)
        return self.opener() if self.opener else open_source(self.path)

    def read(self, max_bytes: int) -> Input:
        """The whole input, or why that cannot be had."""
        if self.content is not None:
            fits = isinstance(self.content, InputError) or len(self.content) <= max_bytes
            return Input(self.name, self.content if fits else too_large(max_bytes))
        try:
            with self.open() as stream:
                return Input(self.name, read_limited(stream, max_bytes))
        except OSError as error:
            return Input(self.name, cannot_read(error))


@dataclass(frozen=True)
class Illustrated(Generic[D]):
    """A report with what its collectors need beside it, such as pictures."""

    report: Report[D]
    extras: tuple[Any, ...]


@dataclass(frozen=True, kw_only=True)
class Job(ABC, Generic[D]):
    """The work on one input. Subclass it as a frozen dataclass whose fields are the options.

    It is pickled for workers, so make the scanner in a `cached_property`. A resumed run must have
    the same fields, by their `repr`, except those with `compare=False` and `max_seconds`.
    """

    detector: ClassVar[str]
    headlines: ClassVar[tuple[str, ...]] = ()
    """What `headline` gives, worst first."""
    always_isolated: ClassVar[bool] = False
    """Whether even a single input goes to a worker, where a crash or a hang is survived."""
    off_disk: ClassVar[bool] = False
    """Whether stored objects reach `scan` through `Source.open` alone, and never as a copy."""

    model: Path | None = None

    @abstractmethod
    def scan(self, source: Source) -> Iterable[Report[D] | Illustrated[D]]:
        """One report or several. An `InputError` or `OSError` makes the rest unreadable."""

    @abstractmethod
    def unreadable(self, name: str, cause: Reason) -> Report[D]:
        """The report on an input that is missing, or that its worker did not survive."""

    @property
    def seconds(self) -> float:
        """How long a worker may take over one call of `scan` before it is killed."""
        return math.inf

    def split(self, source: Source) -> Iterable[Source | Input]:
        """A file's parts, to be shared among workers, or `source` alone. It runs outside them."""
        return (source,)

    def belongs_to_folder(self, file_name: str) -> bool:
        """Whether files so named are together one input, whose path is their folder."""
        return False

    def is_live(self, path: str) -> bool:
        """Whether a path that the user named may never end."""
        return False

    def headline(self, report: Report[D]) -> str:
        """The word under which the summary counts a report."""
        if report.status is Status.UNREADABLE:
            return "UNREADABLE"
        return report.label.replace("_", " ")

    def prepare(self) -> None:
        """Raise what would fail every input, before any is read."""
        open_bundle(self.detector, self.model)

    def surroundings(self) -> dict[str, str]:
        """What else on a machine decides reports, by name. A cluster's nodes must agree on it."""
        return {}

    def alone(self, cores: int) -> Self:
        """The job for a run over a single file, which may use this many threads."""
        return self
