"""From a file, a folder of pictures or a stream to frames."""

from importlib.util import find_spec

from vedette.core.errors import VedetteError

if find_spec("av") is None:
    raise VedetteError(
        "Reading video needs PyAV. In Vedette's source folder, run: pip install '.[video]'"
    )
