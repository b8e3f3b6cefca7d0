"""From clips to examples: sampled frames, their boxes, and the ViT's features of each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vedette.core.errors import DataError, InputError
from vedette.training.progress import Tell
from vedette.training.recipes.video.detector import Detector
from vedette.training.recipes.video.examples import NOT_ENCODED, Array, Examples
from vedette.training.recipes.video.material import Clip
from vedette.training.recipes.video.settings import MODALITIES, Settings
from vedette.training.recipes.video.vit import Encoder, cached_features
from vedette.video.detection.frames import Frame, Pace, working_size
from vedette.video.detection.front import FrontEnd, View
from vedette.video.lessons import fed
from vedette.video.reading import frames
from vedette.video.reading.sources import open_footage
from vedette.video.supervised import crops
from vedette.video.supervised.objects import ObjectDetector

_SETTLING_SECONDS = 0.49
"""Motion energy builds up over a clip's first moments."""


@dataclass(frozen=True)
class _Sample:
    clip: Clip
    frame: int
    abnormal: bool
    crops: Array
    places: Array
    features: Array | None


def sample_clips(
    clips: Sequence[Clip], settings: Settings, detector: Detector | None, tell: Tell
) -> Examples:
    """Features come from the cache where they can, so a stopped run loses one frame's work."""
    # A faulty clip or range should stop the run before the ViT has worked for an hour.
    labels = [frame_labels(clip)[0] for clip in clips]
    if len({bool(value) for abnormal in labels for value in np.unique(abnormal)}) < 2:
        raise DataError("Training needs both normal frames and ranges of abnormal ones.")
    encoder = Encoder(settings.encoder, tell)
    finder = ObjectDetector(detector.model, detector.contract) if detector else None
    samples: list[_Sample] = []
    for number, (clip, abnormal) in enumerate(zip(clips, labels, strict=True), start=1):
        tell(f"Encoding {clip.name} ({number} of {len(clips)})")
        samples += _samples(clip, abnormal, settings, encoder, finder)
    if not any(len(sample.crops) for sample in samples):
        raise DataError(f"No {'object was found' if finder else 'movement shows'} in any clip.")
    encoded = np.array([sample.features is not None for sample in samples])
    return Examples(
        crops=_padded([sample.crops for sample in samples]),
        places=_padded([sample.places for sample in samples]),
        present=_padded([np.ones(len(sample.crops), bool) for sample in samples]),
        abnormal=np.array([sample.abnormal for sample in samples]),
        clip=np.array([sample.clip.name for sample in samples]),
        group=np.array([sample.clip.group for sample in samples]),
        frame=np.array([sample.frame for sample in samples]),
        feature_row=np.where(encoded, encoded.cumsum() - 1, NOT_ENCODED),
        features=_padded(
            [sample.features for sample in samples if sample.features is not None],
            max(len(sample.crops) for sample in samples),
        ),
    )


def frame_labels(clip: Clip) -> tuple[Array, Array]:
    """Whether each frame is abnormal, and its time. A damaged clip's labels may have slipped."""
    try:
        with open_footage(clip.path) as footage:
            times = {frame.index: frame.seconds for frame in footage}
            problems = [reason.message for reason in footage.problems]
    except InputError as error:
        problems = [error.message]
    if problems:
        raise DataError(f"Cannot train on {clip.path}. {problems[0]}")
    count = max(times, default=-1) + 1
    seconds = np.interp(np.arange(count), list(times), list(times.values()))
    return clip.labels(count, seconds), seconds


def paced_frames(clip: Clip) -> Iterator[tuple[Frame, frames.Frame]]:
    """Each frame that a scan would analyse, as it would, and its source."""
    pace, size = Pace(), None
    with open_footage(clip.path) as footage:
        for source in footage:
            size = size or working_size(*source.size)
            if pace.take(source.seconds):
                yield fed(source, size), source


def views(clip: Clip) -> Iterator[tuple[View, frames.Frame]]:
    """The three modalities of those frames."""
    front = None
    for frame, source in paced_frames(clip):
        front = front or FrontEnd(working_size(*source.size))
        if view := front.see(frame):
            yield view, source


def modality_images(view: View, source: frames.Frame, boxes: Array, side: int) -> Array:
    """RGB (boxes * 3, side, side, 3): each box's picture, flow wheel and heat map of energy."""
    height, width = view.picture.shape
    colour = source.rgb()
    in_source = boxes * np.tile(np.divide(source.size, (width, height)), 2)
    images = np.empty((len(boxes), len(MODALITIES), side, side, 3), np.uint8)
    for image, box, crop in zip(images, in_source, crops.cut(view, boxes, side), strict=True):
        across, down = (crop[..., axis].astype(np.float32) - crops.STILL for axis in (1, 2))
        hue = (np.degrees(np.arctan2(down, across)) % 360) / 2
        wheel = np.dstack(
            [hue, np.minimum(2 * np.hypot(across, down), 255), np.full_like(hue, 255)]
        )
        image[0] = crops.resized(colour, box.round().astype(int), side)
        image[1] = cv2.cvtColor(wheel.astype(np.uint8), cv2.COLOR_HSV2RGB)
        image[2] = cv2.applyColorMap(crop[..., 3].copy(), cv2.COLORMAP_JET)[..., ::-1]
    return images.reshape(-1, side, side, 3)


def _samples(
    clip: Clip, abnormal: Array, settings: Settings, encoder: Encoder, finder: ObjectDetector | None
) -> Iterator[_Sample]:
    last_turn = last_step = -1
    for view, source in views(clip):
        # Counting turns by the clock picks the same frames whatever `student_samples` is.
        elapsed = (source.seconds - _SETTLING_SECONDS) / settings.sample_seconds
        turn, step = math.floor(elapsed), math.floor(elapsed * settings.student_samples)
        if step <= last_step:
            continue
        boxes = crops.chosen_boxes(view, settings.boxes, finder)
        features = None
        if turn > last_turn:
            rows = cached_features(encoder, modality_images(view, source, boxes, encoder.side))
            features = rows.reshape(len(boxes), len(MODALITIES), encoder.width)
        last_turn, last_step = turn, step
        cut, places = crops.cut(view, boxes, crops.STUDENT_SIDE), crops.places(view, boxes)
        yield _Sample(clip, source.index, bool(abnormal[source.index]), cut, places, features)


def _padded(parts: Sequence[Array], boxes: int = 0) -> Array:
    boxes = boxes or max(map(len, parts))
    whole = np.zeros((len(parts), boxes, *parts[0].shape[1:]), parts[0].dtype)
    for row, part in zip(whole, parts, strict=True):
        row[: len(part)] = part
    return whole
