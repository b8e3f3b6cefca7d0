"""Load the models from rapidocr's wheel."""

from importlib.metadata import distribution
from pathlib import Path

from vedette.core.errors import BundleError
from vedette.inference import Network


def load_network(name: str, *, threads: int) -> Network:
    """One of rapidocr's models. The package is not imported: that is slow, and it can download."""
    path = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))
    if not path.is_file():
        raise BundleError(f"The text model {path} is missing; install Vedette again.")
    return Network(path, threads=threads)
