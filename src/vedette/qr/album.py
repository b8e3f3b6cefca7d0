"""The pictures of one input that hold a code, kept so that a person can be shown where each is."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import dist

from PIL import Image

from vedette.qr.carriers.parts import Picture, Place
from vedette.qr.reading.found import Code as Symbol
from vedette.qr.reading.found import Corners, Found
from vedette.qr.results import Code


@dataclass(frozen=True)
class Leaf:
    """One picture, reduced. `size`, `scale` and `origin` are its own from before that."""

    jpeg: bytes
    place: Place
    size: tuple[int, int]
    scale: float
    origin: tuple[float, float]
    found: Found

    def code_of(self, symbol: Symbol, codes: Sequence[Code]) -> Code | None:
        """The judged code that a symbol of this picture is, or is one part of."""
        whole = [code for code in codes if code.payload == symbol.payload]
        joined = [code for code in codes if symbol.payload.strip("\ufffd") in code.payload]
        here = " > ".join(self.place)
        corner = [o + v * self.scale for o, v in zip(self.origin, symbol.corners[0], strict=True)]

        # The words beside them can give two copies of one code different verdicts.
        def distance(code: Code) -> tuple[bool, float]:
            gap = dist(corner, code.corners[0]) if code.corners else 0.0
            return not (code.place or "").endswith(here), gap

        return min(whole or joined, key=distance, default=None)


class Album:
    """Pass `add` to `Scanner.scan` as `on_picture`. Pictures past the first `most` are left out."""

    def __init__(self, *, max_side: int, quality: int, most: int | None = None) -> None:
        self._max_side, self._quality, self._most = max_side, quality, most
        self._leaves: dict[object, Leaf] = {}
        self.overflowed = False

    def __iter__(self) -> Iterator[Leaf]:
        return iter(self._leaves.values())

    def add(self, picture: Picture, in_picture: Found) -> None:
        """Keep a picture, unless it is one more frame with the same codes."""
        key = (picture.place[:-1], in_picture)
        if key not in self._leaves and self._has_room():
            self._leaves[key] = self._leaf(picture, in_picture)

    def add_on_page(self, picture: Picture, in_picture: Found) -> None:
        """Like `add`, but the areas of a document's page are kept as that one page."""
        key = picture.place
        if picture.whole and key not in self._leaves and self._has_room():
            self._leaves[key] = self._leaf(picture.whole(), Found((), ()))
        if (page := self._leaves.get(key)) is None:
            self.add(picture, in_picture)
            return
        codes = (replace(c, corners=_moved(c.corners, picture, page)) for c in in_picture.codes)
        unread = (_moved(corners, picture, page) for corners in in_picture.unread)
        both = Found((*page.found.codes, *codes), (*page.found.unread, *unread))
        self._leaves[key] = replace(page, found=both)

    def _has_room(self) -> bool:
        self.overflowed = len(self._leaves) == self._most
        return not self.overflowed

    def _leaf(self, picture: Picture, in_picture: Found) -> Leaf:
        image = picture.image.convert("RGB")
        image.thumbnail((self._max_side, self._max_side))
        content, size = jpeg(image, quality=self._quality), picture.image.size
        return Leaf(content, picture.place, size, picture.scale, picture.origin, in_picture)


def jpeg(image: Image.Image, *, quality: int) -> bytes:
    """A picture as a file."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _moved(corners: Corners, area: Picture, page: Leaf) -> Corners:
    (left, top), zoom = area.origin, 1 / page.scale
    a, b, c, d = (
        (round((left + x * area.scale) * zoom), round((top + y * area.scale) * zoom))
        for x, y in corners
    )
    return a, b, c, d
