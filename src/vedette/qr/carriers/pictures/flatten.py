"""Brings a picture of any mode to opaque 8-bit grey or RGB."""

import numpy as np
from PIL import Image

_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")
_GREY_MODES = ("1", "L", "LA", *_DEEP_MODES)
_BAND_PIXELS = 4_000_000
_SAMPLE_SIDE = 512

# In order of preference. The grey is light enough to pass for the margin of a black-and-white code.
_BACKDROPS = (255, 0, 176)
_MIN_CONTRAST = 40
_NEGLIGIBLE_SHARE = 0.005


def flatten(image: Image.Image, reduction: int = 1) -> Image.Image:
    """The picture in mode L or RGB, `reduction` times smaller, on a backdrop that shows it."""
    if image.mode in ("L", "RGB") and not image.has_transparency_data:
        return image.reduce(reduction) if reduction > 1 else image
    mode = "L" if image.mode in _GREY_MODES else "RGB"
    white = _white_level(image) if image.mode in _DEEP_MODES else None
    backdrop = _backdrop(image) if image.has_transparency_data and white is None else None
    flat = Image.new(mode, (-(-image.width // reduction), -(-image.height // reduction)))
    # Band by band, because each conversion of the whole would be another full-size copy.
    rows = max(1, _BAND_PIXELS // image.width // reduction) * reduction
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        if white is not None:
            levels = np.nan_to_num(np.asarray(band, np.float32)).clip(0, white) * (255 / white)
            band = Image.fromarray(levels.astype(np.uint8))
        elif backdrop is not None:
            layer = band.convert(mode + "A")
            band = Image.new(mode, band.size, f"rgb({backdrop},{backdrop},{backdrop})")
            band.paste(layer, mask=layer)
        flat.paste(band.convert(mode).reduce(reduction), (0, top // reduction))
    return flat


def _sample(image: Image.Image) -> Image.Image:
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    return image.resize(size, Image.Resampling.NEAREST)


def _white_level(image: Image.Image) -> float:
    """Deep pictures seldom fill their range: a scanner may store 12 bits in 16."""
    return max(float(np.nan_to_num(np.asarray(_sample(image), np.float32)).max()), 1.0)


def _backdrop(image: Image.Image) -> int:
    """The tone that hides least of what is drawn, since the sender picks the real backdrop."""
    grey, alpha = _sample(image).convert("RGBA").convert("LA").split()
    tones = grey.histogram(alpha)
    negligible = _NEGLIGIBLE_SHARE * sum(tones)

    def hidden(tone: int) -> float:
        return max(negligible, sum(tones[max(0, tone - _MIN_CONTRAST) : tone + _MIN_CONTRAST]))

    return min(_BACKDROPS, key=hidden)
