"""Reed-Solomon correction of errors and erasures, over the field that QR codes use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_FIELD_POLYNOMIAL = 0x11D
_ORDER = 255


def _powers() -> list[int]:
    powers = [1]
    while len(powers) < _ORDER:
        doubled = powers[-1] << 1
        powers.append(doubled ^ _FIELD_POLYNOMIAL if doubled > _ORDER else doubled)
    return powers


_EXP = np.array(_powers(), dtype=np.uint8)
_LOG = np.zeros(_ORDER + 1, dtype=np.intp)
_LOG[_EXP] = np.arange(_ORDER)
_PRODUCT = _EXP[(_LOG[:, None] + _LOG) % _ORDER]
_PRODUCT[0] = _PRODUCT[:, 0] = 0
_INVERSE = _EXP[-_LOG % _ORDER]
# Short polynomials are faster as bytes than as arrays: `translate` multiplies one by a constant.
_TIMES = [row.tobytes() for row in _PRODUCT]


def correct(
    block: NDArray[np.uint8], checks: int, erasures: Sequence[int] = (), *, spare: int = 0
) -> NDArray[np.uint8] | None:
    """The block that was written, whose last `checks` codewords are for correction, or None.

    Succeeds when 2 * errors + erasures <= checks - spare. Each spare codeword makes it about 256
    times less likely that a hopeless block is "corrected" into another one.
    """
    size = len(block)
    syndromes = _evaluate(block[::-1], np.arange(checks))
    if not syndromes.any():
        return block
    locator = _locator(syndromes.tobytes(), [size - 1 - position for position in erasures])
    wrong = len(locator) - 1
    if 2 * wrong - len(erasures) > checks - spare:
        return None
    degrees = np.flatnonzero(_evaluate(locator, -np.arange(size)) == 0)
    if len(degrees) != wrong:
        return None

    # Forney's formula gives the size of each error.
    evaluator = np.zeros(checks, dtype=np.uint8)
    for shift, coefficient in enumerate(locator[:checks]):
        evaluator[shift:] ^= _PRODUCT[coefficient, syndromes[: checks - shift]]
    odd_terms = locator.copy()
    odd_terms[::2] = 0
    corrected = block.copy()
    corrected[size - 1 - degrees] ^= _PRODUCT[
        _evaluate(evaluator, -degrees), _INVERSE[_evaluate(odd_terms, -degrees)]
    ]
    return None if _evaluate(corrected[::-1], np.arange(checks)).any() else corrected


def _evaluate(polynomial: NDArray[np.uint8], exponents: NDArray[np.intp]) -> NDArray[np.uint8]:
    """A polynomial, lowest term first, at the given powers of the generator."""
    powers = _EXP[exponents[:, None] * np.arange(len(polynomial)) % _ORDER]
    values: NDArray[np.uint8] = np.bitwise_xor.reduce(_PRODUCT[polynomial, powers], axis=1)
    return values


def _locator(syndromes: bytes, erased_degrees: Sequence[int]) -> NDArray[np.uint8]:
    """The polynomial whose roots mark the wrong codewords (Berlekamp-Massey)."""
    locator = b"\1"
    for degree in erased_degrees:
        locator = _add(locator, b"\0" + locator.translate(_TIMES[_EXP[degree]]))
    previous, erased = locator, len(erased_degrees)
    length = erased
    for step in range(erased, len(syndromes)):
        discrepancy = 0
        for coefficient, syndrome in zip(locator, syndromes[step::-1], strict=False):
            discrepancy ^= _TIMES[coefficient][syndrome]
        previous = b"\0" + previous
        if discrepancy:
            updated = _add(locator, previous.translate(_TIMES[discrepancy]))
            if 2 * length <= step + erased:
                previous = locator.translate(_TIMES[_INVERSE[discrepancy]])
                length = step + 1 + erased - length
            locator = updated
    return np.frombuffer(locator.rstrip(b"\0"), dtype=np.uint8)


def _add(first: bytes, second: bytes) -> bytes:
    total = int.from_bytes(first, "little") ^ int.from_bytes(second, "little")
    return total.to_bytes(max(len(first), len(second)), "little")
