"""The four published inputs. Training and running encode them with the same code."""

import string
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from vedette.core.errors import InputError
from vedette.core.inputs import read_file
from vedette.core.limits import DEFAULT_LIMITS
from vedette.qr.carriers.parts import Picture
from vedette.qr.carriers.unpack import unpack
from vedette.qr.judging.address import read_address
from vedette.qr.judging.knowledge import Popularity
from vedette.qr.reputation.lists import load_knowledge

TOKENIZER_FILE = "tokenizer.json"
PICTURE_PIXELS = 224
TEXT_TOKENS = 128
LINK_CHARACTERS = 256

_PADDING, _OTHER = 0, 1
_LETTERS = {
    letter: number
    for number, letter in enumerate(string.ascii_letters + string.digits + "-._~:/?#@&=%+,;", 2)
}
LINK_SYMBOLS = 2 + len(_LETTERS)

REPUTATION_VALUES = ("certificate", "domain age", "certificate level", "blocklist", "vendor")
_NOT_KNOWN = 0.5
_GREY = 128

Pixels = NDArray[np.uint8]


def read_pixels(path: Path | None) -> Pixels:
    """(side, side, 3): the file's first picture, squeezed to a square; grey without a file."""
    size = (PICTURE_PIXELS, PICTURE_PIXELS)
    if path is None:
        return np.full((*size, 3), _GREY, np.uint8)
    content = read_file(path, DEFAULT_LIMITS.max_bytes).content
    if isinstance(content, InputError):
        raise content
    for part in unpack(content):
        if isinstance(part, Picture):
            image = (part.whole() if part.whole else part).image
            return np.array(image.resize(size, Image.Resampling.BILINEAR).convert("RGB"))
    raise InputError("input.unknown_format", "The file holds no picture that can be read.")


def link_symbols(payload: str) -> NDArray[np.int64]:
    """(LINK_CHARACTERS,): the payload's start, padded."""
    known = [_LETTERS.get(letter, _OTHER) for letter in payload[:LINK_CHARACTERS]]
    return np.array(known + [_PADDING] * (LINK_CHARACTERS - len(known)), np.int64)


class Encoder:
    """Holds the tokenizer and the lists; `read` gives the content of a bundle's file."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._knowledge = load_knowledge(read)
        self._tokenizer = Tokenizer.from_buffer(read(TOKENIZER_FILE))
        self._tokenizer.enable_truncation(TEXT_TOKENS)
        self._tokenizer.no_padding()

    def tokens(self, text: str) -> NDArray[np.int64]:
        """At most TEXT_TOKENS, the marks of start and end among them."""
        # The tokenizer refuses the lone surrogates that a damaged mail can leave.
        return np.array(
            self._tokenizer.encode(text.encode(errors="replace").decode()).ids, np.int64
        )

    def reputation(self, payload: str) -> NDArray[np.float32]:
        """REPUTATION_VALUES. Only the last can be had offline: the domain's popularity."""
        values = np.full(len(REPUTATION_VALUES), _NOT_KNOWN, np.float32)
        if address := read_address(payload, self._knowledge):
            values[-1] = address.popularity / Popularity.TOP
        return values
