"""From what a user names to opened footage."""

import io
import os
from contextlib import ExitStack

from vedette.core.errors import InputError
from vedette.core.inputs import StrPath, cannot_read, open_source
from vedette.video.addresses import is_address, is_stream, shown
from vedette.video.reading.files import VideoFile
from vedette.video.reading.folders import FrameFolder
from vedette.video.reading.frames import Footage
from vedette.video.reading.streams import CameraStream


def name_of(source: StrPath | bytes) -> str:
    """What reports call a source."""
    return "-" if isinstance(source, bytes) else shown(os.fspath(source))


def open_footage(source: StrPath | bytes, *, fps: float | None = None) -> Footage:
    """Open a video file, its content, a folder of frames or an RTSP address, or raise InputError.

    `fps` is the rate of a folder's frames, and overrules the one that a file states.
    """
    name = name_of(source)
    if isinstance(source, bytes):
        return VideoFile(io.BytesIO(source), name, fps)
    path = os.fspath(source)
    if is_stream(path):
        return CameraStream(path)
    if is_address(path):
        message = "Only addresses that begin with rtsp:// or rtsps:// are opened."
        raise InputError("video.unknown_address", message)
    try:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a long name
            return FrameFolder(path, fps)
        with ExitStack() as unless_opened:
            footage = VideoFile(unless_opened.enter_context(open_source(path)), name, fps)
            unless_opened.pop_all()
            return footage
    except OSError as error:
        raise cannot_read(error) from error
