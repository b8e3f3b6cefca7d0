"""What all HTML reports share: a file that is safe to replace, and a page that loads nothing."""

from importlib.resources import files
from pathlib import Path
from typing import TextIO

from vedette.core.errors import VedetteError

CLOSING = "</main></body></html>\n"
STOPPED_EARLY = " The scan was stopped early, so some inputs are missing."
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
        raise _cannot_write(path, error) from error


def open_target(path: Path) -> TextIO:
    """The file, emptied for a new report, if `check_target` allows it."""
    check_target(path)
    try:
        return path.open("w", encoding="utf-8")
    except OSError as error:
        raise _cannot_write(path, error) from error


def _cannot_write(path: Path, error: OSError) -> VedetteError:
    return VedetteError(f"Cannot write {path}: {error.strerror}.")


def opening(title: str, *sheets: str) -> str:
    """A page up to its content. `sheets` are the paths of its style sheets in this package."""
    style = "".join(files(__package__).joinpath(sheet).read_text("utf-8") for sheet in sheets)
    return (
        f'{_MARK}\n<html lang="en"><head><meta charset="utf-8">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Vedette {title}</title><style>{style}</style></head><body><main>"
    )
