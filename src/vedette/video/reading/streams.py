"""A camera's RTSP stream: reconnected when it breaks, and thinned when the reader falls behind."""

import errno
import math
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import cast

import av
from av import VideoCodecContext
from av.container import InputContainer

from vedette.core.errors import InputError
from vedette.core.report import Reason
from vedette.video.addresses import shown
from vedette.video.reading.decoding import (
    DECODER_OPTIONS,
    Sequencer,
    VideoPacket,
    decoder_of,
    rate_of,
)
from vedette.video.reading.frames import Footage, Frame
from vedette.video.wording import clock

_OPTIONS = {
    "rtsp_transport": "tcp",
    "protocol_whitelist": "tcp,tls",
    "allowed_media_types": "video",
    "analyzeduration": "1000000",
    "tls_verify": "1",
}
_POLL_SECONDS = 0.1
_NOTICE_SECONDS = 60.0
_MAX_WAITING_PACKETS = 1000


@dataclass(frozen=True)
class Patience:
    """How long a stream may keep its reader waiting, and the reader the stream, in seconds."""

    silence: float = 10.0
    """Without a packet, before the connection counts as lost."""
    first_retry: float = 0.5
    longest_retry: float = 10.0
    behind: float = 2.0
    """From here on frames are decoded but not handed over, until none is waiting."""
    hopeless: float = 5.0
    """From here on they are not even decoded."""


@dataclass(frozen=True)
class _Arrival:
    number: int
    at: float
    packet: VideoPacket
    decoder: VideoCodecContext


class CameraStream(Footage):
    """A thread receives packets, which are small; they are decoded as frames are asked for.

    Iteration ends once `stopped` says so. `notify` hears of the connection and of drops.
    """

    live = True

    def __init__(
        self,
        address: str,
        *,
        stopped: Callable[[], bool] = lambda: False,
        notify: Callable[[Reason], None] = lambda _: None,
        patience: Patience = Patience(),
    ) -> None:
        self.name = shown(address)
        scheme, _, rest = address.partition(":")
        self._address = f"{scheme.lower()}:{rest}"
        self._stopped, self._closed = stopped, threading.Event()
        self._notify, self._patience = notify, patience
        self._waiting: deque[_Arrival] = deque()
        self._notices: deque[Reason] = deque(maxlen=_MAX_WAITING_PACKETS)
        self._change = threading.Condition()
        self._received = self._losses = 0
        self._told = 0, -math.inf
        container, decoder = self._connect()
        self.fps = rate_of(container.streams.video[0])
        self._sequencer = Sequencer(self.fps)
        self._began = time.monotonic()
        threading.Thread(target=self._receive, args=(container, decoder), daemon=True).start()

    @property
    def problems(self) -> tuple[Reason, ...]:
        found = []
        if self._losses:
            times = "once" if self._losses == 1 else f"{self._losses:,} times"
            message = f"The connection was lost {times}; what happened meanwhile was not seen."
            found.append(Reason("video.connection_lost", message))
        if self.dropped:
            found.append(self._dropping())
        if self._sequencer.damaged:
            message = f"{self._sequencer.damaged:,} frames arrived damaged, and were not examined."
            found.append(Reason("video.damaged", message))
        return tuple(found)

    def __iter__(self) -> Iterator[Frame]:
        decoder, expected = None, 0
        synchronised = catching_up = False
        for arrival in self._arrivals():
            if arrival.decoder is not decoder:
                if decoder is not None:
                    self._sequencer.resume(arrival.at - self._began)
                decoder, synchronised = arrival.decoder, False
            if arrival.number > expected:
                self._drop(arrival.number - expected)
                synchronised = False
            expected = arrival.number + 1
            # A frame is stored as a change to earlier ones, except for a key frame.
            synchronised = synchronised or arrival.packet.is_keyframe
            if not synchronised:
                self._drop(1)
                continue
            late = time.monotonic() - arrival.at > self._patience.behind
            catching_up = (catching_up or late) and bool(self._waiting)
            for frame in self._sequencer.frames(decoder, arrival.packet):
                if catching_up:
                    self.dropped += 1
                else:
                    self._own_up()
                    yield frame

    def close(self) -> None:
        self._closed.set()

    def _drop(self, count: int) -> None:
        self.dropped += count
        self._sequencer.count += count

    def _own_up(self) -> None:
        """Tell of newly dropped frames, but not more than once a minute."""
        told, at = self._told
        if self.dropped > told and time.monotonic() - at > _NOTICE_SECONDS:
            self._told = self.dropped, time.monotonic()
            self._notify(self._dropping())

    def _dropping(self) -> Reason:
        message = f"Scanning fell behind, and {self.dropped:,} frames were dropped."
        return Reason("video.frames_dropped", message)

    def _arrivals(self) -> Iterator[_Arrival]:
        while not (self._stopped() or self._closed.is_set()):
            while self._notices:
                self._notify(self._notices.popleft())
            with self._change:
                ready = self._change.wait_for(lambda: self._waiting, _POLL_SECONDS)
                arrival = self._waiting.popleft() if ready else None
            if arrival:
                yield arrival

    def _connect(self) -> tuple[InputContainer, VideoCodecContext]:
        """The connection, and a decoder that outlives it."""
        try:
            container = av.open(
                self._address,
                "r",
                format="rtsp",
                container_options=_OPTIONS | _trust(),
                options=DECODER_OPTIONS,
                timeout=self._patience.silence,
            )
        except av.FFmpegError as error:
            # FFmpeg's error quotes the address, password and all.
            refusal = _refusal(error, tls=self._address.startswith("rtsps"))
        else:
            try:
                return container, _own_decoder(container)
            except InputError:
                container.close()
                raise
        raise refusal

    def _receive(self, container: InputContainer, decoder: VideoCodecContext) -> None:
        while True:
            with container:
                self._pass_on(container, decoder)
            if self._closed.is_set():
                return
            self._losses += 1
            self._notice("video.connection_lost", "The connection was lost at {}; reconnecting.")
            if (again := self._reconnect()) is None:
                return
            container, decoder = again
            self._notice("video.reconnected", "Connected again at {}.")

    def _pass_on(self, container: InputContainer, decoder: VideoCodecContext) -> None:
        started = False
        try:
            for packet in container.demux(video=0):
                if self._closed.is_set():
                    return
                started = started or packet.is_keyframe
                if started and packet.size:
                    self._keep(_Arrival(self._received, time.monotonic(), packet, decoder))
        except av.FFmpegError:
            return

    def _keep(self, arrival: _Arrival) -> None:
        with self._change:
            waited = arrival.at - self._waiting[0].at if self._waiting else 0.0
            if waited > self._patience.hopeless or len(self._waiting) >= _MAX_WAITING_PACKETS:
                # All of them: a reader too slow even to decode would never be rid of the rest.
                self._waiting.clear()
            self._waiting.append(arrival)
            self._received += 1
            self._change.notify()

    def _reconnect(self) -> tuple[InputContainer, VideoCodecContext] | None:
        pause = self._patience.first_retry
        while not self._closed.wait(pause):
            try:
                return self._connect()
            except InputError:
                pause = min(2 * pause, self._patience.longest_retry)
        return None

    def _notice(self, code: str, sentence: str) -> None:
        self._notices.append(Reason(code, sentence.format(clock(time.monotonic() - self._began))))


def _own_decoder(container: InputContainer) -> VideoCodecContext:
    if not container.streams.video:
        raise InputError("video.no_track", "The stream holds no video.")
    stated = decoder_of(container.streams.video[0])
    decoder = cast(VideoCodecContext, av.CodecContext.create(stated.name, "r"))
    decoder.extradata, decoder.options, decoder.thread_count = stated.extradata, stated.options, 1
    return decoder


def _trust() -> dict[str, str]:
    """Python's certificates, as for webhooks: PyAV's own path is that of Red Hat's Linux."""
    path = ssl.get_default_verify_paths().cafile
    return {"ca_file": path} if path else {}


def _refusal(error: av.FFmpegError, *, tls: bool) -> InputError:
    if tls and error.errno == errno.EIO:
        message = (
            "No secure connection was made: the camera's certificate is not trusted, has expired "
            "or names another host, or the port has no TLS. To trust a camera's own certificate, "
            "name its file in SSL_CERT_FILE."
        )
        return InputError("video.tls_refused", message)
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        message = (
            "The camera refused the user name or password. In an address, write / ? # % as "
            "%2F %3F %23 %25."
        )
        return InputError("video.login_refused", message)
    silent = isinstance(error, av.ExitError | av.InvalidDataError)
    cause = "the camera did not answer in time, or not in RTSP" if silent else error.strerror
    return InputError("video.cannot_connect", f"The stream cannot be opened: {cause}.")
