"""Find and decode every QR code in a picture."""

import numpy as np
import zxingcpp
from PIL.Image import Image

from vedette.qr.reading.found import Code, Corners, Found, Part
from vedette.qr.reading.geometry import rows_of, to_corners
from vedette.qr.reading.symbol import repair

__all__ = ["Code", "Corners", "Found", "Part", "find_codes"]


def find_codes(image: Image) -> Found:
    """The codes in an upright picture of mode L or RGB."""
    codes = []
    for barcode in zxingcpp.read_barcodes(
        image.convert("L"),
        formats=zxingcpp.BarcodeFormats(zxingcpp.QRCode),
        text_mode=zxingcpp.TextMode.Plain,
    ):
        at = barcode.position
        points = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        part = None
        if barcode.format == zxingcpp.QRCode:
            dark = np.asarray(barcode.to_image(add_quiet_zones=False)) == 0
            symbol = repair(dark.astype(np.float32) - 0.5)
            part = symbol.part(barcode.bytes) if symbol else None
        codes.append(Code(barcode.text, to_corners([(p.x, p.y) for p in points]), part))
    rows = rows_of([code.corners for code in codes])
    return Found(tuple(codes[index] for row in rows for index in row), ())
