"""How long work tells its progress."""

from collections.abc import Callable

Tell = Callable[[str], None]
"""Takes one line for the user."""
