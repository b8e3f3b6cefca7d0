"""Micro AUC, events found and false events, also on synthetically disturbed footage.

    python -m benchmarks.video.detection DATA [--only DISTURBANCE] [--baseline]

Cameras are always learned from the undisturbed normal clips of other recordings.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.video import baseline
from benchmarks.video.disturbances import DISTURBANCES, Disturbance
from vedette.training.evaluation.measuring import measure
from vedette.training.recipes.video.evaluation import Watched, measured, stretches, teachers
from vedette.training.recipes.video.material import Clip, read_material
from vedette.video.detection.camera import Camera
from vedette.video.detection.events import ALARM_SCORE
from vedette.video.detection.frames import Frame
from vedette.video.detection.learning import learn
from vedette.video.detection.watcher import Watcher
from vedette.video.reading.sources import open_footage


@cache
def frames_of(clip: Clip) -> list[Frame]:
    with open_footage(clip.path) as footage:
        return [Frame(frame.index, frame.seconds, frame.grey()) for frame in footage]


@cache
def camera_of(normal: tuple[Clip, ...]) -> Camera:
    return learn(map(frames_of, normal))


def watch(clip: Clip, camera: Camera, disturb: Disturbance) -> Watched:
    frames, watcher = frames_of(clip), Watcher(camera)
    updates = [*map(watcher.feed, disturb(frames)), watcher.finish(len(frames))]
    scores = np.array([each.score for update in updates for each in update.scores])
    events = [(e.start_frame, e.end_frame) for update in updates for e in update.closed]
    return Watched(clip, clip.labels(len(frames)), scores, events)


def by_baseline(clips: list[Clip]) -> Iterator[Watched]:
    speeds = cache(lambda clip: baseline.cell_speeds(clip.path, "medium"))
    for clip in (clip for clip in clips if clip.role != "normal"):
        usual = baseline.usual_speeds([speeds(normal) for normal in teachers(clip, clips)])
        scores = baseline.scores(speeds(clip), usual, 1 / frames_of(clip)[1].seconds)
        yield Watched(clip, clip.labels(len(scores)), scores, [])


def row(name: str, watched: list[Watched], *, events: bool = True) -> str:
    figures = [measure(outcomes).figures["auc"] for outcomes in measured(watched)[:-1]]
    cells = [f"{100 * f.value:.1f} ({100 * f.low:.0f} to {100 * f.high:.0f})" for f in figures]
    if events:
        runs = [(abnormal, top >= ALARM_SCORE) for w in watched for abnormal, top in stretches(w)]
        for kind in (True, False):
            cells.append(f"{runs.count((kind, True))} of {sum(run[0] == kind for run in runs)}")
    return f"| {' | '.join([name, *cells])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=DISTURBANCES)
    parser.add_argument("--baseline", action="store_true")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    clips = read_material(args.data)
    taught = {clip: normal for clip in clips if (normal := teachers(clip, clips))}
    scenes = " | ".join(dict.fromkeys(clip.scene for clip in taught))
    print(f"| Footage | {scenes} | Events found | Normal stretches with an event |")
    for name in args.only or DISTURBANCES:
        watched = [watch(c, camera_of(normal), DISTURBANCES[name]) for c, normal in taught.items()]
        print(row(name, watched), flush=True)
        for each in watched:
            for abnormal, top in stretches(each):
                if abnormal != (top >= ALARM_SCORE):
                    print(f"  {'missed' if abnormal else 'false'}: {each.clip.name}, {top:.2f}")
    if args.baseline:
        print(row("DIS-flow baseline", list(by_baseline(clips)), events=False))


if __name__ == "__main__":
    main()
