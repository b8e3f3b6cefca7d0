"""What `vedette video evaluate` measures: each scene's frames, and the events as wholes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from vedette.core.errors import DataError
from vedette.core.report import Level, Status
from vedette.training.evaluation.outcomes import Answers, Outcomes, Words
from vedette.training.progress import Tell
from vedette.training.recipes.video.material import Clip, read_material
from vedette.video.detection.events import ALARM_SCORE
from vedette.video.lessons import learn_camera
from vedette.video.reading.sources import open_footage
from vedette.video.scanner import Scanner
from vedette.video.settings import Settings

_WORDS = Words("normal", "abnormal")


@dataclass(frozen=True)
class Watched:
    """A clip's labels and scores, one for each frame, and its events' first and last frames."""

    clip: Clip
    abnormal: NDArray[np.bool_]
    scores: NDArray[np.float64]
    events: Sequence[tuple[int, int]]


def outcomes(data: Path, split: str, model: Path | None, tell: Tell) -> list[Outcomes]:
    """Without a bundle, each clip is judged by its scene's normal clips from other recordings."""
    clips = read_material(data)
    chosen = [clip for clip in clips if clip.split in ("", split) and clip.role != "normal"]
    if model:
        scanner = Scanner(model)
        return measured([_watch(clip, scanner, tell) for clip in chosen])
    if untaught := next((clip for clip in chosen if not teachers(clip, clips)), None):
        raise DataError(
            f"There is nothing to learn the camera of {untaught.name} from. Give its bundle with "
            "--model, or list other clips of its scene in clips.csv with the role normal."
        )
    scenes = {clip.scene for clip in chosen}
    chosen += [c for c in clips if c.role == "normal" and c.scene in scenes and teachers(c, clips)]

    @cache
    def taught(normal: tuple[Clip, ...]) -> Scanner:
        with TemporaryDirectory() as folder:
            if problems := learn_camera([clip.path for clip in normal], folder).problems:
                raise DataError(problems[0].message)
            return Scanner(folder)

    return measured([_watch(clip, taught(teachers(clip, clips)), tell) for clip in chosen])


def teachers(clip: Clip, clips: Sequence[Clip]) -> tuple[Clip, ...]:
    """The normal clips of the same scene that were not cut from the same recording."""
    return tuple(
        other
        for other in clips
        if other.role == "normal" and other.scene == clip.scene and other.group != clip.group
    )


def measured(watched: Sequence[Watched]) -> list[Outcomes]:
    """A set of frames for each scene, then the set of events and normal stretches."""
    tests = [each for each in watched if each.clip.role != "normal"]
    scenes = dict.fromkeys(each.clip.scene for each in tests)
    sets = [_of_frames(name, [w for w in tests if w.clip.scene == name]) for name in scenes]
    return [*sets, _of_events(watched)] if sets else []


def _watch(clip: Clip, scanner: Scanner, tell: Tell) -> Watched:
    tell(f"Scanning {clip.name}")
    report = scanner.scan(clip.path, Settings(frames=True))
    if report.status is not Status.OK:
        raise DataError(f"{clip.name} cannot be measured: {report.reasons[-1].message}")
    scores = np.array([score or 0.0 for score in report.details.frame_scores or ()])
    seconds = None
    if any(span.in_seconds for span in clip.ranges):
        with open_footage(clip.path) as footage:
            seconds = np.array([frame.seconds for frame in footage])
    events = [(each.start_frame, each.end_frame) for each in report.details.intervals]
    return Watched(clip, clip.labels(len(scores), seconds), scores, events)


def _answers(scores: NDArray[np.float64]) -> Answers:
    return Answers(scores, np.where(scores >= ALARM_SCORE, Level.ALERT.value, Level.CLEAR.value))


def _of_frames(scene: str, watched: Sequence[Watched]) -> Outcomes:
    return Outcomes(
        f"{scene} frames".strip(),
        False,
        np.concatenate([each.abnormal for each in watched]),
        _answers(np.concatenate([each.scores for each in watched])),
        [each.clip.group for each in watched for _ in each.scores],
        words=_WORDS,
    )


def _of_events(watched: Sequence[Watched]) -> Outcomes:
    rows = [(each.clip, *stretch) for each in watched for stretch in stretches(each)]
    places = np.array(
        [
            f"{c.scene} {'left-out' if c.role == 'normal' else 'test'} clips".strip()
            for c, *_ in rows
        ]
    )
    return Outcomes(
        "events and normal stretches",
        False,
        np.array([abnormal for _, abnormal, _ in rows]),
        _answers(np.array([score for *_, score in rows])),
        [clip.group for clip, *_ in rows],
        {place: places == place for place in np.unique(places).tolist()},
        words=_WORDS,
    )


def stretches(watched: Watched) -> Iterator[tuple[bool, float]]:
    """Each run of frames with one label: whether it is abnormal, and its highest score.

    An event that overlaps a labelled one does not count against the normal frames beside it.
    """
    abnormal, scores = watched.abnormal, watched.scores.copy()
    for first, last in watched.events:
        if (inside := abnormal[first : last + 1]).any():
            scores[first : last + 1] *= inside
    starts = np.flatnonzero(np.diff(abnormal, prepend=~abnormal[:1]))
    yield from zip(
        abnormal[starts].tolist(), np.maximum.reduceat(scores, starts).tolist(), strict=True
    )
