"""Video files. FFmpeg is handed their bytes, and may open nothing itself."""

from collections.abc import Iterator
from typing import BinaryIO, cast

import av
from av import VideoStream
from av.container import InputContainer

from vedette.core.errors import InputError
from vedette.core.report import Reason
from vedette.video.reading.decoding import (
    DECODER_OPTIONS,
    Sequencer,
    VideoPacket,
    decoder_of,
    rate_of,
)
from vedette.video.reading.frames import Footage, Frame
from vedette.video.reading.framing import MATROSKA, MP4, Audit, Delivery
from vedette.video.wording import clock

# Playlists, concat scripts and SDP name other files and hosts, so only these are read.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dhav,ifv,ivf,nut,gif,yuv4mpegpipe,"
    "h264,hevc,m4v,mpegvideo,obu,mjpeg,mpjpeg,jpeg_pipe"
)
_CONFINED = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
# Or MPEG-TS would be given up at 64 kB of padding or damage.
_OPTIONS = DECODER_OPTIONS | {"resync_size": str(2**31 - 1)}
_RATELESS = frozenset({"mjpeg", "mpjpeg", "jpeg_pipe"})
# These carry no times, or only those of decoding, which may differ from the order of showing.
_UNSTAMPED = frozenset({"avi", "h264", "hevc", *_RATELESS})
# These pass over damage without a word. Its trace is a leap in both time and position.
_RESYNCHRONISING = frozenset({MATROSKA, "flv"})
_FRAMING_BYTES = 200
# In these a pause can be told from a loss.
_PAUSABLE = frozenset({MP4, MATROSKA, "flv", "mpegts", "gif", *_UNSTAMPED})
_MAX_LEAPS = 0.1  # of the steps: with more, the frame rate varies
_SLACK_SECONDS = 0.25
_UNCOUNTED = 1 << 30  # the frames that an AVI states if FFmpeg wrote it to a pipe
_LOST = Reason("video.damaged", "A part of the file is damaged or missing, and was not examined.")


class VideoFile(Footage):
    """The main video track of a file, which is closed with this."""

    def __init__(self, file: BinaryIO, name: str, fps: float | None = None) -> None:
        self.name = name
        self._file = file
        self._audit = Audit(file)
        self._container = _opened(file if file.seekable() else cast(BinaryIO, self._audit))
        try:
            self._stream = _main_track(self._container)
            self._decoder = decoder_of(self._stream)
        except InputError:
            self._container.close()
            raise
        self.fps = fps or rate_of(self._stream)
        kind = self._container.format.name
        self._audit.begin(kind)
        self.fps_assumed = fps is None and kind in _RATELESS
        # Matroska's duration counts from the zero of its clock, and not from its first frame.
        start = (self._container.start_time or 0) if kind == MATROSKA else 0
        stated = ((self._container.duration or 0) - start) / av.time_base
        if stated > 0 and self._stream.frames != _UNCOUNTED:
            self.expected_seconds = stated * rate_of(self._stream) / self.fps
        stamped = fps is None and kind not in _UNSTAMPED
        self._sequencer = Sequencer(self.fps, stamped=stamped)
        self._cut_short = self._lost = False

    @property
    def problems(self) -> tuple[Reason, ...]:
        found, sequencer = [], self._sequencer
        if sequencer.damaged:
            message = (
                f"The video is damaged, first at {clock(sequencer.first_damaged_seconds)}; "
                "the damaged frames were not examined."
            )
            found.append(Reason("video.damaged", message))
        if self._cut_short:
            message = f"The file breaks off at {clock(sequencer.seconds)}, before its stated end."
            found.append(Reason("video.truncated", message))
        return tuple(found or [_LOST] * self._lost)

    def __iter__(self) -> Iterator[Frame]:
        reached, position = 0.0, None
        delivery, steps = Delivery(self._stream.id), _Steps(self._stream)
        resynchronises = self._container.format.name in _RESYNCHRONISING
        try:
            for packet in self._container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    end = (stamp + (packet.duration or 0)) * float(packet.time_base)
                    leapt = end - reached > 1.5 / self.fps
                    skipped_bytes = packet.pos - position if packet.pos and position else 0
                    if resynchronises and leapt and skipped_bytes > _FRAMING_BYTES:
                        self._sequencer.note_damage()
                    reached = max(reached, end)
                position = packet.pos and packet.pos + packet.size
                delivery.size += packet.size
                if packet.stream_index == self._stream.index:
                    delivery.packets += bool(packet.size)
                    steps.add(packet.dts)
                    yield from self._sequencer.frames(self._decoder, cast(VideoPacket, packet))
            self._lost = self._sequencer.swallowed or steps.lost() or self._audit.lost(delivery)
        except (av.FFmpegError, OSError):
            self._cut_short = True
        else:
            self._cut_short = reached < self._stated_end() - max(_SLACK_SECONDS, 2 / self.fps)

    def _stated_end(self) -> float:
        container, stream = self._container, self._stream
        if container.format.name == "avi":
            # FFmpeg shortens the duration of an AVI to fit the bytes that are left.
            return _stated_frames(stream) * float(stream.time_base or 0)
        if container.duration_estimation_method != "stream":
            return 0.0
        return (container.duration or 0) / av.time_base

    def close(self) -> None:
        self._container.close()
        self._file.close()


class _Steps:
    """What the steps of a track's clock tell of lost packets."""

    def __init__(self, stream: VideoStream) -> None:
        self._kind, self._stated = stream.container.format.name, _stated_frames(stream)
        self._usual = 1 / (rate_of(stream) * float(stream.time_base or 1))
        self._last: int | None = None
        self._count = self._leaps = 0
        self._longest = 1

    def add(self, tick: int | None) -> None:
        if tick is None:
            return
        if self._last is not None:
            self._count += 1
            self._leaps += tick - self._last > 1.5 * self._usual
            self._longest = max(self._longest, tick - self._last)
        self._last = tick

    def lost(self) -> bool:
        if self._kind == "avi":
            # Its clock counts chunks, so it ends early if one is lost. Empty ones are not seen.
            return (self._last or 0) + self._longest < self._stated
        return self._kind not in _PAUSABLE and 0 < self._leaps <= _MAX_LEAPS * self._count


def _stated_frames(stream: VideoStream) -> int:
    return 0 if stream.frames == _UNCOUNTED else stream.frames


def _opened(file: BinaryIO) -> InputContainer:
    try:
        return av.open(file, "r", container_options=_CONFINED, options=_OPTIONS)
    except (av.FFmpegError, OSError) as error:
        message = (
            "This is not a video that can be read: it is of another kind, such as a playlist or "
            "a picture, or its index is missing, as when a recording was cut off."
        )
        raise InputError("video.not_video", message) from error


def _main_track(container: InputContainer) -> VideoStream:
    tracks = [
        stream
        for stream in container.streams.video
        if not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if not tracks:
        raise InputError("video.no_track", "The file holds no video track.")
    return tracks[0]
