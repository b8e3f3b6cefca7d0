"""Losses that FFmpeg passes over in silence."""

import io
import re

import av
import pytest

from benchmarks.video.damage import FORMS, OUTCOMES, damaged, outcome
from tests.video.footage import film
from tests.video.recordings import record
from vedette.video.reading.files import VideoFile

FRAMES = list(film(4, size=(96, 64)))
FRAMED = ("fragmented.mp4", "plain.mkv", "plain.ts", "h264.avi", "mjpeg.avi", "plain.flv")


class Pipe(io.BytesIO):
    def seekable(self):
        return False

    def read(self, size=-1):
        return super().read(min(size, 1000))


@pytest.fixture(params=[io.BytesIO, Pipe], ids=["file", "pipe"])
def read(request):
    def frames_and_problems(content):
        with VideoFile(request.param(content), "a") as footage:
            return len(list(footage)), [problem.code for problem in footage.problems]

    return frames_and_problems


def made(folder, name, frames=FRAMES):
    return record(folder / name, frames, **FORMS[name]).read_bytes()


def places(content, mark):
    return [found.start() for found in re.finditer(re.escape(mark), content)]


@pytest.mark.parametrize("name", FRAMED)
def test_no_frame_is_lost_unnoticed(tmp_path, name):
    outcomes = {outcome(file, 40) for file in damaged(made(tmp_path, name), 60, seed=0)}
    assert "Incomplete" in outcomes
    assert OUTCOMES[-1] not in outcomes


@pytest.mark.parametrize("name", ["fragmented.mp4", "plain.mkv", "plain.ts", "plain.flv"])
def test_a_pause_is_no_loss(tmp_path, read, name):
    assert read(made(tmp_path, name, FRAMES[:15] + FRAMES[25:])) == (30, [])


def test_a_fragment_that_is_missing_whole_is_noticed(tmp_path, read):
    content = made(tmp_path, "fragmented.mp4")
    _, second, third, _ = (place - 4 for place in places(content, b"moof"))
    assert read(content[:second] + content[third:]) == (30, ["video.damaged"])


def test_a_fragment_whose_list_of_frames_is_lost_is_noticed(tmp_path, read):
    content = made(tmp_path, "fragmented.mp4").replace(b"traf", b"free", 1)
    assert read(content) == (30, ["video.damaged"])


def test_a_transport_stream_that_lacks_whole_frames_is_noticed(tmp_path, read):
    content = made(tmp_path, "plain.ts")
    with av.open(io.BytesIO(content)) as file:
        starts = [packet.pos for packet in file.demux()]
    assert read(content[: starts[19]] + content[starts[20] :]) == (39, ["video.damaged"])


def test_an_avi_that_lacks_one_frame_is_noticed(tmp_path):
    content = made(tmp_path, "mjpeg.avi")
    chunk = places(content, b"\xff\xd8\xff")[20] - 8
    assert outcome(content[:chunk] + bytes(8) + content[chunk + 8 :], 40) == "Incomplete"


def test_a_gap_in_a_steady_wmv_cannot_be_told_from_a_loss(tmp_path, read):
    assert read(made(tmp_path, "plain.wmv", FRAMES[:15] + FRAMES[16:])) == (39, ["video.damaged"])


def test_padding_after_an_indexed_mp4_is_no_loss(tmp_path, read):
    assert read(made(tmp_path, "plain.mp4") + bytes(5000)) == (40, [])
