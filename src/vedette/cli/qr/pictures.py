"""Pictures with their codes outlined."""

import io
import re
from math import dist
from pathlib import Path, PurePath

from PIL import Image, ImageDraw, ImageFont

from vedette.core.outputs import cannot_write
from vedette.qr import album
from vedette.qr.album import Leaf, jpeg
from vedette.qr.judging.secrets import has_secret
from vedette.qr.judging.verdict import Label
from vedette.qr.reading.found import Corners
from vedette.qr.results import ScanReport

_MAX_SIDE = 2000
_PREVIEW_SIDE = 480
_MAX_PREVIEWS = 4
_UNREAD = "UNREAD"
_COLOURS = {Label.BLOCK: "#c62828", Label.WARNING: "#b45309", Label.SAFE: "#1b7a3d"}
_OTHER_COLOUR = "#2457b8"


class Album(album.Album):
    """The pictures of one input, kept until the verdicts are known and can be drawn on them."""

    def __init__(self) -> None:
        super().__init__(max_side=_MAX_SIDE, quality=95)

    def save_outlined(self, report: ScanReport, folder: Path) -> None:
        """Write each picture under a name that only this input can have."""
        stem = re.sub(r"[^\w-]+", "_", PurePath(report.input).stem)[:40]
        for number, leaf in enumerate(self, start=1):
            path = folder / f"{stem}-{(report.details.sha256 or '')[:12]}-{number}.png"
            try:
                _outlined(leaf, report, _MAX_SIDE, covered=False).save(path, compress_level=1)
            except OSError as error:
                raise cannot_write(path, error) from error

    def previews(self, report: ScanReport) -> list[bytes]:
        """Small pictures with the codes covered, so that nobody scans one off the report."""
        texts = (text for code in report.details.codes for text in (code.payload, code.text))
        if any(map(has_secret, texts)):
            return []
        shown = [leaf for leaf in self if not _only_a_code(leaf)][:_MAX_PREVIEWS]
        return [
            jpeg(_outlined(leaf, report, _PREVIEW_SIDE, covered=True), quality=80) for leaf in shown
        ]


def _only_a_code(leaf: Leaf) -> bool:
    """Whether covering its codes would leave little to see."""
    return any(dist(*code.corners[:2]) > 0.6 * max(leaf.size) for code in leaf.found.codes)


def _outlined(leaf: Leaf, report: ScanReport, max_side: int, *, covered: bool) -> Image.Image:
    source = Image.open(io.BytesIO(leaf.jpeg))
    zoom = min(max(max(source.size), _PREVIEW_SIDE), max_side) / max(source.size)
    size = (max(1, round(source.width * zoom)), max(1, round(source.height * zoom)))
    image = source.resize(size)
    draw, scale = ImageDraw.Draw(image), max(size) / max(leaf.size)
    line = max(3, max(size) // 250)
    font = ImageFont.load_default(5 * line)
    marks: list[tuple[Corners, str]] = [(corners, _UNREAD) for corners in leaf.found.unread]
    for symbol in leaf.found.codes:
        code = leaf.code_of(symbol, report.details.codes)
        marks.append((symbol.corners, code.label if code else "PART"))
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
