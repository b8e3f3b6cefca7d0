"""Views of links as the arrays that the network takes, in training and in use."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vedette.qr.judging.features import FLAGS, HOST_FLAG_COUNT, NAME, LinkView

LONGEST_GRAM = 7
GRAM_BITS = 20
"""An n-gram is known by a hash of this many bits. 0 stands for padding."""

# The columns of `facts`: counts and flags of the host, then those of the rest, then three more.
SITE_FACTS = 5 + HOST_FLAG_COUNT
LINK_FACTS = 7 + len(FLAGS)
FLAG_COLUMNS = slice(5, 5 + len(FLAGS))
BARE, HOST_SCALE, TAIL_SCALE = range(LINK_FACTS, LINK_FACTS + 3)

_WORD_BYTES = 8
_MASKS = np.array([256**length - 1 for length in range(1, LONGEST_GRAM + 1)], np.uint64)
# Powers of 2**64 over the golden ratio: odd, and different for each length in host and tail.
_MULTIPLIERS = np.array(
    [pow(0x9E3779B97F4A7C15, power, 2**64) for power in range(1, 2 * LONGEST_GRAM + 1)], np.uint64
).reshape(2, LONGEST_GRAM)
_SHIFT = np.uint64(64 - GRAM_BITS)
_NAME = NAME.encode()
_LOGARITHMS = tuple((np.log1p(np.arange(256)) * 2 - 2).tolist())


def numbered(suffixes: Sequence[str]) -> dict[str, int]:
    """Each suffix's row in the network's table. Row 0 is for unknown ones."""
    return {suffix: index for index, suffix in enumerate(suffixes, start=1)}


def tensors(views: Sequence[LinkView], suffixes: Mapping[str, int]) -> dict[str, NDArray[Any]]:
    """The network's inputs for a batch. No link's result depends on the others in it.

    `host` and `tail` are (links, length) bytes with 0 for padding, `host_grams` and `tail_grams`
    (links, length, LONGEST_GRAM) the hashes of what starts at each of them, `suffix` (links) and
    `facts` (links, columns).
    """
    host, host_grams = _encode([view.host for view in views], _MULTIPLIERS[0])
    tail, tail_grams = _encode([view.tail for view in views], _MULTIPLIERS[1])
    return {
        "host": host,
        "host_grams": host_grams,
        "tail": tail,
        "tail_grams": tail_grams,
        "suffix": np.array([_suffix_index(view.suffix, suffixes) for view in views], np.int64),
        "facts": np.array([_facts(view) for view in views], np.float32),
    }


def _encode(
    texts: list[bytes], multipliers: NDArray[np.uint64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    length = max(map(len, texts))
    row = length + _WORD_BYTES
    buffer = b"".join([text.ljust(row, b"\0") for text in texts])
    # Overlapping 64-bit words, one at each byte, hold every n-gram in their low bytes.
    words = np.ndarray((len(texts), length, 1), "<u8", buffer, strides=(row, 1, 1))
    grams = (words & _MASKS).view(np.int64)
    text = grams[..., 0].copy()
    hashes = grams.view(np.uint64)
    hashes *= multipliers
    hashes >>= _SHIFT
    return text, grams


def _suffix_index(suffix: str, vocabulary: Mapping[str, int]) -> int:
    """A suffix's place in the vocabulary, or else its nearest parent's, or else 0."""
    while suffix and suffix not in vocabulary:
        suffix = suffix.partition(".")[2]
    return vocabulary.get(suffix, 0)


def _facts(view: LinkView) -> tuple[float, ...]:
    host, _, tail, flags = view
    log = _LOGARITHMS
    before_name = host.find(_NAME) + 1
    digits = len(host) - len(host.translate(None, b"0123456789"))
    return (
        log[before_name],
        log[len(host) - before_name],
        log[digits],
        log[host.count(b"-")],
        log[host.count(b".")],
        *_bits(flags),
        log[len(tail)],
        log[tail.count(b"/")],
        float(len(tail) <= 2),
        (LONGEST_GRAM * len(host)) ** -0.5,
        (LONGEST_GRAM * len(tail)) ** -0.5,
    )


@cache
def _bits(flags: int) -> tuple[float, ...]:
    """Three rather than one, so that a flag holds its own among hundreds of learned inputs."""
    return tuple(3.0 * (flags >> index & 1) for index in range(len(FLAGS)))
