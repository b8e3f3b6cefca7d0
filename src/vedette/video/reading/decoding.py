"""From compressed packets to numbered, timed frames."""

from collections.abc import Iterator
from contextlib import suppress

from av import FFmpegError, Packet, VideoCodecContext, VideoFrame, VideoStream
from av.video.reformatter import VideoReformatter

from vedette.core.errors import InputError
from vedette.video.reading.frames import MAX_PIXELS, USUAL_FPS, Frame, too_many_pixels

VideoPacket = Packet[VideoStream]

# Without the flag, frames whose key frame was lost would go missing unnoticed.
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS), "flags": "+output_corrupt"}
_MAX_FPS = 1000
_JITTER_SECONDS = 2.0
# Other codecs have packets that are meant to show nothing.
_PICTURE_A_PACKET = frozenset({"h264", "hevc"})


def rate_of(stream: VideoStream) -> float:
    """Frames a second, as far as the stream tells."""
    # Raw H.264 and H.265 have no average, and FFmpeg then puts 25 in its place.
    raw = stream.container.format.name in ("h264", "hevc")
    stated = (None if raw else stream.average_rate, stream.guessed_rate)
    rates = (float(rate) for rate in stated if rate)
    return next((rate for rate in rates if 0 < rate < _MAX_FPS), USUAL_FPS)


def decoder_of(stream: VideoStream) -> VideoCodecContext:
    """The stream's decoder, held to one core and to frames of a sane size."""
    decoder = stream.codec_context
    if decoder is None:
        message = "Its video codec is not known; export it as H.264 or H.265."
        raise InputError("video.unknown_codec", message)
    if decoder.width * decoder.height > MAX_PIXELS:
        raise too_many_pixels()
    decoder.thread_count = 1
    decoder.options = dict(DECODER_OPTIONS)
    return decoder


class Sequencer:
    """Decodes packets in order, and keeps numbers and times true across what is lost."""

    def __init__(self, fps: float, *, stamped: bool = True) -> None:
        self.damaged = 0
        self.first_damaged_seconds = 0.0
        self.count = 0
        self.seconds = -1 / fps
        self._step = 1 / fps
        self._stamped = stamped
        self._offset: float | None = None
        self._smeared = False
        self._turns = self._owed = 0
        self._converter = VideoReformatter()

    @property
    def swallowed(self) -> bool:
        """Whether the decoder, now drained, took packets for which it gave no picture."""
        return self._owed > 0

    def frames(self, decoder: VideoCodecContext, packet: VideoPacket) -> Iterator[Frame]:
        """The sound frames that a packet completes."""
        try:
            decoded = decoder.decode(packet)
        except (FFmpegError, EOFError):
            self.note_damage()
            self.count += 1
            self._smeared = True
            return
        if packet.is_corrupt:
            self.note_damage()
        if decoder.name in _PICTURE_A_PACKET:
            self._owed += bool(packet.size) and not packet.is_discard
            # Each of a picture's two fields may have its own packet.
            self._owed -= sum(1 + picture.interlaced_frame for picture in decoded)
        for picture in decoded:
            frame = self._numbered(picture)
            # What the decoder paints over a hole would look like an event, and lasts until the
            # next key frame.
            self._smeared = picture.is_corrupt or (self._smeared and not picture.key_frame)
            if self._smeared:
                self.note_damage()
            else:
                yield frame

    def resume(self, seconds: float) -> None:
        """Go on at `seconds`, whatever the clock of the next packets says."""
        self.seconds, self._offset = max(self.seconds, seconds), None

    def note_damage(self) -> None:
        """Count a damaged frame here."""
        if not self.damaged:
            self.first_damaged_seconds = max(0.0, self.seconds)
        self.damaged += 1

    def _numbered(self, picture: VideoFrame) -> Frame:
        seconds = self._seconds(picture.time)
        with suppress(ValueError):  # A damaged header gives no number.
            self._turns = round(picture.rotation / 90) % 4 or self._turns
        frame = Frame(self.count, seconds, picture, self._turns, self._converter)
        self.count, self.seconds = self.count + 1, seconds
        return frame

    def _seconds(self, stamp: float | None) -> float:
        following = self.seconds + self._step
        if stamp is None or not self._stamped:
            return following
        if self._offset is None or stamp + self._offset < self.seconds - _JITTER_SECONDS:
            # Joined recordings and restarted cameras set their clocks back.
            self._offset = following - stamp
        stated = stamp + self._offset
        return stated if stated > self.seconds else following
