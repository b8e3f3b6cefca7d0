"""Frames per CPU second on one core, decoding included, beside the DIS-flow baseline.

    python -m benchmarks.video.speed DATA

The contenders take turns on each clip. The 1080p clip is real footage, enlarged, with added noise.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from benchmarks.video import baseline
from vedette import video
from vedette.training.recipes.video.material import read_material
from vedette.video.detection.frames import working_size
from vedette.video.reading.sources import open_footage

_CLIPS_PER_SCENE = 3
_FULL_HD = (1920, 1080)


def cost(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def run_baseline(path: Path, preset: str, size: tuple[int, int] | None) -> None:
    speeds = baseline.cell_speeds(path, preset, size)
    baseline.scores(speeds, np.ones(speeds.shape[1]), 10)


def race(
    name: str, paths: list[Path], scanner: video.Scanner, size: tuple[int, int] | None = None
) -> None:
    """Print a row of the table."""
    seconds, frames = Counter(), 0
    for path in paths:
        frames += scanner.scan(path).details.frames
        seconds["Vedette"] += cost(partial(scanner.scan, path))
        for preset in baseline.PRESETS:
            seconds[preset] += cost(partial(run_baseline, path, preset, size))
    ours = seconds.pop("Vedette")
    cells = [f"{frames / theirs:.0f} ({theirs / ours:.1f}x)" for theirs in seconds.values()]
    print(f"| {name} | {frames / ours:.0f} | {' | '.join(cells)} |", flush=True)


def write_full_hd(source: Path, target: Path) -> None:
    """H.264 at 30 frames and 6 megabits a second, as a camera would send."""
    random = np.random.default_rng(0)
    with open_footage(source) as footage, av.open(target, "w") as container:
        stream = container.add_stream("libx264", 30, options={"preset": "veryfast", "g": "60"})
        (stream.cctx.width, stream.cctx.height), stream.cctx.bit_rate = _FULL_HD, 6_000_000
        for frame in footage:
            picture = cv2.resize(frame.rgb(), _FULL_HD)
            picture = cv2.add(picture, random.integers(0, 8, picture.shape, dtype=np.uint8))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    clips = read_material(args.data)
    print(f"| Footage | Vedette | {' | '.join(f'DIS {preset}' for preset in baseline.PRESETS)} |")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for scene in dict.fromkeys(clip.scene for clip in clips):
            normal = [c.path for c in clips if c.scene == scene and c.role == "normal"]
            tests = [c.path for c in clips if c.scene == scene and c.role != "normal"]
            video.learn(normal, folder / scene)
            scanner = video.Scanner(folder / scene)
            race(scene, tests[:_CLIPS_PER_SCENE], scanner)
        write_full_hd(tests[0], folder / "large.mp4")
        race("1080p", [folder / "large.mp4"], scanner, working_size(*_FULL_HD))


if __name__ == "__main__":
    main()
