"""Seeded synthetic posters, each with one code and known words."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
import segno
from PIL import Image, ImageDraw, ImageFont

KINDS = {
    "label": (640, 480),
    "flyer": (800, 1130),
    "screenshot": (1080, 1920),
    "a4": (1240, 1754),
    "photo": (3000, 4000),
}
"""Width and height in pixels. Only a photo is tilted, blurred and set on a wall."""

_FONTS = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSerif.ttf", "DejaVuSansCondensed.ttf"]
_HEADLINES = [
    "Pay for parking here",
    "Verify your account",
    "Today's lunch menu",
    "Free guest Wi-Fi",
    "Parcel held at depot",
    "Summer concert tickets",
    "Jetzt online bezahlen",
    "ACTION REQUIRED",
]
_SENTENCES = [
    "Scan the code with your phone camera",
    "Your password expires within 24 hours",
    "No app or registration is needed",
    "Open Monday to Saturday from 9 until 18",
    "Failure to pay may result in a penalty",
    "Order at the table and skip the queue",
    "Confirm your delivery address to continue",
    "Questions? Call our help desk on 555 0142",
    "Children under twelve enter free of charge",
    "Bitte scannen Sie den Code für weitere Hinweise",
    "Escanee el código para ver la carta",
    "All major cards are accepted",
    "Offer valid while stocks last, terms apply",
    "Keep this notice for your records",
]
_NAMES = ["city-parking", "northbank", "cafe-milano", "quickparcel", "ticketline", "mail-portal"]


@dataclass(frozen=True)
class Poster:
    """An encoded picture and what is printed on it."""

    file: bytes
    payload: str
    text: str


def make_poster(kind: str, rng: np.random.Generator, *, dense: bool = False) -> Poster:
    """A headline, a few sentences, a code, an address and small print; `dense` fills the page."""
    width, height = KINDS[kind]
    unit = min(width, height * 0.8) / 100
    paper, ink = tuple(rng.integers(205, 256, 3).tolist()), tuple(rng.integers(0, 90, 3).tolist())
    if rng.random() < 0.25:
        paper, ink = ink, paper
    image = Image.new("RGB", (width, height), paper)
    draw = ImageDraw.Draw(image)
    face, host = str(rng.choice(_FONTS)), f"{rng.choice(_NAMES)}.example"
    payload = f"https://{host}/{rng.integers(10**6)}"

    def sentences(count: int) -> list[str]:
        return rng.choice(_SENTENCES, count, replace=False).tolist()

    above = [(str(rng.choice(_HEADLINES)), rng.uniform(5.5, 7))]
    body = rng.uniform(2.8, 3.6)
    above += [(sentence, body) for sentence in sentences(rng.integers(1, 5))]
    below = [(f"www.{host}", rng.uniform(3, 4.5))]
    below += [(sentence, max(1.8, 11 / unit)) for sentence in sentences(rng.integers(0, 3))]
    if dense:
        below += [(". ".join(sentences(4)), 1.0) for _ in range(36)]

    def write(lines: list[tuple[str, float]], top: float) -> float:
        for line, size in lines:
            font = ImageFont.truetype(face, round(size * unit))
            draw.text((width / 2, top), line, fill=ink, font=font, anchor="ma")
            top += 1.55 * size * unit
        return top

    top = write(above, rng.uniform(3, 10) * unit) + 2 * unit
    code = segno.make(payload, micro=False)
    scale = round(rng.uniform(24, 28 if dense else 48) * unit / code.symbol_size()[0])
    light = 1 - np.array(list(code.matrix_iter(scale=scale)), dtype=np.uint8)
    image.paste(Image.fromarray(255 * light), ((width - len(light)) // 2, round(top)))
    write(below, top + len(light) + 3 * unit)

    file = io.BytesIO()
    if kind == "photo":
        _photograph(image, rng).save(file, "JPEG", quality=88)
    else:
        image.save(file, "PNG")
    return Poster(file.getvalue(), payload, "\n".join(line for line, _ in above + below))


def _photograph(poster: Image.Image, rng: np.random.Generator) -> Image.Image:
    size = np.array(poster.size)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    seen = 0.5 + (square - 0.5) * rng.uniform(0.65, 0.9) + rng.uniform(-0.045, 0.045, (4, 2))
    matrix = cv2.getPerspectiveTransform(np.float32(square * size), np.float32(seen * size))
    wall = cv2.resize(rng.integers(70, 170, (60, 45, 3), dtype=np.uint8), poster.size)
    pixels = cv2.warpPerspective(
        np.asarray(poster), matrix, poster.size, dst=wall, borderMode=cv2.BORDER_TRANSPARENT
    )
    light = cv2.resize(rng.uniform(0.7, 1, (3, 3)).astype(np.float32), poster.size)[..., None]
    noise = 4 * rng.standard_normal(pixels.shape, dtype=np.float32)
    pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(1, 2.5)) * light + noise
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
