"""The user's folders: inside `VEDETTE_HOME` if that is set, else the platform's own."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

HOME_VARIABLE = "VEDETTE_HOME"


class Folders(NamedTuple):
    """Neither need exist."""

    data: Path
    cache: Path


def user_folders() -> Folders:
    """Where to keep what the user stores, and what can be worked out again."""
    return _folders(os.environ.get(HOME_VARIABLE, ""))


@cache
def _folders(chosen: str) -> Folders:
    if chosen:
        data = Path(chosen).expanduser()
        return Folders(data, data / "cache")
    import platformdirs

    folders = platformdirs.PlatformDirs("vedette", appauthor=False)
    return Folders(folders.user_data_path, folders.user_cache_path)
