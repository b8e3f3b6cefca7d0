"""Every code in one input, with its place and the words around it."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from PIL.Image import Image

from vedette.core.limits import Limits
from vedette.core.report import Reason
from vedette.qr.carriers.parts import Gap, Picture, Place, spell_out
from vedette.qr.carriers.unpack import unpack
from vedette.qr.judging.sighting import MAX_TEXT_CHARACTERS, Sighting, lying_on_another
from vedette.qr.reading import found
from vedette.qr.reading.codes import find_codes
from vedette.qr.reading.found import Corners
from vedette.qr.reading.sequence import join_parts

ReadText = Callable[[Image, Sequence[Corners]], list[str]]
OnPicture = Callable[[Picture, found.Found], None]

_LEAST_PAGE_CHARACTERS = 80
_ROOM_FOR_WORDS = 1.6
"""A picture of this many sides of its code holds more than the quiet zone."""
_FRAME = re.compile(r"frame \d+")
_UNREAD = Reason(
    "qr.code_unreadable",
    "There is a QR code here that could not be read. Take the picture again, closer.",
)


@dataclass(frozen=True)
class Placed:
    """A sighting, and where it was."""

    sighting: Sighting
    place: str
    corners: Corners


@dataclass
class _Search:
    name: str
    read_text: ReadText | None
    codes: list[found.Code] = field(default_factory=list)
    contexts: list[tuple[Place, Sighting]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    seen: dict[tuple[Place, str, found.Part | None], list[Corners]] = field(default_factory=dict)
    unread: list[tuple[Place, Corners]] = field(default_factory=list)

    def add(self, picture: Picture, in_picture: found.Found) -> None:
        """Keep the codes that no earlier frame, or rendering of the same spot, has shown."""
        place = _without_frame(picture.place)
        placed = [replace(c, corners=_in_original(picture, c.corners)) for c in in_picture.codes]
        new = [
            index
            for index, code in enumerate(placed)
            if not any(
                place != picture.place or _same_spot(code.corners, corners)
                for corners in self.seen.get((place, code.payload, code.part), ())
            )
        ]
        on_another = lying_on_another([(c.payload, c.corners) for c in placed]) if new else []
        for index, text in zip(new, self._texts(picture, [placed[i] for i in new]), strict=True):
            code, in_pixels = placed[index], in_picture.codes[index].corners
            around = _surroundings(picture.image, in_pixels) if self.read_text else b""
            sighting = Sighting(code.payload, _excerpt(text), around, on_another[index])
            self.seen.setdefault((place, code.payload, code.part), []).append(code.corners)
            self.codes.append(code)
            self.contexts.append((picture.place, sighting))
        self.unread += [(place, _in_original(picture, corners)) for corners in in_picture.unread]

    def _texts(self, picture: Picture, codes: list[found.Code]) -> list[str]:
        if not codes or self.read_text is None:
            return [""] * len(codes)
        beside = picture.text or ""
        if beside and not _may_hold_more_words(picture, codes):
            return [beside] * len(codes)
        picture = picture.whole() if picture.whole else picture
        (left, top), zoom = picture.origin, 1 / picture.scale
        outlines = [_moved(code.corners, (-left * zoom, -top * zoom), zoom) for code in codes]
        return [_both(text, beside) for text in self.read_text(picture.image, outlines)]

    def sightings(self) -> list[Placed]:
        """The codes, with structured-append sets joined."""
        sightings = []
        for joined in join_parts(self.codes):
            place, sighting = self.contexts[joined.members[0]]
            if joined.missing:
                message = f"A code is split into parts, and {joined.missing} of them did not show."
                self.gaps.append(Gap(place, Reason("qr.parts_missing", message)))
            corners = self.codes[joined.members[0]].corners
            where = " > ".join((self.name, *place))
            sightings.append(Placed(replace(sighting, payload=joined.payload), where, corners))
        return sightings

    def reasons(self) -> list[Reason]:
        """What was not examined, each with its place."""
        unread = [Gap(place, _UNREAD) for place, at in self.unread if not self._read_at(place, at)]
        gaps = [gap for gap in self.gaps + unread if not (gap.unless_code_found and self.codes)]
        return list(dict.fromkeys(map(_placed, gaps)))

    def _read_at(self, place: Place, corners: Corners) -> bool:
        """Whether another frame or rendering gave a code on the same spot."""
        return any(
            _without_frame(code_place) == place and _same_spot(code.corners, corners)
            for code, (code_place, _) in zip(self.codes, self.contexts, strict=True)
        )


def find_sightings(
    name: str,
    content: bytes,
    limits: Limits,
    passwords: Sequence[str],
    read_text: ReadText | None = None,
    on_picture: OnPicture | None = None,
) -> tuple[list[Placed], list[Reason]]:
    """The codes of an input, and why any part went unexamined. Raises `InputError` if all did.

    Without `read_text`, no words are gathered.
    """
    search = _Search(name, read_text)
    for part in unpack(content, limits, passwords):
        if isinstance(part, Gap):
            search.gaps.append(part)
            continue
        in_picture = find_codes(part.image)
        search.add(part, in_picture)
        if on_picture and (in_picture.codes or in_picture.unread):
            on_picture(part, in_picture)
    return search.sightings(), search.reasons()


def _excerpt(text: str) -> str:
    # A file without a code needs none of the patterns for words and links.
    from vedette.qr.judging.context.words import excerpt

    return excerpt(text, MAX_TEXT_CHARACTERS)


def _surroundings(image: Image, corners: Corners) -> bytes:
    # A file without a code needs no OpenCV.
    from vedette.qr.reading.surroundings import surroundings

    return surroundings(image, corners)


def _may_hold_more_words(picture: Picture, codes: list[found.Code]) -> bool:
    """Lures are often drawn into the picture, out of a mail filter's sight."""
    if picture.whole:
        return len(spell_out(picture.page_words)) < _LEAST_PAGE_CHARACTERS
    side = max(math.dist(*code.corners[:2]) for code in codes) / picture.scale
    return max(picture.image.size) > _ROOM_FOR_WORDS * side


def _both(read: str, beside: str) -> str:
    """The lines that only OCR found, then the carrier's own text."""
    known = "".join(beside.split())
    lines = [line for line in read.splitlines() if "".join(line.split()) not in known]
    return "\n".join(filter(None, (*lines, beside)))


def _without_frame(place: Place) -> Place:
    return place[:-1] if place and _FRAME.fullmatch(place[-1]) else place


def _in_original(picture: Picture, corners: Corners) -> Corners:
    return _moved(corners, picture.origin, picture.scale)


def _moved(corners: Corners, origin: tuple[float, float], scale: float) -> Corners:
    left, top = origin
    a, b, c, d = ((round(left + x * scale), round(top + y * scale)) for x, y in corners)
    return a, b, c, d


def _same_spot(first: Corners, second: Corners) -> bool:
    """Whether the boxes around two codes nearly coincide, so that neither is inside the other."""
    boxes = [
        [edge(point[axis] for point in corners) for edge in (min, max) for axis in (0, 1)]
        for corners in (first, second)
    ]
    tolerance = (boxes[0][2] - boxes[0][0]) / 4
    return all(abs(a - b) <= tolerance for a, b in zip(*boxes, strict=True))


def _placed(gap: Gap) -> Reason:
    if not gap.place:
        return gap.reason
    return Reason(gap.reason.code, f"{' > '.join(gap.place)}: {gap.reason.message}")
