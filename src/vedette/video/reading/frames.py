"""A decoded frame, and the footage that frames come from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vedette.core.errors import InputError
from vedette.core.report import Reason

Picture = NDArray[np.uint8]

MAX_PIXELS = 8192 * 4320
"""The largest frame: 8K."""
USUAL_FPS = 25.0
"""Taken where footage states no rate of its own."""


@dataclass(frozen=True)
class Frame:
    """One frame. It is converted and scaled only when a picture of it is asked for."""

    index: int
    """Counted from 0. Frames that were lost or dropped keep their numbers."""
    seconds: float
    """Since the first frame. It always rises."""
    decoded: VideoFrame
    quarter_turns: int = 0
    """Anticlockwise, to set the picture upright."""
    converter: VideoReformatter = field(default_factory=VideoReformatter, repr=False)

    @classmethod
    def of(cls, picture: Picture, index: int, seconds: float) -> Self:
        """A frame from a grey (height, width) or RGB (height, width, 3) picture."""
        layout = "gray" if picture.ndim == 2 else "rgb24"
        decoded = VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture), layout)
        return cls(index, seconds, decoded)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, upright."""
        return self._turned((self.decoded.width, self.decoded.height))

    def grey(self, size: tuple[int, int] | None = None) -> Picture:
        """Brightness from 0 to 255, as (height, width), scaled to `size` (width, height)."""
        return self._picture("gray", size or self.size)

    def rgb(self, size: tuple[int, int] | None = None) -> Picture:
        """Colour, as (height, width, 3), scaled to `size` (width, height)."""
        return self._picture("rgb24", size or self.size)

    def _picture(self, layout: str, size: tuple[int, int]) -> Picture:
        width, height = self._turned(size)
        converted = self.converter.reformat(
            self.decoded, width, height, layout, interpolation="AREA", threads=1
        )
        return np.array(np.rot90(converted.to_ndarray(), self.quarter_turns), np.uint8, order="C")

    def _turned(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.quarter_turns % 2 else size


def too_many_pixels() -> InputError:
    """The refusal of frames larger than any camera's."""
    return InputError("video.too_large", "Its frames are larger than 8K; scale the video down.")


class Footage(ABC):
    """An opened source, to be iterated once and then closed. Iterating never raises on damage."""

    name: str
    """For reports: it holds no password."""
    fps: float
    """The stated or average rate. Where the rate varies, go by each frame's `seconds`."""
    fps_assumed: bool = False
    expected_seconds: float | None = None
    live: bool = False
    dropped: int = 0
    """Frames of a stream that were passed over to catch up."""

    @property
    @abstractmethod
    def problems(self) -> tuple[Reason, ...]:
        """Why some of the footage read so far gave no frames."""

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    @abstractmethod
    def close(self) -> None:
        """Let go of the file or the connection."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
