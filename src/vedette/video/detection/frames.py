"""What the detector is fed, and at which size and pace it looks."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
from numpy.typing import NDArray

# OpenCV's annotations do not carry element types through, so docstrings state them.
Array = NDArray[Any]
Size = tuple[int, int]

WORKING_PIXELS = 360 * 240
STEP_SECONDS = 0.1
MAX_GAP_SECONDS = 0.55
# Under five frames a second, a figure may move by more than its own width.
SLOW_GAP_SECONDS = 0.24
# Clocks jitter, and 25 frames a second have no frame at each tenth.
_EARLY_SECONDS = 0.025


@dataclass(frozen=True)
class Frame:
    """A source frame. `pixels` is uint8: grey (height, width) or RGB (height, width, 3)."""

    index: int
    seconds: float
    pixels: Array


class Box(NamedTuple):
    """A rectangle, in fractions of the picture."""

    left: float
    top: float
    right: float
    bottom: float


def working_size(width: int, height: int) -> Size:
    """The (width, height) at which such frames are analysed, whatever their resolution."""
    scale = math.sqrt(WORKING_PIXELS / (width * height))
    return max(32, 8 * round(width * scale / 8)), max(32, 8 * round(height * scale / 8))


def fed_size(source: Size, working: Size) -> Size:
    """The size to hand a frame over at: a small one stays so, for its resolution to be known."""
    return min(working, source, key=math.prod)


def resolution(frame: Frame, size: Size) -> int:
    """How many of the pixels at the working `size` the frame really has."""
    return min(math.prod(frame.pixels.shape[:2]), math.prod(size))


def grey_picture(pixels: Array, size: Size) -> Array:
    """The frame in grey, at `size`."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if pixels.shape[::-1] == size:
        return pixels
    shrinking = pixels.shape[1] > size[0]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


class Pace:
    """Picks about ten frames a second, whatever the frame rate."""

    def __init__(self) -> None:
        self._last = -math.inf

    def wants(self, seconds: float) -> bool:
        """Whether a frame at this time would be analysed."""
        return not 0 <= seconds - self._last < STEP_SECONDS - _EARLY_SECONDS

    def take(self, seconds: float) -> bool:
        """Whether to analyse the frame at this time; if so, the next is due a step later."""
        if wanted := self.wants(seconds):
            self._last = seconds
        return wanted
