"""What all HTML reports share: a file that is safe to replace, and a page that loads nothing."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import ClassVar, Self, TextIO

from vedette.cli import markup
from vedette.core.errors import VedetteError
from vedette.core.outputs import cannot_write

CLOSING = "</main></body></html>\n"
_STOPPED_EARLY = " The scan was stopped early, so some inputs are missing."
_PRIVATE = 0o600
_MARK = "<!doctype html>\n<!-- Vedette report -->"


def check_target(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds something other than a report."""
    try:
        if path.is_dir() or not path.parent.is_dir():
            raise VedetteError(f"Cannot write {path}: name a file in a folder that exists.")
        # `--html mail/*.eml` must not cost the first of those files.
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                if file.read(len(_MARK)) not in ("", _MARK):
                    raise VedetteError(
                        f"{path} exists and is not a Vedette report; choose another name."
                    )
    except OSError as error:
        raise cannot_write(path, error) from error


def open_private(path: Path) -> TextIO:
    """A page to write, which only its owner may read: it holds what the inputs do."""
    try:
        if path.is_file():
            # Some file systems have no modes to change.
            with suppress(OSError):
                path.chmod(_PRIVATE)
        return open(path, "w", encoding="utf-8", opener=partial(os.open, mode=_PRIVATE))
    except OSError as error:
        raise cannot_write(path, error) from error


class ReportPage(ABC):
    """Collects a scan's reports, and writes the page when it closes."""

    title: ClassVar[str]
    sheets: ClassVar[tuple[str, ...]]

    def __init__(self, path: Path) -> None:
        check_target(path)
        self._file = open_private(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        summary = markup.text(self.summary()) + (_STOPPED_EARLY if error else "")
        with self._file as file:
            file.write(f"{opening(self.title, *self.sheets)}<h1>{self.title}</h1><p>{summary}</p>")
            file.writelines(self.content())
            file.write(CLOSING)

    @abstractmethod
    def summary(self) -> str:
        """The sentences under the title."""

    @abstractmethod
    def content(self) -> Iterable[str]:
        """The markup below them, with what needs attention first."""


def opening(title: str, *sheets: str) -> str:
    """A page up to its content. `sheets`, in this package, add to the style of all pages."""
    folder = files(__package__)
    style = "".join(folder.joinpath(sheet).read_text("utf-8") for sheet in ("page.css", *sheets))
    return (
        f'{_MARK}\n<html lang="en"><head><meta charset="utf-8">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title} - Vedette</title><style>{style}</style></head><body><main>"
    )
