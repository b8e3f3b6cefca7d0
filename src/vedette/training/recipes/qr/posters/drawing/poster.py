"""Draw a poster, sign, letter or mail screenshot.

The template and the seed alone decide how it looks, so the style cannot give a label away.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from PIL import Image

from vedette.training.recipes.qr.posters.drawing import camera, paint
from vedette.training.recipes.qr.posters.drawing.fonts import Typeface, can_draw
from vedette.training.recipes.qr.posters.drawing.mounting import mount
from vedette.training.recipes.qr.posters.drawing.ornaments import ORNAMENTS, Brush
from vedette.training.recipes.qr.posters.drawing.templates import SPLITS, Layout
from vedette.training.recipes.qr.posters.drawing.typesetting import Pen, write

__all__ = ["TEMPLATES", "Content", "Drawn", "can_draw", "draw"]

TEMPLATES: Mapping[str, tuple[str, ...]] = {name: tuple(split) for name, split in SPLITS.items()}
_LAYOUTS = {name: layout for split in SPLITS.values() for name, layout in split.items()}
_TEXT_SIZES = {
    "poster": {"brand": 30, "heading": 50, "body": 26, "address": 24},
    "sign": {"brand": 30, "heading": 46, "body": 26, "address": 24},
    "letter": {"brand": 30, "heading": 26, "body": 21, "address": 19},
    "mail": {"brand": 19, "heading": 24, "body": 20, "address": 17},
}
_HEADING_SHARE = 0.36
"""The most that a heading takes of a box that it shares with the body."""


@dataclass(frozen=True)
class Content:
    payload: str
    """What the visible code holds."""
    heading: str
    body: str
    brand: str = ""
    printed_address: str = ""
    """Printed near the code, on one line."""
    covered_payload: str = ""
    """If set, the page was printed with this code, and `payload` is a sticker on top of it."""
    language: str = "en"


@dataclass(frozen=True)
class Drawn:
    image: Image.Image
    corners: tuple[tuple[float, float], ...]
    """Of the visible code without its quiet zone, clockwise from its own top left."""
    kind: str
    peeking: float
    """The share of the covered code's area that still shows; 0 without one."""


def draw(content: Content, template: str, seed: int) -> Drawn:
    """The same arguments and installed fonts always give the same picture."""
    layout, rng = _LAYOUTS[template], Random(f"{template} {seed}")
    palette = paint.choose_palette(rng.choice(layout.moods.split()), rng)
    brush = Brush(Image.new("RGB", layout.size, palette.ground), palette, rng)
    parts = {name: (box, align) for name, box, align in layout.parts()}
    for name, box, _ in layout.parts():
        if name in ORNAMENTS:
            ORNAMENTS[name](brush, box)
    _write_words(brush, layout, content)
    corners, peeking = mount(brush, parts["code"][0], content.payload, content.covered_payload)
    capture = camera.screenshot if layout.kind == "mail" else camera.photograph
    image, corners = capture(brush.page, corners, rng)
    return Drawn(image, tuple((float(x), float(y)) for x, y in corners), layout.kind, peeking)


def _write_words(brush: Brush, layout: Layout, content: Content) -> None:
    rng, page = brush.rng, brush.page
    plain = Typeface(rng.choice(layout.families.split()), rng.randrange(8), False, content.language)
    bold = replace(plain, bold=True)
    mark = bold if layout.kind == "mail" else replace(bold, choice=rng.randrange(8))
    faces = {"brand": mark, "heading": bold, "body": plain, "address": rng.choice((plain, bold))}
    sizes = {k: round(v * rng.uniform(0.85, 1.15)) for k, v in _TEXT_SIZES[layout.kind].items()}
    accented = {role for role in ("brand", "heading", "address") if rng.random() < 0.5}
    lines = {"brand": content.brand, "address": content.printed_address}
    blocks = {"heading": content.heading, "body": content.body}

    def pen(role: str, ground: paint.Colour, align: float) -> Pen:
        colour = paint.ink_on(ground, brush.palette.accent if role in accented else None)
        return Pen(faces[role], sizes[role], colour, align)

    for name, box, align in layout.parts():
        if name in ORNAMENTS:
            continue
        ground = paint.ground_at(page, box)
        if name in lines:
            write(page, lines[name], box, pen(name, ground, align), wrap=False)
        elif name in blocks:
            write(page, blocks[name], box, pen(name, ground, align))
        elif name == "prose":
            left, top, right, bottom = box
            upper = (left, top, right, top + round(_HEADING_SHARE * (bottom - top)))
            end = write(page, content.heading, upper, pen("heading", ground, align))
            write(page, content.body, (left, end + 8, right, bottom), pen("body", ground, align))
