"""What labelled clips tell of their cameras: the views, and what is usual in them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from vedette.training.recipes.video.examples import Array
from vedette.training.recipes.video.material import Clip
from vedette.training.recipes.video.sampling import frame_labels, paced_frames
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import Frame, grey_picture, working_size
from vedette.video.detection.landmarks import edge_map
from vedette.video.detection.learning import learn

_CLEAR_SECONDS = 0.5
"""Labels are rough, so the camera learns nothing this close to a range."""
_LOOK_EVERY, _LOOKED_FRAMES = 5, 600


def camera_of(clips: Sequence[Clip]) -> Camera:
    """Learned from the clips' normal stretches."""
    return learn(stretch for clip in clips for stretch in _normal_stretches(clip))


def view_of(clip: Clip) -> Array:
    """The mean edge map of the clip's first minute."""
    looks = islice(paced_frames(clip), 0, _LOOKED_FRAMES, _LOOK_EVERY)
    maps = [edge_map(grey_picture(f.pixels, working_size(*source.size))) for f, source in looks]
    return np.asarray(np.mean([each for each in maps if each.shape == maps[0].shape], axis=0))


def clear_of(abnormal: Array, seconds: Array, margin_seconds: float) -> Array:
    """Which frames are further than the margin from every abnormal one."""
    incidents = seconds[abnormal]
    before, after = (np.searchsorted(incidents, seconds + s * margin_seconds) for s in (-1, 1))
    return np.asarray(before == after)


def _normal_stretches(clip: Clip) -> Iterator[Iterator[Frame]]:
    clear = clear_of(*frame_labels(clip), _CLEAR_SECONDS)
    runs = groupby((frame for frame, _ in paced_frames(clip)), lambda frame: clear[frame.index])
    return (run for normal, run in runs if normal)
