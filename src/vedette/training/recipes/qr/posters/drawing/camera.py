"""Turn a flat page into a photo or a screenshot, and follow points through it."""

import io
import math
from random import Random

import cv2
import numpy as np
from cv2.typing import MatLike
from PIL import Image

from vedette.training.recipes.qr.posters.drawing.paint import grain, shade
from vedette.training.recipes.qr.posters.drawing.stickers import SQUARE, Points

MAX_SIDE = 800
_FIELD = 24
"""Light and walls are smooth, so they are worked out on a grid of this size."""


def screenshot(page: Image.Image, points: Points, rng: Random) -> tuple[Image.Image, Points]:
    scale = min(1, MAX_SIDE / max(page.size)) * rng.choice((1, rng.uniform(0.88, 1)))
    size = round(page.width * scale), round(page.height * scale)
    scaled = page.resize(size, Image.Resampling.HAMMING)
    return _compress(scaled, rng.randint(60, 95)), points * size / page.size


def photograph(page: Image.Image, points: Points, rng: Random) -> tuple[Image.Image, Points]:
    angle = math.radians(rng.triangular(-6, 6))
    turn = [(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))]
    skew = np.array([rng.uniform(-0.035, 0.035) for _ in range(8)]).reshape(4, 2)
    outline = (SQUARE + skew) * page.size @ turn
    outline += np.array([rng.uniform(0, 24), rng.uniform(0, 24)]) - outline.min(axis=0)
    extent = outline.max(axis=0) + np.array([rng.uniform(0, 24), rng.uniform(0, 24)])
    scale = min(1, MAX_SIDE / extent.max())
    size = int(extent[0] * scale), int(extent[1] * scale)
    # OpenCV counts from the middle of a pixel, and corners from its edge.
    source, target = (SQUARE + 0.5) * page.size - 0.5, outline * scale - 0.5
    view = cv2.getPerspectiveTransform(source.astype("f4"), target.astype("f4"))

    photo = _wall(size, rng)
    cv2.warpPerspective(np.asarray(page), view, size, photo, borderMode=cv2.BORDER_TRANSPARENT)
    photo = _light(photo, size, rng)
    photo = cv2.GaussianBlur(photo, (3, 3), rng.uniform(0.3, 0.8))
    noise = rng.uniform(0.02, 0.17)
    photo = cv2.addWeighted(photo, 1, grain(*size, rng), noise, -128 * noise)
    moved = cv2.perspectiveTransform(points[None] - 0.5, view)[0] + 0.5
    return _compress(Image.fromarray(photo), rng.randint(50, 92)), np.asarray(moved, np.float64)


def _wall(size: tuple[int, int], rng: Random) -> MatLike:
    """Plaster, wood or brick."""
    hue = rng.choice((rng.uniform(0.03, 0.12), rng.random()))
    colour = shade(hue, rng.uniform(0, 0.5), rng.uniform(0.25, 0.85))
    cells = rng.choice(((40, 40), (3, 120), (120, 3), (6, 6)))
    texture = (grain(*cells, rng)[..., :1] / 400 + 0.68) * colour
    wall = cv2.resize(texture.clip(0, 255).astype(np.uint8), size)
    if rng.random() < 0.25:
        step = rng.randint(40, 90)
        for row, y in enumerate(range(0, size[1], step)):
            wall[y : y + 4] = 175
            for x in range(row % 2 * step, size[0], 2 * step):
                wall[y : y + step, x : x + 4] = 175
    return wall


def _light(photo: MatLike, size: tuple[int, int], rng: Random) -> MatLike:
    """Light that is tinted and falls off to one side, and sometimes glare."""
    y, x = np.mgrid[: 1 : _FIELD * 1j, : 1 : _FIELD * 1j]
    falloff = 1 - rng.uniform(0.03, 0.25) * ((x - rng.random()) ** 2 + (y - rng.random()) ** 2)
    tint = shade(rng.choice((0.1, 0.6)), rng.uniform(0, 0.1), rng.uniform(0.85, 1))
    light = cv2.resize((falloff[..., None] * tint).astype(np.uint8), size)
    photo = cv2.multiply(photo, light, scale=1 / 255)
    if rng.random() < 0.3:
        distance = (x - rng.random()) ** 2 + rng.uniform(0.2, 2) * (y - rng.random()) ** 2
        glare = rng.uniform(25, 80) * np.exp(-distance / rng.uniform(0.01, 0.06))
        photo = cv2.add(photo, cv2.resize(np.dstack([glare.astype(np.uint8)] * 3), size))
    return photo


def _compress(image: Image.Image, quality: int) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file, formats=["JPEG"]).convert("RGB")
