"""Draw the modules of a QR code."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
import segno
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from vedette.training.recipes.qr.posters.drawing.paint import BLACK, Colour, shade

MIN_MODULE_PIXELS = 3.3
"""What a module needs on the page to survive the camera."""
_CELL = 8
_FINDER_MODULES = 7


@dataclass(frozen=True)
class Look:
    error_level: str
    mask: int
    colour: Colour
    module_shape: str
    logo: bool

    @classmethod
    def choose(cls, rng: Random) -> "Look":
        colour = shade(rng.random(), rng.uniform(0.6, 1), rng.uniform(0.2, 0.45))
        shape = rng.choices(("square", "rounded", "dot"), (7, 2, 1))[0]
        colour = rng.choice((BLACK, BLACK, colour))
        return cls(rng.choice("LMMQH"), rng.randrange(8), colour, shape, rng.random() < 0.25)


def encode(payload: str, look: Look, side: float) -> segno.QRCode:
    """The code at the wanted error level, or the lowest if that is too fine for `side` pixels."""
    code = segno.make_qr(payload, error=look.error_level, mask=look.mask, encoding="utf-8")
    if len(code.matrix) * MIN_MODULE_PIXELS * 1.2 > side and look.error_level != "L":
        return segno.make_qr(payload, error="L", mask=look.mask, encoding="utf-8")
    return code


def ink_mask(code: segno.QRCode, look: Look, side: int) -> Image.Image:
    """Where the ink goes, as a square of `side` pixels with no quiet zone."""
    modules = np.array(code.matrix, dtype=np.uint8) * np.uint8(255)
    ink = modules.repeat(_CELL, axis=0).repeat(_CELL, axis=1)
    if look.module_shape == "rounded":
        ink = np.asarray(cv2.inRange(cv2.blur(ink, (7, 7)), (128,), (255,)), dtype=np.uint8)
    elif look.module_shape == "dot":
        ink &= _dots(len(modules))
    mask = Image.fromarray(ink)
    if look.logo and code.error != "L":
        draw, centre = ImageDraw.Draw(mask), (mask.width / 2, mask.width / 2)
        for share, fill in ((0.11, 0), (0.09, 255), (0.04, 0)):
            draw.circle(centre, share * mask.width, fill)
    return mask.resize((side, side), Image.Resampling.HAMMING)


def _dots(count: int) -> NDArray[np.uint8]:
    """A disc for each module, but for the finder patterns, which stay solid."""
    offsets = np.arange(_CELL) - (_CELL - 1) / 2
    disc = (np.hypot(offsets, offsets[:, None]) < _CELL / 2).astype(np.uint8) * np.uint8(255)
    dots, finder = np.tile(disc, (count, count)), _FINDER_MODULES * _CELL
    dots[:finder, :finder] = dots[:finder, -finder:] = dots[-finder:, :finder] = 255
    return dots
