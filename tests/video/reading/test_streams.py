"""Against a real RTSP server."""

import socket
import time
import traceback
from contextlib import ExitStack
from itertools import islice, pairwise

import numpy as np
import pytest

from tests.video.footage import film
from tests.video.recordings import record
from tests.video.servers import camera, free_port, rtsp_server
from vedette.core.errors import InputError
from vedette.video.reading.streams import CameraStream, Patience

FRAMES = list(film(4, size=(96, 64)))
UNHURRIED = Patience(first_retry=0.05, longest_retry=0.2, behind=60, hopeless=60)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return record(tmp_path_factory.mktemp("clip") / "a.mp4", FRAMES)


@pytest.fixture(scope="module")
def address(tmp_path_factory, clip):
    with (
        rtsp_server(tmp_path_factory.mktemp("rtsp"), free_port()) as server,
        camera(f"{server}/yard", clip, speed=10) as playing,
    ):
        yield playing


def is_sound(frame):
    return min(np.abs(frame.grey().astype(int) - sent.pixels).mean() for sent in FRAMES) < 2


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
        CameraStream(wrong)
    assert caught.value.code == "video.login_refused"
    assert "gue55" not in "".join(traceback.format_exception(caught.value))


def test_a_camera_that_does_not_answer_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError) as caught:
        CameraStream(f"rtsp://127.0.0.1:{silent.getsockname()[1]}/", patience=Patience(0.3))
    assert "did not answer" in caught.value.message


def test_the_stream_goes_on_after_the_server_was_killed(tmp_path, clip):
    port, notices, frames = free_port(), [], []

    def start():
        server = running.enter_context(rtsp_server(tmp_path, port))
        return running.enter_context(camera(f"{server}/yard", clip, speed=10))

    with (
        ExitStack() as running,
        CameraStream(start(), notify=notices.append, patience=UNHURRIED) as stream,
    ):
        for frame in stream:
            frames.append(frame)
            if len(frames) == 5:
                running.close()
                start()
            if len(notices) == 2:
                break
    assert [notice.code for notice in notices] == ["video.connection_lost", "video.reconnected"]
    assert [problem.code for problem in stream.problems] == ["video.connection_lost"]
    assert all(a.index < b.index and a.seconds < b.seconds for a, b in pairwise(frames))
    assert all(map(is_sound, frames))


@pytest.mark.parametrize("hopeless", [60, 0.3], ids=["decoded", "undecoded"])
def test_a_slow_reader_is_given_recent_frames_and_told_how_many_it_missed(address, hopeless):
    frames, notices = [], []
    patience = Patience(behind=0.2, hopeless=hopeless)
    with CameraStream(address, notify=notices.append, patience=patience) as stream:
        for frame in islice(stream, 4):
            frames.append(frame)
            time.sleep(0.6 * (len(frames) == 2))
    assert stream.dropped > 20
    assert [notice.code for notice in notices] == ["video.frames_dropped"]
    assert stream.dropped + len(frames) == frames[-1].index + 1
    assert frames[-1].seconds == pytest.approx(frames[-1].index / 10, abs=0.3)
    assert all(map(is_sound, frames))
    assert f"{stream.dropped} frames were dropped" in stream.problems[0].message
