"""Calls to zxing-cpp, which finds ordinary codes and turns codewords into text."""

import numpy as np
import zxingcpp
from numpy.typing import NDArray

from vedette.qr.reading.found import Code, Corners
from vedette.qr.reading.geometry import to_corners
from vedette.qr.reading.layout import size_of, version_of
from vedette.qr.reading.symbol import Darkness, Symbol, read_timing, repair

# This takes in model 1, Micro QR and rMQR.
_FORMATS = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
_EXACT = zxingcpp.TextMode.Plain
_MIN_TIMING = 0.6


def read_plainly(pixels: NDArray[np.uint8]) -> tuple[list[Code], bool]:
    """What zxing-cpp reads in a grey picture, and whether it gave up on something like a code."""
    codes = []
    barcodes = zxingcpp.read_barcodes(pixels, _FORMATS, text_mode=_EXACT, return_errors=True)
    for barcode in (each for each in barcodes if each.valid):
        at = barcode.position
        corners = [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
        part = None
        if barcode.format == zxingcpp.BarcodeFormat.QRCode:
            symbol = repair(_modules(barcode))
            part = symbol.part(barcode.bytes) if symbol else None
        codes.append(Code(barcode.text, to_corners(corners), part))
    return codes, any(not each.valid and _has_timing(_modules(each)) for each in barcodes)


def _modules(barcode: zxingcpp.Barcode) -> Darkness:
    light = np.asarray(barcode.to_image(add_quiet_zones=False))
    return np.where(light, np.float32(-1), np.float32(1))


def _has_timing(modules: Darkness) -> bool:
    """zxing-cpp also stumbles over three round letters, between which no modules alternate."""
    if modules.shape != (size_of(version_of(len(modules))),) * 2:
        return False
    return bool(read_timing(modules).max() >= _MIN_TIMING)


def read_symbol(symbol: Symbol, corners: Corners) -> Code | None:
    """The code that corrected modules spell, unless their data is malformed."""
    pixels = np.pad(~symbol.modules, 2, constant_values=True) * np.uint8(255)
    barcode = zxingcpp.read_barcode(
        pixels, _FORMATS, text_mode=_EXACT, binarizer=zxingcpp.Binarizer.BoolCast, is_pure=True
    )
    return Code(barcode.text, corners, symbol.part(barcode.bytes)) if barcode else None
