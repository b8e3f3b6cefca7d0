"""Joins pictures that are shown edge to edge, as a code that was cut up to hide it is."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from PIL import Image

from vedette.qr.carriers.pictures.flatten import flatten
from vedette.qr.carriers.pictures.images import open_picture
from vedette.qr.carriers.scope import Scope

_MAX_PIXELS = 16_000_000
_MIN_SIDE = 200
_MAX_DISTORTION = 1.2


@dataclass(frozen=True)
class Slice:
    """A picture, its own size, and where it is shown: (left, top, right, bottom)."""

    content: bytes
    size: tuple[int, int]
    box: tuple[float, float, float, float]


@dataclass
class Patchwork:
    """Slices that together fill a rectangle."""

    slices: list[Slice]
    box: list[float]

    @property
    def zoom(self) -> float:
        """Pixels per unit of the layout that keep the sharpest slice's detail, if memory allows."""
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        wanted = max(_MIN_SIDE / max(width, height), *(min(_density(one)) for one in self.slices))
        return min(
            wanted, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_PIXELS / max(width, height)
        )

    def shown_in_full(self) -> Iterator[bytes]:
        """The pictures that lose nothing here, and so need no reading of their own."""
        zoom = self.zoom
        for one in self.slices:
            low, high = sorted(_density(one))
            if high <= _MAX_DISTORTION * min(low, zoom):
                yield one.content

    def sew(self, scope: Scope) -> Image.Image:
        """The slices as one picture."""
        zoom = self.zoom
        boxes = defaultdict(list)
        for one in self.slices:
            boxes[one.content].append(
                [round((one.box[i] - self.box[i % 2]) * zoom) for i in range(4)]
            )
        width, height = (max(1, round((self.box[i + 2] - self.box[i]) * zoom)) for i in (0, 1))
        canvas = Image.new("RGBA", (width, height))
        for content, places in boxes.items():
            scope.budget.spend()
            image = open_picture(content, scope.limits)
            layer = (image if image.has_transparency_data else flatten(image)).convert("RGBA")
            for left, top, right, bottom in places:
                canvas.paste(
                    layer.resize((max(1, right - left), max(1, bottom - top))), (left, top)
                )
        return flatten(canvas)


def patchworks(slices: Iterable[Slice]) -> list[Patchwork]:
    """The rows, columns and grids of two or more slices whose edges match."""
    pieces = [Patchwork([one], list(one.box)) for one in slices]
    for axis in (0, 1, 0, 1):
        pieces = _join(pieces, axis)
    return [piece for piece in pieces if len(piece.slices) > 1]


def _join(pieces: list[Patchwork], axis: int) -> list[Patchwork]:
    def edge(piece: Patchwork, side: int) -> tuple[int, ...]:
        return tuple(round(piece.box[i]) for i in (side, 1 - axis, 3 - axis))

    joined: list[Patchwork] = []
    open_edges: dict[tuple[int, ...], Patchwork] = {}
    for piece in sorted(pieces, key=lambda piece: piece.box[axis]):
        if (before := open_edges.pop(edge(piece, axis), None)) is None:
            joined.append(before := piece)
        else:
            before.slices += piece.slices
            before.box[axis + 2] = piece.box[axis + 2]
        open_edges[edge(before, axis + 2)] = before
    return joined


def _density(one: Slice) -> tuple[float, float]:
    left, top, right, bottom = one.box
    return one.size[0] / (right - left), one.size[1] / (bottom - top)
