"""From sampled modules to the codewords that were written."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.found import Part
from vedette.qr.reading.layout import FORMAT_WORDS, FORMATS, layout_of, version_of
from vedette.qr.reading.reed_solomon import correct

_STRUCTURED_APPEND_MODE = 0b0011


@dataclass(frozen=True)
class Symbol:
    """A code without errors."""

    modules: NDArray[np.bool_]
    """(size, size): True where dark."""
    data: bytes
    """The data codewords, in order."""

    def part(self, content: bytes) -> Part | None:
        """Its place in a structured-append set, which zxing-cpp reads but does not tell."""
        header = int.from_bytes(self.data[:3]) >> 4
        if header >> 16 != _STRUCTURED_APPEND_MODE:
            return None
        return Part(header >> 12 & 0xF, (header >> 8 & 0xF) + 1, header & 0xFF, content)


def repair(darkness: NDArray[np.float32]) -> Symbol | None:
    """Correct a (size, size) matrix: above 0 is dark, and the further from 0 the surer."""
    return _repair(darkness) or _repair(darkness.T)


def _repair(darkness: NDArray[np.float32]) -> Symbol | None:
    layout = layout_of(version_of(len(darkness)))
    flat = darkness.ravel()
    format_number = int(np.argmax((2 * FORMAT_WORDS - 1) @ flat[layout.format_places].sum(axis=0)))
    level, pattern = FORMATS[format_number]
    mask = layout.mask(pattern)
    codewords = np.packbits((flat[layout.codeword_places] > 0) ^ mask)
    blocks, checks = layout.blocks(level)
    for block in blocks:
        corrected = correct(codewords[block], checks)
        if corrected is None:
            return None
        codewords[block] = corrected
    modules = layout.fixed > 0
    modules.flat[layout.format_places] = FORMAT_WORDS[format_number]
    modules.flat[layout.codeword_places] = np.unpackbits(codewords[:, None], axis=1) ^ mask
    return Symbol(modules, b"".join(codewords[block[:-checks]].tobytes() for block in blocks))
