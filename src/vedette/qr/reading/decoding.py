"""Calls to zxing-cpp, which finds ordinary codes and turns codewords into text."""

import numpy as np
import zxingcpp
from numpy.typing import NDArray

from vedette.qr.reading.found import Code, Corners
from vedette.qr.reading.geometry import to_corners
from vedette.qr.reading.symbol import Symbol, repair

# This takes in model 1, Micro QR and rMQR.
_FORMATS = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
_EXACT = zxingcpp.TextMode.Plain


def read_plainly(pixels: NDArray[np.uint8]) -> list[Code]:
    """What zxing-cpp reads in a grey picture."""
    codes = []
    for barcode in zxingcpp.read_barcodes(pixels, formats=_FORMATS, text_mode=_EXACT):
        at = barcode.position
        corners = [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
        part = None
        if barcode.format == zxingcpp.BarcodeFormat.QRCode:
            dark = np.asarray(barcode.to_image(add_quiet_zones=False)) == 0
            symbol = repair(dark.astype(np.float32) - 0.5)
            part = symbol.part(barcode.bytes) if symbol else None
        codes.append(Code(barcode.text, to_corners(corners), part))
    return codes


def read_symbol(symbol: Symbol, corners: Corners) -> Code | None:
    """The code that corrected modules spell, unless their data is malformed."""
    pixels = np.pad(~symbol.modules, 2, constant_values=True) * np.uint8(255)
    barcode = zxingcpp.read_barcode(
        pixels, _FORMATS, text_mode=_EXACT, binarizer=zxingcpp.Binarizer.BoolCast, is_pure=True
    )
    return Code(barcode.text, corners, symbol.part(barcode.bytes)) if barcode else None
