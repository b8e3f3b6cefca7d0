"""Views of links as the arrays that the network takes, in training and in use."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from math import log1p
from typing import Literal, NamedTuple

from vedette.qr.judging.features import FLAGS, HOST_FLAG_COUNT, NAME, LinkView

LONGEST_GRAM = 7
"""The network reads byte n-grams up to this length."""

# The columns of `facts`: counts and flags of the host, then those of the rest, then three more.
SITE_FACTS = 5 + HOST_FLAG_COUNT
LINK_FACTS = 7 + len(FLAGS)
FLAG_COLUMNS = slice(5, 5 + len(FLAGS))
FLAG_VALUE = 3.0
"""More than 1, so that a flag holds its own among hundreds of learned inputs."""
BARE, HOST_SCALE, TAIL_SCALE = range(LINK_FACTS, LINK_FACTS + 3)

_NAME = NAME.encode()
_LOGARITHMS = tuple(log1p(count) * 2 - 2 for count in range(256))


class Tensor(NamedTuple):
    """An array that any ONNX runtime takes, with no numpy needed to make it."""

    dtype: Literal["uint8", "int32", "float32"]
    shape: tuple[int, ...]
    data: bytes
    """Row-major, in the machine's byte order."""


def byte_rows(rows: Sequence[bytes], multiple: int = 1) -> Tensor:
    """Rows padded with zeros to one length, which is a multiple of `multiple` and never 0."""
    length = -(-max(1, *map(len, rows)) // multiple) * multiple
    return Tensor("uint8", (len(rows), length), b"".join([r.ljust(length, b"\0") for r in rows]))


def float_rows(rows: Sequence[Iterable[float]]) -> Tensor:
    """Rows of numbers, all of one length."""
    values = array("f", list(chain.from_iterable(rows)))
    return Tensor("float32", (len(rows), len(values) // len(rows)), values.tobytes())


def numbered(suffixes: Sequence[str]) -> dict[str, int]:
    """Each suffix's row in the network's table. Row 0 is for unknown ones."""
    return {suffix: index for index, suffix in enumerate(suffixes, start=1)}


def tensors(views: Sequence[LinkView], suffixes: Mapping[str, int]) -> dict[str, Tensor]:
    """The link network's inputs for a batch. No link's result depends on the others in it.

    `host` and `tail` are (links, length) bytes, `suffix` is (links) and `facts` (links, columns).
    """
    rows = array("i", [_suffix_index(view.suffix, suffixes) for view in views])
    return {
        "host": byte_rows([view.host for view in views]),
        "tail": byte_rows([view.tail for view in views]),
        "suffix": Tensor("int32", (len(views),), rows.tobytes()),
        "facts": float_rows([_facts(view) for view in views]),
    }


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
    return tuple(FLAG_VALUE * (flags >> index & 1) for index in range(len(FLAGS)))
