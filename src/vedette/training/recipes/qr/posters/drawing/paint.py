"""Colours and textures."""

import colorsys
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""
Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (18, 18, 20)
_GRAIN_SIDE = 1024


@dataclass(frozen=True)
class Palette:
    ground: Colour
    accent: Colour
    bright: Colour

    @property
    def tint(self) -> Colour:
        """A panel that is only just set off from the ground."""
        return mix(self.ground, ink_on(self.ground), 0.08)


def choose_palette(mood: str, rng: Random) -> Palette:
    """Colours for a ground that is white, paper, pastel, yellow, vivid, deep or night."""
    hue = rng.random()
    ground = {
        "white": WHITE,
        "paper": shade(rng.uniform(0.08, 0.16), rng.uniform(0, 0.07), rng.uniform(0.96, 1)),
        "pastel": shade(hue, rng.uniform(0.08, 0.25), 0.98),
        "yellow": shade(rng.uniform(0.12, 0.16), rng.uniform(0.6, 0.95), 0.98),
        "vivid": shade(hue, rng.uniform(0.7, 1), rng.uniform(0.5, 0.75)),
        "deep": shade(hue, rng.uniform(0.3, 0.9), rng.uniform(0.12, 0.3)),
        "night": shade(0.62, rng.uniform(0, 0.2), rng.uniform(0.05, 0.16)),
    }[mood]
    bright = shade(hue + rng.uniform(0.1, 0.6), rng.uniform(0.45, 0.8), 0.98)
    accent = shade(hue, rng.uniform(0.65, 1), rng.uniform(0.35, 0.7))
    return Palette(ground, accent if ink_on(ground) == BLACK else mix(bright, WHITE, 0.2), bright)


def shade(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue % 1, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def lightness(colour: Colour) -> float:
    return (0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]) / 255


def ink_on(ground: Colour, wanted: Colour | None = None) -> Colour:
    """The wanted colour if it is legible on this ground, or else black or white."""
    if wanted and abs(lightness(wanted) - lightness(ground)) > 0.45:
        return wanted
    return BLACK if lightness(ground) > 0.55 else WHITE


def ground_at(page: Image.Image, box: Box) -> Colour:
    return cast("Colour", page.getpixel(((box[0] + box[2]) // 2, (box[1] + box[3]) // 2)))


def grain(width: int, height: int, rng: Random) -> NDArray[np.uint8]:
    """Noise of shape (height, width, 3), around 128 with a deviation of 32."""
    x, y = (int(rng.random() * (_GRAIN_SIDE - side)) for side in (width, height))
    return _grain()[y : y + height, x : x + width]


@cache
def _grain() -> NDArray[np.uint8]:
    rng, side = np.random.default_rng(0), _GRAIN_SIDE
    noise = rng.normal(128, 29, (side, side, 1)) + rng.normal(0, 13, (side, side, 3))
    return noise.clip(0, 255).astype(np.uint8)
