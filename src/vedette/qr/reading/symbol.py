"""From sampled modules to the codewords that were written."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vedette.qr.reading.found import Part
from vedette.qr.reading.layout import FORMAT_WORDS, FORMATS, layout_of, version_of
from vedette.qr.reading.reed_solomon import correct

_STRUCTURED_APPEND_MODE = 0b0011
_FORMAT_SIGNS = 2 * FORMAT_WORDS.astype(np.float32) - 1
_MIN_CHECKS_LEFT = 8
"""Erasures never leave fewer checks than this, and the spare ones below go unused."""
_SPARE_CHECKS = 4

Darkness = NDArray[np.float32]
"""(size, size) modules: above 0 is dark, and the further from 0 the surer."""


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


def read_format(darkness: Darkness) -> tuple[int, float]:
    """The likeliest of `FORMATS`, and the agreement with it, from -1 to 1."""
    bits = darkness.take(layout_of(version_of(len(darkness))).format_places).clip(-1, 1)
    agreement = _FORMAT_SIGNS @ bits.sum(axis=0) / (abs(bits).sum() + 1e-6)
    return int(agreement.argmax()), float(agreement.max())


def read_timing(darkness: Darkness) -> NDArray[np.float32]:
    """How well each of the two timing patterns alternates, from -1 to 1."""
    fixed = layout_of(version_of(len(darkness))).fixed[6, 8:-8]
    timing = np.array([darkness[6, 8:-8], darkness[8:-8, 6]])
    timing -= timing.mean(axis=1, keepdims=True)
    return np.asarray(timing @ fixed / (abs(timing).sum(axis=1) + 1e-6))


def repair(darkness: Darkness) -> Symbol | None:
    """Correct the modules of an upright code, which may be mirrored about its diagonal."""
    if read_format(darkness.T)[1] > read_format(darkness)[1]:
        darkness = darkness.T
    layout = layout_of(version_of(len(darkness)))
    format_number, _ = read_format(darkness)
    level, pattern = FORMATS[format_number]
    mask, bits = layout.mask(pattern), darkness.take(layout.codeword_places)
    codewords, doubt = np.packbits((bits > 0) ^ mask), np.exp(-4 * abs(bits)).sum(axis=1)
    blocks, checks = layout.blocks(level)
    for block in blocks:
        corrected = _correct_block(codewords[block], doubt[block], checks)
        if corrected is None:
            return None
        codewords[block] = corrected
    modules = layout.fixed > 0
    modules.flat[layout.format_places] = FORMAT_WORDS[format_number]
    modules.flat[layout.codeword_places] = np.unpackbits(codewords[:, None], axis=1) ^ mask
    return Symbol(modules, b"".join(codewords[block[:-checks]].tobytes() for block in blocks))


def _correct_block(
    block: NDArray[np.uint8], doubt: NDArray[np.float32], checks: int
) -> NDArray[np.uint8] | None:
    """Correct a block; failing that, give up doubtful codewords, at half the price of errors."""
    # The standard holds back up to three checks of the smallest blocks, against misreading.
    corrected = correct(block, checks, spare=3 if checks < 10 else 2 if checks == 10 else 0)
    doubtful = np.argsort(-doubt).tolist()
    for erased in range(checks - _MIN_CHECKS_LEFT, 1, -6):
        if corrected is None:
            corrected = correct(block, checks, doubtful[:erased], spare=_SPARE_CHECKS)
    return corrected
