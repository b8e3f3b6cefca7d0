"""Synthetic changes to footage that should change no verdict. Each maps grey frames to frames."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from vedette.video.detection.frames import Frame

Disturbance = Callable[[Iterable[Frame]], Iterable[Frame]]


def light(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A swell of 20%, a cloud's shadow of 25% that crosses in 4 s, and a step of 30% each 2.5 s."""
    for frame in frames:
        now, across = frame.seconds, np.linspace(0, 1, frame.pixels.shape[1], dtype=np.float32)
        shadow = 1 - 0.25 * np.exp(-(((across - (now / 4 % 2 - 0.5)) / 0.2) ** 2))
        gain = (1 + 0.2 * np.sin(now)) * (0.7 if now % 5 >= 2.5 else 1)
        yield replace(frame, pixels=_grey(frame.pixels * shadow * gain))


def noise(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Gaussian noise of 6 grey levels."""
    random = np.random.default_rng(0)
    for frame in frames:
        grain = 6 * random.standard_normal(frame.pixels.shape, np.float32)
        yield replace(frame, pixels=_grey(frame.pixels + grain))


def shake(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Each frame is off by up to 0.6% of the width and 0.15 degrees: half sway, half jitter."""
    random = np.random.default_rng(0)
    for frame in frames:
        height, width = frame.pixels.shape
        sway = np.sin(frame.seconds * np.array([3.1, 4.3, 2.3]))
        x, y, turn = (sway + random.uniform(-1, 1, 3)) / 2
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0.15 * turn, 1)
        matrix[:, 2] += 0.006 * width * np.array([x, y])
        shaken = cv2.warpAffine(
            frame.pixels, matrix, (width, height), borderMode=cv2.BORDER_REFLECT
        )
        yield replace(frame, pixels=shaken)


def all_three(frames: Iterable[Frame]) -> Iterator[Frame]:
    return noise(light(shake(frames)))


def smaller(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Two thirds of the width and height."""
    for frame in frames:
        pixels = cv2.resize(frame.pixels, None, fx=2 / 3, fy=2 / 3, interpolation=cv2.INTER_AREA)
        yield replace(frame, pixels=pixels)


def slower(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Five frames a second."""
    return (frame for frame in frames if round(frame.seconds * 1000) % 200 == 0)


def dropped(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A fifth of the frames are lost at random, and 0.8 s in every 6."""
    random = np.random.default_rng(0)
    return (frame for frame in frames if random.random() > 0.2 and frame.seconds % 6 < 5.2)


def _grey(values: np.ndarray) -> np.ndarray:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


DISTURBANCES: dict[str, Disturbance] = {
    "none": iter,
    "light": light,
    "noise": noise,
    "shake": shake,
    "light and shake": lambda frames: light(shake(frames)),
    "all three": all_three,
    "two thirds the size": smaller,
    "5 frames a second": slower,
    "dropped frames": dropped,
}
