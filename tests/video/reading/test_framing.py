"""Losses that FFmpeg passes over in silence."""

import io
import random
import re

import av
import pytest

from benchmarks.video.damage import FORMS, OUTCOMES, damaged, outcome
from tests.video.footage import film
from tests.video.recordings import record
from vedette.video.reading.files import VideoFile

FRAMES = list(film(4, size=(96, 64)))
CLUSTER = bytes.fromhex("1f43b675")
LIVE = {
    "live.mkv": {"live": "1"},
    "unclosed.mp4": {"movflags": "frag_keyframe+empty_moov+skip_trailer"},
}
HEALTHY = FORMS | LIVE | {"plain.m2ts": {"mpegts_m2ts_mode": "1"}}
CLOSED = ("plain.mp4", "fragmented.mp4", "plain.mkv", "plain.ts", "plain.m2ts", "plain.wmv")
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
    return record(folder / name, frames, **HEALTHY[name]).read_bytes()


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


@pytest.mark.parametrize("name", [*CLOSED, *LIVE, "plain.flv"])
def test_padding_is_no_loss(tmp_path, read, name):
    content = made(tmp_path, name)
    assert read(content + bytes(70_000)) == read(content + b"\xff" * 5) == (40, [])


@pytest.mark.parametrize("name", CLOSED)
def test_a_makers_trailer_is_no_loss(tmp_path, read, name):
    content = made(tmp_path, name)
    for trailer in (b"TRACK N:51.5 E:0.1 " * 99, random.Random(0).randbytes(3000)):
        assert read(content + trailer) == (40, [])


@pytest.mark.parametrize("name", ["fragmented.mp4", "plain.mkv", "plain.ts", "plain.flv"])
def test_footage_beyond_what_looks_like_padding_is_not_passed_over(tmp_path, read, name):
    content = made(tmp_path, name)
    assert read(content + bytes(70_000) + content)[1]


@pytest.mark.parametrize(("name", "mark"), [("unclosed.mp4", b"moof"), ("live.mkv", CLUSTER)])
def test_a_last_piece_without_its_header_is_no_trailer(tmp_path, read, name, mark):
    before, _, after = made(tmp_path, name).rpartition(mark)
    assert read(before[:-4] + bytes(8) + after)[1]


def test_an_overwritten_end_of_a_transport_stream_is_no_padding(tmp_path, read):
    content = made(tmp_path, "plain.ts")
    with av.open(io.BytesIO(content)) as file:
        start = [packet.pos for packet in file.demux()][30]
    assert read(content[:start].ljust(len(content), b"\0")) == (30, ["video.damaged"])


def test_fragments_may_be_counted_for_each_track(tmp_path, read):
    content = bytearray(made(tmp_path, "fragmented.mp4"))
    for place, number in zip(places(content, b"mfhd"), (1, 2, 1, 3), strict=True):
        content[place + 11] = number
    assert read(content) == (40, [])


def test_a_fragment_may_state_its_lengths_in_64_bits(tmp_path, read):
    def number(place):
        return int.from_bytes(content[place : place + 4])

    content = bytearray(made(tmp_path, "unclosed.mp4"))
    offset = content.rindex(b"trun") + 12
    content[offset : offset + 4] = (number(offset) + 16).to_bytes(4)
    for kind in (b"mdat", b"moof"):
        box = content.rindex(kind) - 4
        content[box : box + 8] = b"\0\0\0\1" + kind + (number(box) + 8).to_bytes(8)
    assert read(content) == (40, [])


def test_an_avi_that_was_written_to_a_pipe_is_whole(tmp_path, read):
    written = Pipe()
    with av.open(record(tmp_path / "a.avi", FRAMES)) as file, av.open(written, "w", "avi") as copy:
        track = copy.add_stream_from_template(file.streams.video[0])
        for packet in file.demux():
            packet.stream = track
            copy.mux([packet] if packet.size else [])
    assert read(written.getvalue()) == (40, [])
