"""Where everything lies in a QR code of a given version (ISO/IEC 18004, model 2)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

VERSIONS = range(1, 41)
FINDER_MODULES = 7

# By error-correction level, then version.
_CHECKS_PER_BLOCK = {
    "L": (7, 10, 15, 20, 26, 18, 20, 24, 30, 18, 20, 24, 26, 30, 22, 24, 28, 30, 28, 28,
          28, 28, 30, 30, 26, 28, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30),
    "M": (10, 16, 26, 18, 24, 16, 18, 22, 22, 26, 30, 22, 22, 24, 24, 28, 28, 26, 26, 26,
          26, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28, 28),
    "Q": (13, 22, 18, 26, 18, 24, 18, 22, 20, 24, 28, 26, 24, 20, 30, 24, 28, 28, 26, 30,
          28, 30, 30, 30, 30, 28, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30),
    "H": (17, 28, 22, 16, 22, 28, 26, 26, 24, 28, 24, 28, 22, 24, 24, 30, 28, 28, 26, 28,
          30, 24, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30),
}  # fmt: skip
_BLOCKS = {
    "L": (1, 1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4, 4, 6, 6, 6, 6, 7, 8,
          8, 9, 9, 10, 12, 12, 12, 13, 14, 15, 16, 17, 18, 19, 19, 20, 21, 22, 24, 25),
    "M": (1, 1, 1, 2, 2, 4, 4, 4, 5, 5, 5, 8, 9, 9, 10, 10, 11, 13, 14, 16,
          17, 17, 18, 20, 21, 23, 25, 26, 28, 29, 31, 33, 35, 37, 38, 40, 43, 45, 47, 49),
    "Q": (1, 1, 2, 2, 4, 4, 6, 6, 8, 8, 8, 10, 12, 16, 12, 17, 16, 18, 21, 20,
          23, 23, 25, 27, 29, 34, 34, 35, 38, 40, 43, 45, 48, 51, 53, 56, 59, 62, 65, 68),
    "H": (1, 1, 2, 4, 4, 4, 5, 6, 8, 8, 11, 11, 16, 16, 18, 16, 19, 21, 25, 25,
          25, 34, 30, 32, 35, 37, 40, 42, 45, 48, 51, 54, 57, 60, 63, 66, 70, 74, 77, 81),
}  # fmt: skip
_LEVELS_BY_FORMAT_BITS = "MLHQ"
_MASKS = 8
_FORMAT_GENERATOR = 0x537
_FORMAT_MASK = 0x5412
_VERSION_GENERATOR = 0x1F25
_FIRST_VERSION_WRITTEN = 7


@dataclass(frozen=True, eq=False)
class Layout:
    """The modules of one version. Places are indices into the flattened (size, size) matrix."""

    version: int
    size: int
    fixed: NDArray[np.int8]
    """(size, size): 1 where every such code is dark, -1 where it is light, otherwise 0."""
    format_places: NDArray[np.intp]
    """(2, 15): both copies of the format word, lowest bit first."""
    codeword_places: NDArray[np.intp]
    """(codewords, 8): highest bit first."""

    @cache  # noqa: B019 - there are forty layouts, and they are kept anyway
    def blocks(self, level: str) -> tuple[list[NDArray[np.intp]], int]:
        """The codeword numbers of each block, and how many of them are for correction."""
        count = _BLOCKS[level][self.version - 1]
        checks = _CHECKS_PER_BLOCK[level][self.version - 1]
        total = len(self.codeword_places)
        data = total - count * checks
        shortest, longer = divmod(data, count)
        blocks = []
        for block in range(count):
            extra = [data - count + block] if block >= count - longer else []
            numbers = [*range(block, shortest * count, count), *extra]
            blocks.append(np.array([*numbers, *range(data + block, total, count)]))
        return blocks, checks

    @cache  # noqa: B019 - as above
    def mask(self, pattern: int) -> NDArray[np.bool_]:
        """(codewords, 8): the bits that a mask pattern turns over."""
        row, column = np.divmod(self.codeword_places, self.size)
        product = row * column
        remainders = (
            lambda: (row + column) % 2,
            lambda: row % 2,
            lambda: column % 3,
            lambda: (row + column) % 3,
            lambda: (row // 2 + column // 3) % 2,
            lambda: product % 2 + product % 3,
            lambda: (product + product % 3) % 2,
            lambda: (row + column + product % 3) % 2,
        )
        return np.asarray(remainders[pattern]() == 0)


def size_of(version: int) -> int:
    """Modules along one side."""
    return 17 + 4 * version


def version_of(size: float) -> int:
    """The version nearest to a size in modules."""
    return min(max(round((size - 17) / 4), VERSIONS[0]), VERSIONS[-1])


def _protected_bits(value: int, generator: int, length: int, mask: int = 0) -> list[int]:
    """A value with its BCH check bits, lowest bit first."""
    degree = generator.bit_length() - 1
    remainder = value << degree
    while remainder.bit_length() > degree:
        remainder ^= generator << (remainder.bit_length() - 1 - degree)
    word = (value << degree | remainder) ^ mask
    return [word >> bit & 1 for bit in range(length)]


FORMATS = [(level, mask) for level in _LEVELS_BY_FORMAT_BITS for mask in range(_MASKS)]
FORMAT_WORDS = np.array(
    [_protected_bits(value, _FORMAT_GENERATOR, 15, _FORMAT_MASK) for value in range(len(FORMATS))],
    dtype=np.bool_,
)
"""(32, 15): the word that announces each of `FORMATS`."""


@cache
def layout_of(version: int) -> Layout:
    """The layout of a version from 1 to 40."""
    size = size_of(version)
    fixed = _fixed_modules(version)
    near = [0, 1, 2, 3, 4, 5, 7, 8]
    first = [(row, 8) for row in near] + [(8, column) for column in near[-2::-1]]
    second = [(8, size - 1 - bit) for bit in range(8)] + [(size - 7 + bit, 8) for bit in range(7)]
    format_places = np.array([first, second]) @ (size, 1)

    # Data winds up and down in pairs of columns from the right, stepping over the timing column.
    rights = [right - (right <= 6) for right in range(size - 1, 0, -2)]
    pair = np.arange(size)[:, None] * size - np.arange(2)
    path = np.ravel([pair[:: 1 if turn % 2 else -1] + right for turn, right in enumerate(rights)])
    path = path[(fixed.flat[path] == 0) & ~np.isin(path, format_places)]
    return Layout(version, size, fixed, format_places, path[: len(path) // 8 * 8].reshape(-1, 8))


def _alignment_centres(version: int) -> list[int]:
    if version == 1:
        return []
    count = version // 7 + 2
    step = (version * 8 + count * 3 + 5) // (count * 4 - 4) * 2
    return [6, *(size_of(version) - 7 - step * index for index in reversed(range(count - 1)))]


def _fixed_modules(version: int) -> NDArray[np.int8]:
    size = size_of(version)
    fixed = np.zeros((size, size), dtype=np.int8)
    rows, columns = np.ogrid[:size, :size]

    def draw_rings(row: int, column: int, rings: list[int]) -> None:
        distance = np.maximum(abs(rows - row), abs(columns - column))
        inside = distance < len(rings)
        fixed[inside] = np.array(rings)[distance[inside]]

    fixed[6] = fixed[:, 6] = 1 - 2 * (np.arange(size) % 2)
    for row, column in ((3, 3), (3, size - 4), (size - 4, 3)):
        draw_rings(row, column, [1, 1, -1, 1, -1])
    centres = _alignment_centres(version)
    for row in centres:
        for column in centres:
            if (row, column) not in ((6, 6), (6, size - 7), (size - 7, 6)):
                draw_rings(row, column, [1, -1, 1])
    fixed[size - 8, 8] = 1
    if version >= _FIRST_VERSION_WRITTEN:
        word = 2 * np.reshape(_protected_bits(version, _VERSION_GENERATOR, 18), (6, 3)) - 1
        fixed[:6, size - 11 : size - 8] = word
        fixed[size - 11 : size - 8, :6] = word.T
    return fixed
