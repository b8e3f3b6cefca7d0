"""`vedette video`, as a user runs it."""

import json
import shutil
import signal
import subprocess
import sys
from itertools import repeat

import pytest
from PIL import Image

from tests.cli.running import reports, vedette
from tests.video.footage import film
from tests.video.recordings import record
from tests.video.servers import (
    broker,
    camera,
    free_port,
    rtsp_server,
    subscribed,
    wait_until,
    webhook,
)
from vedette.core.extras import install_command

WITHOUT_AV = "import sys; sys.modules['av'] = None; from vedette.cli.main import main; main()"
NEVER_BEHIND = """
from math import inf
from vedette.cli.main import main
from vedette.video import messages
from vedette.video.reading import streams
streams.CameraStream.__init__.__kwdefaults__["patience"] = streams.Patience(120, 1, 1, inf, inf)
streams._MAX_WAITING_PACKETS, messages._TIMEOUT_SECONDS = 1_000_000, 120
main()
"""


def test_learn_then_scan_a_folder_of_videos_and_of_frames(tmp_path, running):
    learned = vedette("video", "learn", record(tmp_path / "a.mp4", film(20)), "-o", tmp_path / "m")
    assert (learned.returncode, learned.stdout[:13]) == (0, "Learned from ")
    (frames := tmp_path / "day" / "frames").mkdir(parents=True)
    for frame in film(3, seed=2):
        Image.fromarray(frame.pixels).save(frames / f"{frame.index}.jpg", quality=90)
    (frames / ".DS_Store").touch()
    shutil.copy(running, tmp_path / "day" / "<b>run.mp4")
    (tmp_path / "day" / "notes.txt").write_text("no video")

    with webhook() as server:
        options = ["--html", tmp_path / "r.html", "--webhook", server.address, "--workers", 2]
        done = vedette(
            "video",
            "scan",
            frames.parent,
            "--model",
            tmp_path / "m",
            "--json",
            "--frames",
            *options,
        )
    event, quiet, notes = reports(done)
    assert [event["label"], quiet["label"], notes["status"]] == ["EVENT", "NO_EVENT", "unreadable"]
    assert (done.returncode, quiet["input"]) == (3, str(frames))
    assert len(quiet["details"]["frame_scores"]) == 30
    assert quiet["reasons"][0]["code"] == "video.rate_assumed"
    assert "base64" not in done.stdout
    ((_, _, message),) = server.heard
    assert message["start_frame"] == event["details"]["intervals"][0]["start_frame"]
    assert "thumbnail" not in message
    page = (tmp_path / "r.html").read_text()
    assert (page.count("<svg"), page.count('<img src="data:image/jpeg')) == (2, 1)
    assert "&lt;b&gt;run.mp4" in page


def test_a_stream_tells_its_events_as_they_happen_and_hides_its_password(tmp_path, yard):
    clip = record(tmp_path / "a.mp4", film(8, seed=1, runner=(2, 4)))
    with (
        rtsp_server(tmp_path, free_port()) as server,
        camera(f"{server}/yard", repeat(clip), speed=4) as address,
        broker(tmp_path) as port,
        subscribed(port) as heard,
    ):
        options = ["--model", yard, "--mqtt", f"mqtt://127.0.0.1:{port}", "--send-thumbnails"]
        options += ["--html", tmp_path / "r.html", "--thumbnails", tmp_path / "seen"]
        with subprocess.Popen(
            [sys.executable, "-c", NEVER_BEHIND, "video", "scan", address, *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            try:
                first = process.stdout.readline()
                wait_until(lambda: len(heard) >= 2)
            finally:
                process.send_signal(signal.SIGINT)
            rest = process.stdout.read()
    assert first.startswith(" BEGINS ")
    assert process.returncode == 3
    assert f" EVENT  rtsp://***@{address.rpartition('@')[2]}" in rest
    (_, begins), (_, ends) = heard[:2]
    assert (begins["event"], ends["event"]) == ("begins", "ends")
    assert begins["started_at"] == ends["started_at"] is not None
    assert begins["thumbnail"].startswith("data:image/jpeg")
    assert list((tmp_path / "seen").glob("camera-2*.jpg"))
    assert "s3cret" not in first + rest + json.dumps(heard) + (tmp_path / "r.html").read_text()


def test_a_camera_that_is_off_is_unreadable_and_its_password_is_stored_nowhere(tmp_path):
    address = f"rtsp://me:s3cret@127.0.0.1:{free_port()}/a"
    done = vedette("video", "scan", address)
    assert (done.returncode, "Connection refused" in done.stdout) == (1, True)
    stored = vedette("video", "scan", address, "--out", tmp_path)
    learned = vedette("video", "learn", address, "--out", tmp_path / "m")
    assert learned.returncode == 1
    assert "s3cret" not in "".join(run.stdout + run.stderr for run in (done, stored, learned))
    assert not any(b"s3cret" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--zone", "0,0,640,480"], "not pixels"),
        (["rtsp://me:s3cret@127.0.0.1:1/"], "one command for each camera"),
    ],
)
def test_wrong_usage_names_its_cause(running, arguments, cause):
    done = vedette("video", "scan", running, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize("arguments", [["scan", "a.mp4"], ["learn", "a.mp4", "--out", "m"]])
def test_without_the_extra_the_install_command_is_given(arguments):
    command = [sys.executable, "-c", WITHOUT_AV, "video", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr.strip().endswith(f"Run: {install_command(['video'])}")
