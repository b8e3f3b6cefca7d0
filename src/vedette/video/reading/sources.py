"""From what a user names to opened footage."""

import io
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO

from vedette.core.errors import InputError
from vedette.core.inputs import Input, StrPath, cannot_read, open_source
from vedette.core.report import Reason
from vedette.video.addresses import is_address, is_stream, shown
from vedette.video.reading.files import VideoFile
from vedette.video.reading.folders import FrameFolder
from vedette.video.reading.frames import Footage
from vedette.video.reading.streams import CameraStream


def name_of(source: StrPath | bytes | Input) -> str:
    """What reports call a source."""
    if isinstance(source, Input):
        return source.name
    return "-" if isinstance(source, bytes) else shown(os.fspath(source))


def open_footage(
    source: StrPath | bytes | Input,
    *,
    fps: float | None = None,
    stopped: Callable[[], bool] = lambda: False,
    notify: Callable[[Reason], None] = lambda _: None,
) -> Footage:
    """Open a video file, its content, a folder of frames or an RTSP address, or raise InputError.

    `fps` is the rate of a folder's frames, and overrules the one that a file states. `stopped`
    and `notify` are a stream's.
    """
    name = name_of(source)
    content = source.content if isinstance(source, Input) else source
    if isinstance(content, InputError):
        raise content
    if isinstance(content, bytes):
        _refuse_empty(content)
        return VideoFile(io.BytesIO(content), name, fps)
    path = os.fspath(content)
    if is_stream(path):
        return CameraStream(path, stopped=stopped, notify=notify)
    if is_address(path):
        message = "Only addresses that begin with rtsp:// or rtsps:// are opened."
        raise InputError("video.unknown_address", message)
    try:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a long name
            return FrameFolder(path, fps)
        with ExitStack() as unless_opened:
            given = unless_opened.enter_context(open_source(path))
            file: BinaryIO = given
            _refuse_empty(head := given.peek())
            if not given.seekable() and _ends_with_index(head):
                file = unless_opened.enter_context(TemporaryFile())
                with given:
                    shutil.copyfileobj(given, file)
                file.seek(0)
            footage = VideoFile(file, name, fps)
            unless_opened.pop_all()
            return footage
    except OSError as error:
        raise cannot_read(error) from error


def _refuse_empty(head: bytes) -> None:
    if not head:
        raise InputError("input.empty", "It is empty.")


def _ends_with_index(head: bytes) -> bool:
    """Whether this is an MP4 that cannot be read from front to back, as a pipe is."""
    return head[4:8] == b"ftyp" and b"mdat" in head and b"moov" not in head.partition(b"mdat")[0]
