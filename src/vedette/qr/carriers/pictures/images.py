"""Reads raster pictures, frame by frame."""

import io
import itertools
import math
import re
import struct
import warnings
import zlib
from importlib import import_module

from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile

from vedette.core.errors import InputError
from vedette.core.limits import Limits
from vedette.qr.carriers.pictures.flatten import flatten
from vedette.qr.carriers.scope import Findings, Scope

# Decoders are named one by one, so that no file can reach Pillow's others (EPS starts a program).
_DECODERS = {
    rb"\x89PNG\r\n\x1a\n": "PIL.PngImagePlugin.PngImageFile",
    rb"\xff\xd8\xff": "PIL.JpegImagePlugin.JpegImageFile",
    rb"GIF8[79]a": "PIL.GifImagePlugin.GifImageFile",
    rb"RIFF....WEBP": "PIL.WebPImagePlugin.WebPImageFile",
    rb"II[*+]\0|MM\0[*+]": "PIL.TiffImagePlugin.TiffImageFile",
    rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0": "PIL.BmpImagePlugin.BmpImageFile",
    rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,5}?avi[fs])": "PIL.AvifImagePlugin.AvifImageFile",
    rb"....ftyp(?:he[iv][cxms]|m[is]f1)": "pi_heif.as_plugin.HeifImageFile",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": "PIL.Jpeg2KImagePlugin.Jpeg2KImageFile",
    rb"P[456]\s+[\d#]": "PIL.PpmImagePlugin.PpmImageFile",
    rb"\0\0\x01\0[\x01-\x20]\0...\0": "PIL.IcoImagePlugin.IcoImageFile",
}
_SIGNATURES = re.compile(b"|".join(b"(%s)" % signature for signature in _DECODERS), re.DOTALL)

WORKING_PIXELS = 40_000_000
"""Larger pictures are reduced to this, so that reading them stays within memory."""

# These decode straight into one buffer. The others, and all animations, hold about three copies.
_LEAN_FORMATS = ("JPEG", "PNG", "BMP")
_COPIES_HELD = 3
_MIN_COUNTED_SIDE = 16  # Each row of a picture costs memory beyond its pixels.

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow warns of odd metadata and large sizes on stderr; what matters is reported as a gap.
warnings.filterwarnings("ignore", module=r"PIL\.\w+Plugin")
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def is_picture(content: bytes) -> bool:
    """Whether the bytes start like a picture that can be decoded."""
    return _SIGNATURES.match(content) is not None


def open_picture(content: bytes, limits: Limits) -> ImageFile:
    """Parse a picture's header and check its size. No pixel is decoded yet."""
    signature = _SIGNATURES.match(content)
    if signature is None or signature.lastindex is None:
        raise InputError("input.unknown_format", "The picture is of an unknown kind.")
    module, _, name = list(_DECODERS.values())[signature.lastindex - 1].rpartition(".")
    try:
        image: ImageFile = getattr(import_module(module), name)(io.BytesIO(content))
    except Image.DecompressionBombError as error:
        raise _too_large(limits) from error
    _check_pixels(image, limits)
    return image


def is_animated(image: Image.Image) -> bool:
    """Whether the picture has more than one frame or page."""
    return bool(getattr(image, "is_animated", False))


def read(content: bytes, scope: Scope) -> Findings:
    """Every frame of a picture that differs from the one before it."""
    image = open_picture(content, scope.limits)
    try:
        if is_animated(image):
            yield from _frames(image, scope)
        else:
            upright, scale = _develop(image)
            del image  # Frees the decoder's buffer while the picture is being read.
            yield scope.picture(upright, scale)
    except Image.DecompressionBombError as error:
        raise _too_large(scope.limits) from error


def _frames(image: ImageFile, scope: Scope) -> Findings:
    unit = "page" if image.format == "TIFF" else "frame"
    previous = None
    for index in itertools.count():
        scope.budget.spend()
        try:
            image.seek(index)
        except EOFError:
            return
        if index == scope.limits.max_frames:
            yield scope.gap(
                "input.too_many_frames",
                f"Only the first {index:,} {unit}s were examined; raise --max-frames.",
            )
            return
        _check_pixels(image, scope.limits)
        frame, scale = _develop(image)
        if (pixels := frame.tobytes()) != previous or unit == "page":
            # The next seek draws over the decoder's own image.
            yield scope.at(f"{unit} {index + 1}").picture(frame.copy(), scale)
        previous = pixels


def _develop(image: ImageFile) -> tuple[Image.Image, float]:
    """The current frame, upright and opaque, and by how much it was reduced."""
    full_pixels = image.width * image.height
    if (factor := _reduction(image)) > 1:
        # JPEG can skip the detail while decoding; for other formats this does nothing.
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    image.load()
    flat = flatten(image, _reduction(image))
    if (turn := _turn(image)) is not None:
        flat = flat.transpose(turn)
    return flat, float(round(math.sqrt(full_pixels / (flat.width * flat.height))))


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / WORKING_PIXELS))


def _turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, struct.error, zlib.error):
        # Viewers show a picture whose metadata is broken, and a code reads any way up.
        return None


def _check_pixels(image: Image.Image, limits: Limits) -> None:
    lean = image.format in _LEAN_FORMATS and not is_animated(image)
    pixels = max(image.width, _MIN_COUNTED_SIDE) * max(image.height, _MIN_COUNTED_SIDE)
    if pixels > limits.max_pixels or (
        not lean and pixels > WORKING_PIXELS and pixels * _COPIES_HELD > limits.max_pixels
    ):
        raise _too_large(limits, f" ({image.width:,} by {image.height:,} pixels)")


def _too_large(limits: Limits, size: str = "") -> InputError:
    return InputError(
        "input.too_large",
        f"The picture is too large{size}; raise --max-pixels from {limits.max_pixels:,}.",
    )
