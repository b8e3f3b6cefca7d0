"""Commands that need more than the plain install."""

from collections.abc import Iterator
from contextlib import contextmanager

from vedette.core.errors import VedetteError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a missing package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise VedetteError(
            f"This needs {error.name}. In Vedette's source folder, run: pip install '.[{extra}]'"
        ) from error
