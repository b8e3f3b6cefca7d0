"""What a host hands to the judgement: a payload, and whatever was seen around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vedette.qr.judging.signals import Signals

MAX_TEXT_CHARACTERS = 4000
SURROUNDINGS_PIXELS = 96
SURROUNDINGS_SPAN = 1.8
"""The side of the square around a code that is looked at, in sides of the code."""

Outline = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Sighting:
    """Only the payload is needed."""

    payload: str
    text: str = ""
    """The words around the code, as lines in reading order."""
    surroundings: bytes = b""
    """The square around the code, straightened and grey: rows of SURROUNDINGS_PIXELS bytes."""
    on_another: bool = False
    """Whether it lies on a different code that could be read too; see `lying_on_another`."""
    signals: "Sequence[Signals]" = ()
    """What look-ups found out about its links."""


def lying_on_another(codes: Sequence[tuple[str, Outline]]) -> list[bool]:
    """For the payloads and corners of one picture: whether each lies on a larger, other code."""
    areas = [abs(sum(_turns(corners, corners[0]))) for _, corners in codes]
    return [
        any(
            larger > area and other != payload and _holds(outline, _centre(corners))
            for (other, outline), larger in zip(codes, areas, strict=True)
        )
        for (payload, corners), area in zip(codes, areas, strict=True)
    ]


def _centre(corners: Outline) -> tuple[float, float]:
    return sum(x for x, _ in corners) / len(corners), sum(y for _, y in corners) / len(corners)


def _turns(corners: Outline, point: tuple[float, float]) -> list[float]:
    """Twice the signed area between each edge and `point`."""
    x, y = point
    edges = pairwise([*corners, corners[0]])
    return [(ax - x) * (by - y) - (ay - y) * (bx - x) for (ax, ay), (bx, by) in edges]


def _holds(corners: Outline, point: tuple[float, float]) -> bool:
    turns = _turns(corners, point)
    return min(turns) > 0 or max(turns) < 0
