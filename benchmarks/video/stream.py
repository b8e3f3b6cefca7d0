"""`video scan` on a real RTSP stream: its share of a core, dropped frames and memory.

    python -m benchmarks.video.stream --size 1920x1080 --fps 30 --seconds 60
    python -m benchmarks.video.stream --size 360x240 --fps 10 --speed 20 --seconds 180

The footage is synthetic, with an event in each ten seconds. It needs MediaMTX on PATH.
"""

import argparse
import json
import signal
import subprocess
import sys
import time
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.video.footage import film, usual_camera
from tests.video.recordings import record
from tests.video.servers import camera, free_port, rtsp_server, webhook

CLIP_SECONDS = 10
SAMPLES = 10


def measure(address: str, folder: Path, seconds: float, options: list[str]) -> None:
    """Scan for so long, and print what it took."""
    command = [sys.executable, "-m", "vedette", "video", "scan", address, "--json", *options]
    command += ["--model", str(usual_camera().save(folder / "camera").folder)]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as scan:
        megabytes, used = [], []
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            megabytes.append(round(scan.memory_info().rss / 1e6))
            used.append(sum(scan.cpu_times()[:2]))
        scan.send_signal(signal.SIGINT)
        details = json.load(scan.stdout)["details"]
    # The first tenth holds the start of the program.
    share = (used[-1] - used[0]) / (seconds * (1 - 1 / SAMPLES))
    print(f"{details['frames']:,} frames in {details['seconds'] / 60:.1f} minutes of footage")
    print(f"{details['events']:,} events, {details['dropped_frames']:,} frames dropped")
    examined = details["frames"] - details["dropped_frames"]
    print(f"{1000 * used[-1] / examined:.1f} ms of CPU for each frame kept, start included")
    print(f"{share:.0%} of one core; MB resident at each tenth: {megabytes}")


def main() -> None:
    """Serve a clip over and over, and scan it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--fps", type=int, default=30)
    parser.add_argument("--speed", type=float, default=1, help="Times real time.")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clips", action="store_true", help="Also save each event's clip.")
    asked = parser.parse_args()
    width, height = map(int, asked.size.split("x"))
    frames = film(CLIP_SECONDS, seed=1, fps=asked.fps, size=(width, height), runner=(3, 5))
    # As cameras encode: High profile without B-frames, 4 Mbit/s at 1080p and 30 frames a second.
    bits = max(200_000, round(0.064 * width * height * asked.fps))
    encoding = {"preset": "superfast", "bf": "0", "b": str(bits), "g": str(2 * asked.fps)}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        clip = record(folder / "clip.mp4", frames, fps=asked.fps, options=encoding)
        print(f"{clip.stat().st_size * 8 / CLIP_SECONDS / 1e6:.1f} Mbit/s")
        with (
            rtsp_server(folder, free_port()) as server,
            camera(f"{server}/yard", repeat(clip), asked.speed) as address,
            webhook() as receiver,
        ):
            options = ["--webhook", receiver.address, "--thumbnails", scratch]
            options += ["--clips", scratch] if asked.clips else []
            measure(address, folder, asked.seconds, options)


if __name__ == "__main__":
    main()
