"""Put the code in its box, with a border, a sticker and things that look like a hidden code."""

from dataclasses import replace
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from vedette.training.recipes.qr.posters.drawing import paint, symbols
from vedette.training.recipes.qr.posters.drawing.ornaments import ORNAMENTS, Brush
from vedette.training.recipes.qr.posters.drawing.paint import BLACK, WHITE, Box
from vedette.training.recipes.qr.posters.drawing.stickers import SQUARE, Points, Sticker

_PLAIN_STICKER_SHARE = 0.27
_TWIN_SHARE = 0.14
_CLUTTER_SHARE = 0.4
_CLUTTER = ("barcode", "figures", "checks", "speckle")
_BORDERS = {"none": 11, "line": 3, "heavy": 2, "tab": 2, "brackets": 2}
_NOMINAL_MODULES = 33
"""Margins are measured by a code of this size, so that the payload does not move them."""


def mount(brush: Brush, box: Box, payload: str, covered: str) -> tuple[Points, float]:
    """Draw the code; return its corners and the share of the covered code that shows."""
    rng, page = brush.rng, brush.page
    # Every choice is made before the content is looked at, whether or not it gets used.
    look, sticker = symbols.Look.choose(rng), Sticker.choose(rng)
    stuck_on = rng.random() < _PLAIN_STICKER_SHARE or bool(covered)
    twinned, twin_way, twin_scale = rng.random() < _TWIN_SHARE, rng.choice((-1, 1)), rng.random()
    border = rng.choices(list(_BORDERS), list(_BORDERS.values()))[0]
    fill, quiet_modules = rng.uniform(0.64, 0.76), rng.uniform(1, 3)
    clutter = replace(brush, rng=Random(rng.random()))

    extent = np.array([box[2] - box[0], box[3] - box[1]], dtype=np.float64)
    needed = len(symbols.encode(payload, look, 0).matrix) * symbols.MIN_MODULE_PIXELS
    side = round(max(fill * extent.min(), min(needed, 0.86 * extent.min())))
    quiet = min(side / _NOMINAL_MODULES * quiet_modules, (extent.min() - side) / 2 - 6)
    centre = np.array(box[:2]) + extent / 2
    along = np.eye(2)[extent.argmax()] * twin_way
    twin_side = int(min(side * (0.7 + 0.3 * twin_scale), extent.max() - 1.5 * side - 2 * quiet))
    twinned = twinned and twin_side > 0.4 * side
    centre -= along * (twin_side / 2 + quiet) * twinned
    # The pair shares the offset, so that neither leaves the box.
    offset = np.array(sticker.offset) * side * stuck_on
    printed, visible = np.round(centre - offset / 2), centre + offset / 2

    plate = printed + SQUARE * (side + 2 * quiet)
    paper = sticker.outline(visible, sticker.scale * side)
    _draw_plate(brush, plate, border)
    _draw_clutter(clutter, box, visible, sticker.scale * side if stuck_on else side + 2 * quiet)
    beneath = printed - side // 2 + (SQUARE + 0.5) * side
    if covered or not stuck_on:
        _print_code(page, covered or payload, look, beneath[0], side, quiet)
    corners, peeking = beneath, 0.0
    if stuck_on:
        stuck = sticker.stick(page, payload, visible, side)
        corners, paper = stuck.symbol, stuck.paper
        peeking = stuck.share_showing(beneath) if covered else 0.0
    if twinned:
        reach = ((np.vstack([plate, paper]) if stuck_on else plate) - centre) @ along
        middle = centre + along * (reach.max() + quiet + twin_side / 2)
        _print_code(page, payload, look, middle - twin_side / 2, twin_side, quiet, WHITE)
    return corners, peeking


def _print_code(
    page: Image.Image,
    payload: str,
    look: symbols.Look,
    corner: Points,
    side: int,
    quiet: float,
    paper: paint.Colour | None = None,
) -> None:
    x, y = int(corner[0]), int(corner[1])
    paper = paper or _paper(page, (x, y, x + side, y + side))
    ImageDraw.Draw(page).rectangle(
        (x - quiet, y - quiet, x + side + quiet, y + side + quiet), paper
    )
    mask = symbols.ink_mask(symbols.encode(payload, look, side), look, side)
    page.paste(look.colour, (x, y), mask)


def _paper(page: Image.Image, box: Box) -> paint.Colour:
    """A code is printed straight on a light ground, and on white elsewhere."""
    ground = paint.ground_at(page, box)
    return ground if paint.lightness(ground) > 0.8 else WHITE


def _draw_plate(brush: Brush, plate: Points, border: str) -> None:
    left, top, right, bottom = box = _box(plate[0], plate[2])
    draw, paper = brush.draw, _paper(brush.page, box)
    colour = brush.rng.choice((BLACK, brush.palette.accent))
    width = {"none": 0, "line": 2, "heavy": 10}.get(border, 6)
    tab = 12 if border == "tab" else 0
    outer = (left - width, top - width, right + width, bottom + width + tab)
    if border == "brackets":
        arm = (right - left) // 5
        for x in (outer[0], outer[2] - arm):
            for y in (outer[1], outer[3] - arm):
                draw.rectangle((x, y, x + arm, y + arm), colour)
    elif width:
        draw.rounded_rectangle(outer, width, colour)
    if tab:
        arrow = ((left + right) / 2, bottom + 11, 8)
        draw.regular_polygon(arrow, 3, 0, paint.ink_on(colour))
    draw.rectangle(box, paper)


def _draw_clutter(brush: Brush, box: Box, centre: Points, side: float) -> None:
    """Busy patterns that touch the square around `centre`, on one or more sides."""
    rng = brush.rng
    if rng.random() >= _CLUTTER_SHARE:
        return
    area, ornament = brush.page.crop(box), ORNAMENTS[rng.choice(_CLUTTER)]
    for edge in rng.sample(range(4), rng.choice((1, 1, 2, 4))):
        way = np.eye(2)[edge % 2] * (1 if edge < 2 else -1)
        depth = side * rng.uniform(0.12, 0.35)
        middle = centre - box[:2] + way * (side + depth - 2) / 2
        half = np.where(way, depth, side * rng.uniform(0.7, 1.1)) / 2
        strip = _box(np.maximum(middle - half, 0), np.minimum(middle + half, area.size))
        if min(strip[2] - strip[0], strip[3] - strip[1]) > 3:
            ornament(replace(brush, page=area), strip)
    brush.page.paste(area, box[:2])


def _box(start: Points, end: Points) -> Box:
    return int(start[0]), int(start[1]), int(end[0]), int(end[1])
