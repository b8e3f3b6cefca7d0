"""A code on a piece of paper, stuck over a page."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from vedette.training.recipes.qr.posters.drawing import symbols
from vedette.training.recipes.qr.posters.drawing.paint import BLACK, WHITE, Colour, shade

Points = NDArray[np.float64]
SQUARE: Points = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_HIDING_SHARE = 0.1


@dataclass(frozen=True)
class Sticker:
    look: symbols.Look
    paper: Colour
    quiet_modules: float
    rounding: float
    shadow: float
    angle_radians: float
    scale: float
    """The side of the paper. It and the offset are in sides of the code beneath."""
    offset: tuple[float, float]

    @classmethod
    def choose(cls, rng: Random) -> "Sticker":
        tinted = shade(rng.random(), rng.uniform(0, 0.18), rng.uniform(0.92, 1))
        angle, scale = math.radians(rng.triangular(-12, 12)), rng.uniform(0.7, 1.15)
        way = rng.choice((rng.randrange(4) * math.pi / 2, rng.uniform(0, math.tau)))
        shift = max(0, scale - 1) / 2 + rng.uniform(0.05, 0.18)
        if rng.random() < _HIDING_SHARE:
            angle, scale, shift = angle / 4, rng.uniform(1.12, 1.15), shift / 20
        return cls(
            look=symbols.Look.choose(rng),
            paper=rng.choice((WHITE, tinted)),
            quiet_modules=rng.uniform(0.5, 3),
            rounding=rng.choice((0, rng.uniform(0.5, 1.5))),
            shadow=rng.uniform(0, 0.35),
            angle_radians=angle,
            scale=scale,
            offset=(shift * math.cos(way), shift * math.sin(way)),
        )

    def outline(self, centre: Points, side: float) -> Points:
        """The corners of a square that is turned like the sticker."""
        cos, sin = math.cos(self.angle_radians), math.sin(self.angle_radians)
        return np.asarray(centre + side * SQUARE @ [(cos, sin), (-sin, cos)])

    def stick(self, page: Image.Image, payload: str, centre: Points, beneath: int) -> "Stuck":
        """Stick it on, larger than planned if its code would be too fine to read."""
        code = symbols.encode(payload, self.look, 0.9 * self.scale * beneath)
        count = len(code.matrix)
        module = self.scale * beneath / (count + 2 * self.quiet_modules)
        module = max(module, min(symbols.MIN_MODULE_PIXELS, beneath / count))
        side, margin = round(module * count), max(2, round(module * self.quiet_modules))
        whole = side + 2 * margin
        label, shape = Image.new("RGB", (whole, whole), self.paper), Image.new("L", (whole, whole))
        label.paste(self.look.colour, (margin, margin), symbols.ink_mask(code, self.look, side))
        ImageDraw.Draw(shape).rounded_rectangle((0, 0, whole, whole), self.rounding * margin, 255)
        label.putalpha(shape)

        paper = self.outline(centre, whole)
        left, top = (int(edge) - 4 for edge in paper.min(axis=0))
        span = int(np.ptp(paper[:, 0])) + 10
        # OpenCV counts from the middle of a pixel, and corners from its edge.
        source, target = (SQUARE + 0.5) * whole - 0.5, paper - (left, top) - 0.5
        turn = cv2.getAffineTransform(source[:3].astype("f4"), target[:3].astype("f4"))
        pixels, size = np.asarray(label), (span, span)
        colours = cv2.warpAffine(pixels, turn, size, borderValue=(*self.paper, 0))
        shadow = cv2.convertScaleAbs(cv2.blur(colours[..., 3], (4, 4)), alpha=self.shadow)
        page.paste(BLACK, (left + 1, top + 1), Image.fromarray(shadow))
        turned = Image.fromarray(colours)
        page.paste(turned, (left, top), turned)
        return Stuck(self.outline(centre, side), paper)


@dataclass(frozen=True)
class Stuck:
    symbol: Points
    paper: Points

    def share_showing(self, beneath: Points) -> float:
        """How much of a square is left uncovered."""
        square = beneath.astype("f4")
        hidden, _ = cv2.intersectConvexConvex(square, self.paper.astype("f4"))
        return max(0.0, round(1 - hidden / cv2.contourArea(square), 3))
