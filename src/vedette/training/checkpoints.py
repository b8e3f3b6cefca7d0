"""Where an unfinished run keeps its checkpoints."""

import hashlib
from pathlib import Path

from vedette import __version__
from vedette.core.errors import DataError


def checkpoint_folder(out: Path, inputs: object) -> Path:
    """Named after `inputs`, all that the run depends on, so that only the same run resumes."""
    digest = hashlib.sha256(ascii((__version__, inputs)).encode())
    folder = out / f"checkpoints-{digest.hexdigest()[:12]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"Cannot write to {out}: {error.strerror}.") from error
    return folder
