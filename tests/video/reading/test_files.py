import select
import socket
import subprocess
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.video.footage import film
from tests.video.recordings import QUICK, record
from vedette.core.errors import InputError
from vedette.video.reading.sources import open_footage

FRAMES = list(film(4, size=(96, 64)))


def read(source, **options):
    with open_footage(source, **options) as footage:
        return list(footage), [problem.code for problem in footage.problems]


def refusal(source):
    with pytest.raises(InputError) as caught:
        read(source)
    return caught.value.code


def difference(frame, pixels):
    return np.abs(frame.grey().astype(int) - pixels).mean()


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "sound.mp4"
    return record(path, FRAMES, movflags="faststart")


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.mov", "mpeg4"),
        ("a.mkv", "libx264"),
        ("a.avi", "mjpeg"),
        ("a.avi", "libx264"),
        ("a.ts", "libx264"),
        ("a.flv", "libx264"),
        ("a.h264", "libx264"),
        ("a.wmv", "wmv2"),
        ("a.webm", "libvpx"),
    ],
)
def test_each_format_gives_every_frame_at_its_time(tmp_path, name, codec):
    with_reordering = {**QUICK, "preset": "fast", "bf": "2"}
    frames, problems = read(record(tmp_path / name, FRAMES, codec=codec, options=with_reordering))
    assert problems == []
    assert [frame.index for frame in frames] == list(range(40))
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(40) / 10, abs=0.002)
    assert difference(frames[25], FRAMES[25].pixels) < (2 if codec == "libx264" else 7)


def test_content_is_read_like_its_file_whatever_the_name(sound, tmp_path):
    (misnamed := tmp_path / "http:clip.m3u8").write_bytes(sound.read_bytes())
    for source in (sound.read_bytes(), misnamed):
        frames, problems = read(source)
        assert (len(frames), problems) == (40, [])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_varying_rate_keeps_each_frames_time(tmp_path, name):
    times = np.cumsum([0, *[0.04, 0.04, 0.3] * 13])
    uneven = [replace(frame, seconds=time) for frame, time in zip(FRAMES, times, strict=True)]
    frames, problems = read(record(tmp_path / name, uneven))
    assert [frame.seconds for frame in frames] == pytest.approx(times, abs=0.002)
    assert problems == []


def test_joined_recordings_have_times_that_go_on(tmp_path):
    frames, _ = read(record(tmp_path / "a.ts", FRAMES).read_bytes() * 2)
    assert frames[-1].seconds == pytest.approx(7.9, abs=0.01)


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_turned_recording_is_set_upright(tmp_path, degrees):
    stored = [replace(f, pixels=np.rot90(f.pixels, -degrees // 90).copy()) for f in FRAMES[:3]]
    frame = read(record(tmp_path / "a.mp4", stored, rotation=degrees))[0][2]
    assert frame.size == (96, 64)
    assert difference(frame, FRAMES[2].pixels) < 3
    assert frame.rgb((48, 32)).shape == (32, 48, 3)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("between_frames", [False, True])
def test_a_cut_file_gives_its_first_frames_and_says_so(tmp_path, name, between_frames):
    options = {"movflags": "faststart"} if name == "a.mp4" else {}
    path = record(tmp_path / name, FRAMES, **options)
    with av.open(str(path)) as file:
        packet = list(file.demux())[25]
        end = packet.pos + (0 if between_frames else packet.size // 2)
    frames, problems = read(path.read_bytes()[:end])
    assert 20 <= len(frames) <= 25
    assert "video.truncated" in problems


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
def test_a_hole_is_reported_and_no_smeared_frame_comes_out(tmp_path, name):
    content = bytearray(record(tmp_path / name, FRAMES).read_bytes())
    middle = len(content) * 4 // 10
    content[middle : middle + 1500] = bytes(1500)
    frames, problems = read(bytes(content))
    assert problems
    assert len(frames) < 40
    assert frames[-1].index > 25
    for frame in frames:
        assert min(difference(frame, original.pixels) for original in FRAMES) < 2


def test_a_lost_part_of_a_matroska_file_is_reported(tmp_path):
    content = record(tmp_path / "a.mkv", FRAMES, cluster_time_limit="900").read_bytes()
    cluster = b"\x1f\x43\xb6\x75"
    second = content.index(cluster, content.index(cluster) + 1)
    frames, problems = read(content[:second] + bytes(40) + content[second + 40 :])
    assert (len(frames), problems) == (30, ["video.damaged"])


def test_sound_that_outlasts_the_picture_is_no_damage(sound, tmp_path):
    with av.open(str(sound)) as source, av.open(str(tmp_path / "a.mkv"), "w") as file:
        track = file.add_stream_from_template(source.streams.video[0])
        audio = file.add_stream("pcm_s16le", 8000, layout="mono")
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = track
            file.mux(packet)
        for second in range(7):
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
            silence.sample_rate, silence.pts = 8000, 8000 * second
            file.mux(audio.encode(silence))
    frames, problems = read(tmp_path / "a.mkv")
    assert (len(frames), problems) == (40, [])


@settings(max_examples=60)
@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.binary(min_size=1, max_size=8))))
def test_any_damage_gives_a_refusal_or_frames_in_order(sound, changes):
    content = bytearray(sound.read_bytes())
    for place, patch in changes:
        at = int(place**3 * len(content))
        content[at : at + len(patch)] = patch
    with suppress(InputError):
        frames, _ = read(bytes(content))
        assert all(a.index < b.index and a.seconds < b.seconds for a, b in pairwise(frames))
        assert all(frame.grey((32, 32)).shape == (32, 32) for frame in frames)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nhttp://127.0.0.1:{port}/a.ts\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nb.ts\n#EXT-X-ENDLIST\n"),
        ("a.ffconcat", "ffconcat version 1.0\nfile b.ts\n"),
        ("a.mp4", "ffconcat version 1.0\nfile b.ts\n"),
        ("a.sdp", "v=0\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 96\na=rtpmap:96 H264/90000\n"),
    ],
)
def test_a_file_cannot_have_another_file_or_a_host_opened(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    record(tmp_path / "b.ts", FRAMES[:5])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (tmp_path / name).write_text(text.format(port=listener.getsockname()[1]))
        assert refusal(name) == "video.not_video"
        assert select.select([listener], [], [], 0)[0] == []


def test_what_is_no_video_is_refused_with_its_cause(tmp_path):
    unindexed = record(tmp_path / "a.mp4", FRAMES).read_bytes()
    Image.fromarray(FRAMES[0].pixels).save(tmp_path / "a.png")
    assert refusal(b"") == "input.empty"
    assert refusal(unindexed[:3000]) == "video.not_video"
    assert refusal(tmp_path / "a.png") == "video.not_video"
    assert refusal(tmp_path / "none.mp4") == "input.not_found"
    assert refusal("https://camera.example/a.mp4") == "video.unknown_address"


def test_frames_over_the_limit_are_refused_unread():
    assert refusal(b"YUV4MPEG2 W9000 H9000 F10:1 Cmono\nFRAME\n") == "video.too_large"


@pytest.mark.parametrize("name", ["a.ts", "a.mp4"])
def test_a_pipe_is_read(tmp_path, name):
    long = record(tmp_path / name, film(4, size=(480, 320)))
    assert long.stat().st_size > 100_000
    with subprocess.Popen(["cat", long], stdout=subprocess.PIPE) as pipe:
        frames, problems = read(f"/dev/fd/{pipe.stdout.fileno()}")
    assert (len(frames), problems) == (40, [])


def test_a_folders_pictures_come_in_the_order_of_their_numbers(tmp_path):
    for frame in FRAMES[:12]:
        suffix = ("png", "JPG", "tif")[frame.index % 3]
        Image.fromarray(frame.pixels).save(tmp_path / f"cam1_{frame.index}.{suffix}")
    Image.fromarray(FRAMES[0].pixels.astype(np.uint16) << 8).save(tmp_path / "cam1_0.png")
    (tmp_path / "._cam1_3.png").write_bytes(b"left by macOS")
    (tmp_path / "cam1_5.tif").write_bytes(b"")
    frames, problems = read(tmp_path, fps=5)
    assert problems == ["video.damaged"]
    assert [frame.index for frame in frames] == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    for frame in frames:
        nearest = min(FRAMES, key=lambda original: difference(frame, original.pixels))
        assert (nearest.index, frame.seconds) == (frame.index, frame.index / 5)


def test_stills_beside_videos_are_no_clip(tmp_path):
    record(tmp_path / "a.mp4", FRAMES[:2])
    assert refusal(tmp_path) == "input.empty"
    Image.fromarray(FRAMES[0].pixels).save(tmp_path / "a.jpg")
    assert refusal(tmp_path) == "video.stills"
