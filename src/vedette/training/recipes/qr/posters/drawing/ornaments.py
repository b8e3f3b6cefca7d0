"""The wordless parts of a page. Each fills a box."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random

import cv2
from PIL import Image, ImageDraw

from vedette.training.recipes.qr.posters.drawing import paint
from vedette.training.recipes.qr.posters.drawing.fonts import Typeface
from vedette.training.recipes.qr.posters.drawing.paint import BLACK, WHITE, Box, Colour, mix
from vedette.training.recipes.qr.posters.drawing.typesetting import Pen, write


@dataclass(frozen=True)
class Brush:
    page: Image.Image
    palette: paint.Palette
    rng: Random

    @property
    def draw(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.page)

    def ink(self, box: Box, strength: float = 1.0) -> Colour:
        ground = paint.ground_at(self.page, box)
        return mix(ground, paint.ink_on(ground), strength)


def _photo(brush: Brush, box: Box) -> None:
    """A sky, a sun and hills, out of focus."""
    rng, (width, height) = brush.rng, (box[2] - box[0], box[3] - box[1])
    small = Image.fromarray(cv2.resize(paint.grain(5, 4, rng), (96, 64)))
    sky = paint.shade(rng.random(), 0.5, 1)
    small = Image.blend(small, Image.new("RGB", small.size, sky), 0.55)
    draw, land = ImageDraw.Draw(small), paint.shade(rng.random(), 0.7, 0.3)
    x, y = rng.uniform(5, 75), rng.uniform(3, 15)
    draw.ellipse((x, y, x + min(40, 24 * height / width), y + 16), mix(sky, WHITE, 0.8))
    for depth in range(1, 5):
        ridge = [(x, 16 + 9 * depth + rng.uniform(-8, 8)) for x in range(0, 97, 12)]
        draw.polygon([*ridge, (96, 64), (0, 64)], mix(sky, land, 0.2 + depth / 5))
    brush.page.paste(small.resize((width, height), Image.Resampling.BILINEAR), box[:2])


def _bubbles(brush: Brush, box: Box) -> None:
    rng, palette = brush.rng, brush.palette
    for _ in range(rng.randint(6, 16)):
        centre = (rng.uniform(box[0], box[2]), rng.uniform(box[1], box[3]), rng.uniform(15, 90))
        colour = mix(palette.ground, rng.choice((palette.accent, palette.bright)), rng.random() / 4)
        brush.draw.regular_polygon(centre, rng.choice((3, 6, 40, 40)), rng.random() * 90, colour)


def _stripes(brush: Brush, box: Box) -> None:
    strip, step = brush.page.crop(box), brush.rng.randint(14, 30)
    draw, height = ImageDraw.Draw(strip), strip.height
    for x in range(-height, strip.width + height, 2 * step):
        slant = [(x, height), (x + height, 0), (x + height + step, 0), (x + step, height)]
        draw.polygon(slant, brush.palette.accent)
    brush.page.paste(strip, box[:2])


def _wedge(brush: Brush, box: Box) -> None:
    left, top, right, bottom = box
    rise = (bottom - top) * brush.rng.uniform(0.08, 0.2)
    for colour, lift in ((brush.palette.bright, 0), (brush.palette.accent, 9)):
        edge = [(right, bottom - rise - lift), (left, bottom - lift)]
        brush.draw.polygon([(left, top), (right, top), *edge], colour)


def _barcode(brush: Brush, box: Box) -> None:
    left, top, right, bottom = box
    draw, unit, upright = brush.draw, brush.rng.randint(1, 3), right - left >= bottom - top
    draw.rectangle(box, WHITE)
    at, end = (left, right) if upright else (top, bottom)
    while (stop := at + unit * brush.rng.randint(1, 4)) < end:
        draw.rectangle((at, top, stop, bottom) if upright else (left, at, right, stop), BLACK)
        at = stop + 1 + unit * brush.rng.randint(1, 3)


def _checks(brush: Brush, box: Box) -> None:
    step, draw = brush.rng.randint(4, 14), brush.draw
    colour = brush.rng.choice((brush.ink(box), brush.palette.accent))
    for row, y in enumerate(range(box[1], box[3], step)):
        for x in range(box[0] + row % 2 * step, box[2], 2 * step):
            draw.rectangle((x, y, x + step - 1, y + step - 1), colour)


def _speckle(brush: Brush, box: Box) -> None:
    size, step = (box[2] - box[0], box[3] - box[1]), brush.rng.uniform(1.5, 5)
    noise = paint.grain(int(size[0] / step) + 1, int(size[1] / step) + 1, brush.rng)[..., 0]
    mask = Image.fromarray(cv2.inRange(cv2.resize(noise, size), (135,), (255,)))
    brush.page.paste(brush.ink(box, brush.rng.uniform(0.5, 1)), box, mask)


def _figures(brush: Brush, box: Box) -> None:
    """Dense small print, in digits so that it says nothing."""
    rng, size = brush.rng, brush.rng.randint(7, 12)
    typeface = Typeface("sans", rng.randrange(8), bold=rng.random() < 0.6)
    [(_, file)] = typeface.runs("0")
    font = typeface.font(file, size)
    row = Image.new("L", (box[2] - box[0] + 60, size + 1))
    numbers = (str(rng.randrange(10 ** rng.randint(2, 7))) for _ in range(row.width // 18))
    ImageDraw.Draw(row).text((0, size - 1), " ".join(numbers), 255, font, "ls")
    colour = brush.ink(box)
    for y in range(box[1], box[3], row.height):
        x = rng.randrange(60)
        brush.page.paste(colour, (box[0], y), row.crop((x, 0, x + row.width - 60, row.height)))


def _lines(brush: Brush, box: Box) -> None:
    """Grey bars where other text would be."""
    colour, draw = brush.ink(box, 0.2), brush.draw
    for y in range(box[1], box[3] - 5, 17):
        right = box[0] + (box[2] - box[0]) * brush.rng.uniform(0.55, 1)
        draw.rounded_rectangle((box[0], y, right, y + 5), 2, colour)


def _table(brush: Brush, box: Box) -> None:
    left, top, right, bottom = box
    brush.draw.rectangle((left, top, right, top + 16), brush.palette.accent)
    for y in range(top + 16, bottom - 22, 24):
        brush.draw.rectangle((left, y, right, y + 24), outline=brush.ink(box, 0.4))
        _lines(brush, (left + 8, y + 9, (left + right) // 2, y + 20))
        _lines(brush, (right - 60, y + 9, right - 8, y + 20))


def _icon(brush: Brush, box: Box) -> None:
    x, y, radius = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, _short_side(box) / 2
    colour = paint.ink_on(paint.ground_at(brush.page, box), brush.palette.accent)
    brush.draw.regular_polygon((x, y, radius), brush.rng.choice((4, 6, 8, 40, 40)), 0, colour)
    inner = (x, y, radius * 0.55), brush.rng.choice((3, 4, 5, 40)), brush.rng.choice((0, 45, 270))
    brush.draw.regular_polygon(*inner, fill=paint.ink_on(colour))


def _avatar(brush: Brush, box: Box) -> None:
    radius, draw = _short_side(box) / 2, brush.draw
    x, y = box[0] + radius, box[1] + radius
    draw.circle((x, y), radius, paint.shade(brush.rng.random(), 0.55, 0.75))
    draw.circle((x, y - radius / 4), radius / 3, WHITE)
    draw.ellipse((x - radius / 2, y + radius / 5, x + radius / 2, y + radius * 0.75), WHITE)


def _buttons(brush: Brush, box: Box) -> None:
    side, colour, draw = _short_side(box), brush.ink(box, 0.65), brush.draw
    count = min(brush.rng.randint(3, 6), (box[2] - box[0]) // (side + 6))
    for index in range(count):
        centre = (box[0] + (box[2] - box[0]) * (index + 0.5) / count, box[1] + side / 2, side / 2)
        draw.regular_polygon(centre, brush.rng.choice((3, 4, 6, 24)), 90, None, colour, 2)


def _status(brush: Brush, box: Box) -> None:
    """The top bar of a phone: the time, the signal and the battery."""
    right, y, colour = box[2], (box[1] + box[3]) // 2 + 5, brush.ink(box)
    _time(brush, box)
    brush.draw.rounded_rectangle((right - 24, y - 11, right, y), 3, colour)
    for bar in range(4):
        brush.draw.rectangle(
            (right - 54 + 5 * bar, y - 3 * bar - 2, right - 52 + 5 * bar, y), colour
        )


def _time(brush: Brush, box: Box) -> None:
    _stamp(brush, box, f"{brush.rng.randrange(24):02}:{brush.rng.randrange(60):02}")


def _date(brush: Brush, box: Box) -> None:
    form, pick = brush.rng.choice(("{2}-{1:02}-{0:02}", "{:02}/{:02}/{}")), brush.rng.randint
    _stamp(brush, box, form.format(pick(1, 28), pick(1, 12), pick(2021, 2027)))


def _stamp(brush: Brush, box: Box, text: str) -> None:
    pen = Pen(Typeface("sans", brush.rng.randrange(8)), 14, brush.ink(box, 0.75))
    write(brush.page, text, box, pen, wrap=False)


def _signature(brush: Brush, box: Box) -> None:
    xs = range(box[0], box[2], 5)
    path = [(x + brush.rng.uniform(-9, 9), brush.rng.triangular(box[1], box[3])) for x in xs]
    brush.draw.line(path, (30, 45, 120), 2, "curve")


def _frame(brush: Brush, box: Box) -> None:
    radius, width = brush.rng.choice((0, 12, 28)), brush.rng.randint(3, 8)
    brush.draw.rounded_rectangle(box, radius, None, brush.palette.accent, width)


def _screws(brush: Brush, box: Box) -> None:
    for x in box[::2]:
        for y in box[1::2]:
            brush.draw.circle((x, y), 6, (170, 170, 175), (70, 70, 70))
            brush.draw.line((x - 4, y - 2, x + 4, y + 2), (70, 70, 70), 2)


def _short_side(box: Box) -> int:
    return min(box[2] - box[0], box[3] - box[1])


ORNAMENTS: Mapping[str, Callable[[Brush, Box], None]] = {
    "avatar": _avatar,
    "band": lambda brush, box: brush.draw.rectangle(box, brush.palette.accent),
    "barcode": _barcode,
    "bubbles": _bubbles,
    "buttons": _buttons,
    "card": lambda brush, box: brush.draw.rounded_rectangle(box, 18, WHITE),
    "checks": _checks,
    "date": _date,
    "figures": _figures,
    "frame": _frame,
    "icon": _icon,
    "lines": _lines,
    "panel": lambda brush, box: brush.draw.rectangle(box, brush.palette.tint),
    "photo": _photo,
    "rule": lambda brush, box: brush.draw.line(box, brush.ink(box, 0.3)),
    "screws": _screws,
    "signature": _signature,
    "speckle": _speckle,
    "status": _status,
    "stripes": _stripes,
    "table": _table,
    "time": _time,
    "wedge": _wedge,
}
