"""What a user may set for a scan."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from vedette.video.detection.zones import Zone

_FORM = "x,y for each corner, as fractions of the picture from its top left: 0.5,0,1,0.4"
_LEAST_AREA = 1e-4
_MAX_ZONES = 64


@dataclass(frozen=True)
class Settings:
    """How to scan. The defaults watch the whole picture and write nothing."""

    zones: tuple[Zone, ...] = ()
    """If there are any, only these are watched, in place of those in the bundle."""
    masks: tuple[Zone, ...] = ()
    """These are never watched, nor are those in the bundle."""
    cool_down_seconds: float | None = None
    """Unusual moments closer together than this are one event. By default, 3."""
    learn_seconds: float | None = None
    """The length of the opening stretch, where there is no bundle."""
    max_seconds: float | None = None
    """By the clock on the wall. A stream ends here; a file that is not done is incomplete."""
    fps: float | None = None
    """The rate of a folder's frames. It overrules the rate that a file states."""
    frames: bool = False
    """Add a score for each frame."""
    thumbnails: bool = False
    """Add each event's picture to the report."""
    thumbnail_folder: Path | None = None
    clip_folder: Path | None = None

    def __post_init__(self) -> None:
        if max(len(self.zones), len(self.masks)) > _MAX_ZONES:
            raise ValueError(f"There may be {_MAX_ZONES} zones, and as many masks.")
        if not 0 <= (self.cool_down_seconds or 0) < math.inf:
            raise ValueError("The cool-down must be a number of seconds, from 0.")
        for name in ("learn_seconds", "max_seconds", "fps"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be above zero.")


def zone(text: str) -> Zone:
    """A zone or mask from `[NAME=]x,y,x,y...`. Two corners make a rectangle, more a polygon."""
    name, _, listed = text.rpartition("=")
    try:
        numbers = [
            float(part[:-1]) / 100 if part.endswith("%") else float(part)
            for part in re.findall(r"[^\s,;()\[\]]+", listed)
        ]
    except ValueError:
        numbers = []
    if len(numbers) < 4 or len(numbers) % 2:
        raise ValueError(f"{text!r} is no zone. Give {_FORM}")
    if not all(0 <= number <= 1 for number in numbers):
        raise ValueError(f"{text!r} has a number outside 0 to 1. Give not pixels but {_FORM}")
    corners = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    if len(corners) == 2:
        (left, top), (right, bottom) = corners
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
    sides = zip(corners, corners[1:] + corners[:1], strict=True)
    if abs(sum(x * next_y - next_x * y for (x, y), (next_x, next_y) in sides)) / 2 < _LEAST_AREA:
        raise ValueError(f"{text!r} encloses nothing. List its corners in order around it.")
    return Zone(name.strip() or "the zone", corners)
