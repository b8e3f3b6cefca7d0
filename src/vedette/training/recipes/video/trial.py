"""Scans the validation clips with and without the student, to see whether it is a gain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vedette.training.recipes.video.cameras import clear_of
from vedette.training.recipes.video.examples import Array
from vedette.training.recipes.video.material import Clip
from vedette.training.recipes.video.sampling import frame_labels, paced_frames
from vedette.video.detection.events import ALARM_SCORE
from vedette.video.detection.watcher import Scorer, Watcher

_CLEAR_SECONDS = 1.0
"""Scores are smoothed, so an alarm may reach this far beyond its incident."""


@dataclass
class Trial:
    """Only what the student adds to the default detector counts, for better or worse."""

    incidents: int = 0
    missed_by_default: int = 0
    found_by_student: int = 0
    normal_frames: int = 0
    false_frames: int = 0

    @property
    def passed(self) -> bool:
        """Whether it finds an incident that was missed, and is quiet on the normal footage."""
        return self.found_by_student > 0 and self.normal_frames > 0 and not self.false_frames

    def __str__(self) -> str:
        return (
            f"Of the validation clips' incidents the default detector misses "
            f"{self.missed_by_default:,} in {self.incidents:,}, and the student finds "
            f"{self.found_by_student:,} of those. It adds an alarm to {self.false_frames:,} of "
            f"{self.normal_frames:,} normal frames."
        )


def try_out(
    student: Scorer, clips: Sequence[Clip], watcher: Callable[[Clip, Scorer | None], Watcher]
) -> Trial:
    """`watcher` makes one for a clip's camera."""
    trial = Trial()
    for clip in clips:
        abnormal, seconds = frame_labels(clip)
        alone, aided = (_alarms(clip, watcher(clip, s), len(abnormal)) for s in (None, student))
        for start, end in np.flatnonzero(np.diff(abnormal, prepend=0, append=0)).reshape(-1, 2):
            missed = not alone[start:end].any()
            trial.incidents += 1
            trial.missed_by_default += missed
            trial.found_by_student += missed and bool(aided[start:end].any())
        clear = clear_of(abnormal, seconds, _CLEAR_SECONDS)
        trial.normal_frames += int(clear.sum())
        trial.false_frames += int((clear & aided & ~alone).sum())
    return trial


def _alarms(clip: Clip, watcher: Watcher, frames: int) -> Array:
    updates = [*(watcher.feed(frame) for frame, _ in paced_frames(clip)), watcher.finish(frames)]
    return np.array([each.score >= ALARM_SCORE for update in updates for each in update.scores])
