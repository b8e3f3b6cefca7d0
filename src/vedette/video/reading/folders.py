"""A folder of pictures, read as the frames of one clip."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from vedette.core.errors import InputError
from vedette.core.report import Reason
from vedette.video.reading.frames import MAX_PIXELS, Footage, Frame, Picture

FOLDER_FPS = 10.0
"""Pictures state no rate; this is taken unless the user gives one."""

_SUFFIXES = frozenset(".jpg .jpeg .png .tif .tiff .bmp .webp .pgm .ppm".split())
_VIDEO_SUFFIXES = frozenset(".mp4 .mov .m4v .mkv .webm .avi .ts .mpg .flv .wmv .asf .dav".split())
_STILLS_A_VIDEO = 4
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")


def is_picture(name: str) -> bool:
    """Whether a file's name is that of a frame. Hidden files are what other programs left."""
    path = Path(name)
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")


def natural(name: str) -> list[int | str]:
    """A key that sorts 2.jpg before 10.jpg."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)]


class FrameFolder(Footage):
    """The pictures directly in a folder, in the order of the numbers in their names."""

    def __init__(self, folder: str, fps: float | None = None) -> None:
        self.name = folder
        self.fps, self.fps_assumed = fps or FOLDER_FPS, fps is None
        with os.scandir(folder) as entries:
            files = [entry.name for entry in entries if entry.is_file()]
        if not (names := list(filter(is_picture, files))):
            raise InputError("input.empty", "The folder holds no frames; name a video in it.")
        videos = sum(Path(name).suffix.lower() in _VIDEO_SUFFIXES for name in files)
        if len(names) <= _STILLS_A_VIDEO * videos:
            message = "The pictures beside its videos were taken for stills, and not for frames."
            raise InputError("video.stills", message)
        self._names = sorted(names, key=natural)
        self.expected_seconds = len(names) / self.fps
        self._unread: list[str] = []

    @property
    def problems(self) -> tuple[Reason, ...]:
        if not self._unread:
            return ()
        message = (
            f"{len(self._unread):,} of {len(self._names):,} pictures cannot be read, "
            f"the first being {self._unread[0]}."
        )
        return (Reason("video.damaged", message),)

    def __iter__(self) -> Iterator[Frame]:
        for index, name in enumerate(self._names):
            picture = read_picture(Path(self.name, name))
            if picture is None:
                self._unread.append(name)
            else:
                yield Frame.of(picture, index, index / self.fps)

    def close(self) -> None:
        """Each picture was closed as it was read."""


def read_picture(path: Path) -> Picture | None:
    """A picture, grey or RGB and upright, or None if it is damaged or larger than 8K."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                return None
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):
                return np.array(np.asarray(image) >> 8, np.uint8)
            return np.array(image if image.mode in ("L", "RGB") else image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
