"""Draws the QR codes that Word makes from a DISPLAYBARCODE field."""

import html
import re

import numpy as np
import zxingcpp
from PIL import Image

from vedette.qr.carriers.scope import Findings, Scope

# Word cuts an instruction into runs wherever it likes, or puts it whole into an attribute.
_INSTRUCTION = re.compile(rb'<w:instrText[^<>]*+>([^<]*+)|w:instr="([^"]*+)')
_QR_FIELD = re.compile(r'DISPLAYBARCODE\s++(?:"((?>[^"\\]|\\.)*+)"|(\S++))\s++QR\b', re.IGNORECASE)


def pictures(content: bytes, scope: Scope) -> Findings:
    """A picture of each such field in one part of a Word document."""
    pieces = _INSTRUCTION.findall(content) if b"w:instr" in content else []
    instructions = html.unescape(b"".join(map(b"".join, pieces)).decode("utf-8", "replace"))
    for number, (quoted, bare) in enumerate(_QR_FIELD.findall(instructions), start=1):
        scope.budget.spend()
        if payload := re.sub(r'\\(["\\])', r"\1", quoted) or bare:
            symbol = zxingcpp.create_barcode(payload, zxingcpp.BarcodeFormat.QRCode)
            image = Image.fromarray(np.asarray(symbol.to_image(scale=3)))
            yield scope.at(f"barcode field {number}").picture(image)
