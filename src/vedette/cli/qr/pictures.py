"""Pictures with their codes outlined."""

import io
import re
from dataclasses import dataclass
from math import dist
from pathlib import Path, PurePath

from PIL import Image, ImageDraw, ImageFont

from vedette.cli.qr.wording import has_secret
from vedette.core.errors import VedetteError
from vedette.qr.carriers.parts import Picture
from vedette.qr.judging.verdict import Label
from vedette.qr.reading.found import Corners, Found
from vedette.qr.results import Code, ScanReport

_MAX_SIDE = 2000
_PREVIEW_SIDE = 480
_MAX_PREVIEWS = 4
_UNREAD = "UNREAD"
_COLOURS = {Label.BLOCK: "#c62828", Label.WARNING: "#b45309", Label.SAFE: "#1b7a3d"}
_OTHER_COLOUR = "#2457b8"


@dataclass(frozen=True)
class _Kept:
    compressed: bytes
    longest: int
    """The longer side of the picture in which `found` was measured."""
    found: Found

    @property
    def only_a_code(self) -> bool:
        """Whether covering its codes would leave little to see."""
        return any(dist(*code.corners[:2]) > 0.6 * self.longest for code in self.found.codes)


class Album:
    """The pictures of one input that hold a code, kept until the verdicts are known."""

    def __init__(self) -> None:
        self._kept: dict[object, _Kept] = {}

    def add(self, picture: Picture, found: Found) -> None:
        """Keep a picture, unless it is one more frame with the same codes."""
        key = (picture.place[:-1], found)
        if key not in self._kept:
            image = picture.image.convert("RGB")
            image.thumbnail((_MAX_SIDE, _MAX_SIDE))
            self._kept[key] = _Kept(_jpeg(image, quality=95), max(picture.image.size), found)

    def save_outlined(self, report: ScanReport, folder: Path) -> None:
        """Write each picture under a name that only this input can have."""
        stem = re.sub(r"[^\w-]+", "_", PurePath(report.input).stem)[:40]
        for number, kept in enumerate(self._kept.values(), start=1):
            path = folder / f"{stem}-{(report.details.sha256 or '')[:12]}-{number}.png"
            try:
                _outlined(kept, report, _MAX_SIDE, covered=False).save(path, compress_level=1)
            except OSError as error:
                raise VedetteError(f"Cannot write {path}: {error.strerror}.") from error

    def previews(self, report: ScanReport) -> list[bytes]:
        """Small pictures with the codes covered, so that nobody scans one off the report."""
        texts = (text for code in report.details.codes for text in (code.payload, code.text))
        if any(map(has_secret, texts)):
            return []
        shown = [kept for kept in self._kept.values() if not kept.only_a_code][:_MAX_PREVIEWS]
        return [_jpeg(_outlined(k, report, _PREVIEW_SIDE, covered=True), quality=80) for k in shown]


def _jpeg(image: Image.Image, *, quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _label(payload: str, codes: tuple[Code, ...]) -> str:
    """The verdict on a symbol, which may be one part of a joined code."""
    whole = [code for code in codes if code.payload == payload]
    joined = (code for code in codes if payload.strip("\ufffd") in code.payload)
    code = whole[0] if whole else next(joined, None)
    return code.label if code else "PART"


def _outlined(kept: _Kept, report: ScanReport, max_side: int, *, covered: bool) -> Image.Image:
    source = Image.open(io.BytesIO(kept.compressed))
    zoom = min(max(max(source.size), _PREVIEW_SIDE), max_side) / max(source.size)
    size = (max(1, round(source.width * zoom)), max(1, round(source.height * zoom)))
    image = source.resize(size)
    draw, scale = ImageDraw.Draw(image), max(size) / kept.longest
    line = max(3, max(size) // 250)
    font = ImageFont.load_default(5 * line)
    marks: list[tuple[Corners, str]] = [(corners, _UNREAD) for corners in kept.found.unread]
    marks += [
        (code.corners, _label(code.payload, report.details.codes)) for code in kept.found.codes
    ]
    for corners, label in marks:
        points = [(x * scale, y * scale) for x, y in corners]
        colour = next((c for word, c in _COLOURS.items() if word == label), _OTHER_COLOUR)
        if covered:
            draw.polygon(points, fill="#e5e7eb")
        draw.line([*points, *points[:2]], fill=colour, width=line, joint="curve")
        left, top = min(points, key=lambda point: point[0] + point[1])
        at = (max(left, 0) + line, max(top - 6.5 * line, 0))
        x0, y0, x1, y1 = draw.textbbox(at, label, font=font)
        draw.rectangle((x0 - line, y0 - line, x1 + line, y1 + line), fill=colour)
        draw.text(at, label, fill="white", font=font)
    return image
