"""Synthetic pictures of codes, and the ways in which a camera spoils them."""

import cv2
import numpy as np
import segno
from PIL import Image, ImageDraw, ImageFont

LINK = "https://bank.example/login?session=4711"


def modules(content=LINK, **options):
    """True where dark."""
    code = segno.make(content, **{"micro": False, "error": "m", "boost_error": False, **options})
    return np.array(code.matrix, dtype=bool)


def draw(matrix, scale=6, border=4):
    light = np.pad(~matrix, border, constant_values=True)
    return light.repeat(scale, axis=0).repeat(scale, axis=1) * np.uint8(255)


def dotted(matrix, scale=12, radius=4, *, round_finders=False):
    size = len(matrix)
    pixels = np.full(((size + 8) * scale,) * 2, 255, dtype=np.uint8)

    def disc(row, column, radius, grey):
        centre = round((column + 4.5) * scale), round((row + 4.5) * scale)
        cv2.circle(pixels, centre, round(radius), grey, cv2.FILLED, cv2.LINE_AA)

    for row, column in np.argwhere(matrix):
        disc(row, column, radius, 0)
    for row, column in [(3, 3), (3, size - 4), (size - 4, 3)] if round_finders else []:
        for reach, grey in [(4.7, 255), (3.5, 0), (2.5, 255), (1.5, 0)]:
            disc(row, column, reach * scale, grey)
    return pixels


def on_bottle(pixels, radians=1.15):
    """Wrapped around a cylinder, by so much to each side, and seen from a little above."""
    side = len(pixels)
    y, x = np.indices(pixels.shape, dtype=np.float32) / side * 2 - 1
    angle = np.arcsin(x * np.float32(np.sin(radians)))
    places = np.dstack([angle / radians, y + 0.35 * (1 - np.cos(angle))])
    return cv2.remap(pixels, (places + 1) * side / 2, None, cv2.INTER_LINEAR, borderValue=255)


def slanted(pixels):
    square = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * len(pixels)
    seen = np.float32([(0.3, 0), (0.62, 0.35), (0.62, 0.85), (0.3, 1)]) * len(pixels)
    matrix = cv2.getPerspectiveTransform(square, seen)
    return cv2.warpPerspective(pixels, matrix, pixels.shape, borderValue=255)


def rotated(pixels, degrees):
    image = Image.fromarray(pixels)
    return np.asarray(image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))


def photographed(pixels, *, blur=0.7, ink=40, paper=210, noise=2.0):
    grey = ink + cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), blur) / 255 * (paper - ink)
    grey += np.random.default_rng(0).normal(0, noise, grey.shape)
    return grey.clip(0, 255).round().astype(np.uint8)


def page(size, *pasted, lines=(), text_pixels=28):
    """A white page with (pixels, x, y) pictures and (text, x, y) lines."""
    image = Image.new("L", size, 255)
    for text, x, y in lines:
        ImageDraw.Draw(image).text((x, y), text, 0, ImageFont.load_default(text_pixels))
    for pixels, x, y in pasted:
        image.paste(Image.fromarray(pixels), (x, y))
    return np.asarray(image)
