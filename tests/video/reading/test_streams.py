"""Against a real RTSP server."""

import socket
import traceback
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice, pairwise, repeat
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from tests.video.footage import film
from tests.video.recordings import record
from tests.video.servers import UNHURRIED, camera, free_port, rtsp_server, wait_until
from vedette.core.errors import InputError
from vedette.video.reading import streams
from vedette.video.reading.streams import CameraStream, Patience

FRAMES = list(film(4, size=(96, 64)))
DARK = [replace(frame, pixels=np.full_like(frame.pixels, 20)) for frame in FRAMES[:2]]


@pytest.fixture(autouse=True)
def _room_for_any_backlog(monkeypatch):
    monkeypatch.setattr(streams, "_MAX_WAITING_PACKETS", 1_000_000)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return record(tmp_path_factory.mktemp("clip") / "a.mp4", FRAMES)


@pytest.fixture(scope="module")
def address(tmp_path_factory, clip):
    with (
        rtsp_server(tmp_path_factory.mktemp("rtsp"), free_port()) as server,
        camera(f"{server}/yard", repeat(clip), speed=10) as playing,
    ):
        yield playing


def is_sound(frame, among=FRAMES):
    return min(np.abs(frame.grey().astype(int) - sent.pixels).mean() for sent in among) < 2


def test_frames_come_whole_and_timed(address):
    with CameraStream(address.replace("rtsp", "RTSP"), patience=UNHURRIED) as stream:
        frames = list(islice(stream, 30))
    assert [frame.index for frame in frames] == list(range(30))
    assert np.diff([frame.seconds for frame in frames]) == pytest.approx(0.1, abs=0.01)
    assert all(map(is_sound, frames))
    assert stream.problems == ()
    assert "s3cret" not in stream.name


def test_a_wrong_password_is_named_as_the_cause_and_never_shown(address):
    wrong = address.replace("s3cret", "gue55")
    with pytest.raises(InputError) as caught:
        CameraStream(wrong, patience=UNHURRIED)
    assert caught.value.code == "video.login_refused"
    assert "gue55" not in "".join(traceback.format_exception(caught.value))


def test_a_camera_that_does_not_answer_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError) as caught:
        CameraStream(f"rtsp://127.0.0.1:{silent.getsockname()[1]}/", patience=Patience(0.3))
    assert "did not answer" in caught.value.message


def test_the_stream_goes_on_after_the_server_was_killed(tmp_path, clip):
    port, notices, frames, connected = free_port(), [], [], Event()

    def until_dark():
        while not connected.is_set():
            yield clip
        yield record(tmp_path / "dark.mp4", DARK)

    def start(clips):
        server = running.enter_context(rtsp_server(tmp_path, port))
        return running.enter_context(camera(f"{server}/yard", clips, speed=10))

    with (
        ExitStack() as running,
        CameraStream(start(until_dark()), notify=notices.append, patience=UNHURRIED) as stream,
    ):
        arriving = iter(stream)
        frames += islice(arriving, 5)
        connected.set()
        # A frame is given once the next has come, so the kill cuts none in two.
        while not is_sound(frames[-1], DARK):
            frames.append(next(arriving))
        running.close()
        start(repeat(clip))
        frames += islice(arriving, 6)
    assert [notice.code for notice in notices] == ["video.connection_lost", "video.reconnected"]
    assert [problem.code for problem in stream.problems] == ["video.connection_lost"]
    assert all(a.index < b.index and a.seconds < b.seconds for a, b in pairwise(frames))
    assert all(is_sound(frame, FRAMES + DARK) for frame in frames)
    assert all(map(is_sound, frames[-5:]))


@pytest.mark.parametrize("late_seconds", [3, 6], ids=["decoded", "undecoded"])
def test_a_slow_reader_is_given_recent_frames_and_told_how_many_it_missed(
    address, monkeypatch, late_seconds
):
    now, notices = [0.0], []
    monkeypatch.setattr(streams, "time", SimpleNamespace(monotonic=lambda: now[0]))

    def let_arrive(packets):
        enough = stream._received + packets
        wait_until(lambda: stream._received >= enough)

    patience = Patience(silence=UNHURRIED.silence)
    with CameraStream(address, notify=notices.append, patience=patience) as stream:
        arriving = iter(stream)
        frames = list(islice(arriving, 2))
        let_arrive(30)
        now[0] += late_seconds
        let_arrive(2)
        frames += islice(arriving, 2)
    assert stream.dropped > 20
    assert [notice.code for notice in notices] == ["video.frames_dropped"]
    assert stream.dropped + len(frames) == frames[-1].index + 1
    assert frames[-1].seconds == pytest.approx(frames[-1].index / 10, abs=0.3)
    assert all(map(is_sound, frames))
    assert f"{stream.dropped} frames were dropped" in stream.problems[0].message
