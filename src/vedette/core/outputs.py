"""Refusals of the places that a user names to write to."""

import errno
import os
from pathlib import Path

from vedette.core.errors import VedetteError


def cannot_write(path: Path, error: OSError) -> VedetteError:
    """The system's refusal of a file, as a message."""
    missing = isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError)
    cause = "name a file in a folder that exists" if missing else error.strerror
    return VedetteError(f"Cannot write {path}: {cause}.")


def make_folder(folder: Path) -> None:
    """Make it if need be, and refuse one that takes no files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VedetteError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    if not os.access(folder, os.W_OK | os.X_OK):
        raise VedetteError(f"Cannot write to {folder}: {os.strerror(errno.EACCES)}.")
