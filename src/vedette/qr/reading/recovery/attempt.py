"""Try to read the code at one placement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vedette.qr.reading.decoding import read_symbol
from vedette.qr.reading.found import Code, Corners
from vedette.qr.reading.geometry import Points, to_corners
from vedette.qr.reading.layout import VERSIONS, size_of, version_of
from vedette.qr.reading.pyramid import Pyramid
from vedette.qr.reading.recovery.lattice import pin_far_corner, rhythm, snap
from vedette.qr.reading.recovery.placement import Placement
from vedette.qr.reading.recovery.restoration import deblur
from vedette.qr.reading.recovery.views import Values, centres, flatten
from vedette.qr.reading.symbol import Darkness, read_format, read_timing, repair

_MIN_FILLED_SHARE = 0.75
_MIN_DETAIL = 0.4
_DETAIL_MODULES = 5
_SIZE_TOLERANCE = 0.08
"""The usual relative error of a size that is estimated from the finders."""
_RHYTHM_FLOOR = 0.1
_MAX_SIZES = 3

# For each step, the degree of the bend and the scale of creases in modules.
_CURVED_STEPS = ((4, 2.5), (7, 1.5), (0, 1.5))
_BLURRED_STEPS = ((2, 3.0), (0, 2.5))

_WORTH_PURSUING = 0.45
_WORTH_DECODING = 0.6
_SURELY_A_CODE = 0.8
_CLEAR_LIKENESS = 0.8
"""Three finders this clear around a chequered square need less evidence, as blur leaves little."""


@dataclass(frozen=True)
class Attempt:
    """What came of one placement."""

    code: Code | None
    outline: Corners
    certain: bool
    """Whether a code surely stands there, read or not."""


@dataclass(frozen=True)
class _View:
    grid: Points
    flat: Values
    turn: int
    """The quarter turns that bring `grid` and `flat` upright."""
    darkness: Darkness
    """Already upright."""
    evidence: float

    @property
    def outline(self) -> Corners:
        outer, inner = ([0, 0, -1, -1], [0, -1, -1, 0]), ([1, 1, -2, -2], [1, -2, -2, 1])
        grid = np.rot90(self.grid, self.turn)
        return to_corners(1.5 * grid[outer] - 0.5 * grid[inner])


def attempt(pyramid: Pyramid, placement: Placement) -> Attempt | None:
    """Read a placement in one way after another; None if it plainly holds no code."""
    best = None
    for view in _views(pyramid, placement):
        if view.evidence >= _WORTH_DECODING:
            symbol = repair(view.darkness) or repair(deblur(view.darkness))
            if symbol and (code := read_symbol(symbol, view.outline)):
                return Attempt(code, view.outline, certain=True)
        if best is None or view.evidence > best.evidence:
            best = view
    if best is None:
        return None
    clear = sum(finder.likeness >= _CLEAR_LIKENESS for finder in placement.finders)
    needed = _WORTH_DECODING if clear > 2 else _SURELY_A_CODE
    return Attempt(None, best.outline, certain=best.evidence >= needed)


def _views(pyramid: Pyramid, placement: Placement) -> Iterator[_View]:
    """Ever better samplings of the modules, for each size that the code may have."""
    size = size_of(version_of(placement.size))
    first = _view(pyramid, placement, placement.grid(size))
    # Half of a pair's evidence also shows on the wrong side of it, so only three finders vouch
    # for a code that is partly hidden.
    vouched = len(placement.finders) > 2 and first.evidence >= _SURELY_A_CODE
    if not vouched and not _filled(first.darkness):
        return
    best = first
    for likely in _likely_sizes(first.flat, placement.size):
        start = first if likely == size else _view(pyramid, placement, placement.grid(likely))
        for view in _snapped(pyramid, placement, start, _CURVED_STEPS):
            yield view
            best = max(best, view, key=lambda each: each.evidence)
        if best.evidence >= _SURELY_A_CODE:
            break
    if best.evidence >= _WORTH_DECODING:
        # Blur misleads both the finders' shapes and the edges, so start again from a flat guess.
        grid = np.rot90(placement.grid(len(best.grid)), best.turn)
        grid = np.rot90(pin_far_corner(pyramid, grid, dark=placement.dark), -best.turn)
        yield from _snapped(pyramid, placement, _view(pyramid, placement, grid), _BLURRED_STEPS)


def _snapped(
    pyramid: Pyramid, placement: Placement, view: _View, steps: Sequence[tuple[int, float]]
) -> Iterator[_View]:
    yield view
    anchors, evidence = placement.anchors(len(view.grid)), view.evidence
    for degree, crease_modules in steps:
        grid = snap(view.flat, view.grid, anchors, degree=degree, crease_modules=crease_modules)
        view = _view(pyramid, placement, grid)
        yield view
        if max(evidence, view.evidence) < _WORTH_PURSUING:
            return


def _view(pyramid: Pyramid, placement: Placement, grid: Points) -> _View:
    flat = flatten(pyramid, grid, dark=placement.dark)
    darkness = centres(flat)
    evidence, turn = max((_evidence(np.rot90(darkness, turn)), turn) for turn in placement.turns)
    return _View(grid, flat, turn, np.rot90(darkness, turn), evidence)


def _filled(darkness: Darkness) -> bool:
    """Whether light and dark alternate nearly everywhere, as they do in a code."""
    changes = abs(np.diff(darkness, axis=0))[:, 1:], abs(np.diff(darkness, axis=1))[1:]
    detail = np.minimum(*(cv2.blur(each, (_DETAIL_MODULES,) * 2) for each in changes))
    return bool((detail > _MIN_DETAIL).mean() >= _MIN_FILLED_SHARE)


def _likely_sizes(flat: Values, estimate: float) -> list[int]:
    errors = {size: np.log(size / estimate) / _SIZE_TOLERANCE for size in map(size_of, VERSIONS)}
    sizes = [size for size, error in errors.items() if abs(error) <= 3]
    if not sizes:
        return [size_of(version_of(estimate))]
    priors = np.exp(-0.5 * np.array([errors[size] for size in sizes]) ** 2)
    order = np.argsort(-priors * (rhythm(flat, sizes) ** 2 + _RHYTHM_FLOOR))
    return [sizes[index] for index in order[:_MAX_SIZES]]


def _evidence(darkness: Darkness) -> float:
    """How well the timing patterns and the format word stand where they should, up to 1."""
    format_fit = max(read_format(darkness)[1], read_format(darkness.T)[1])
    return float(read_timing(darkness).mean() + format_fit) / 2
