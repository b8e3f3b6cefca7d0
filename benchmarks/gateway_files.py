"""Seeded synthetic mail and PDFs, as a gateway sees them, and PDFs that hold a code."""

import io
import random
from collections.abc import Callable
from email.message import EmailMessage

import numpy as np
import segno
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab import platypus
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

SENTENCES = """Please find the invoice for last month attached, payable within thirty days.
The quarterly figures were discussed at Tuesday's meeting and approved without changes.
We have moved your delivery to Friday morning because the warehouse is closed for stocktaking.
Let me know whether the draft agreement reflects what we settled on the phone.
Our support team is available from nine to five, except on public holidays.
Revenue grew by 4.2% while operating costs stayed close to the budget of 118,500."""
WORDS = SENTENCES.split()

pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))


def prose(rng: random.Random, n_words: int) -> str:
    return " ".join(rng.choices(WORDS, k=n_words))


def encode(image: Image.Image, kind: str) -> bytes:
    stream = io.BytesIO()
    image.save(stream, kind)
    return stream.getvalue()


def logo(rng: random.Random) -> bytes:
    image = Image.new("RGBA", (rng.randint(200, 400), 80))
    draw, colour = ImageDraw.Draw(image), tuple(rng.randrange(180) for _ in range(3))
    draw.ellipse((5, 5, 75, 75), colour)
    draw.text((85, 20), rng.choice(WORDS).title(), colour, ImageFont.load_default(36))
    return encode(image, "PNG")


def photo(rng: random.Random, width: int) -> bytes:
    """Shapes with sharp edges under noise at several scales."""
    size, noise = (width, width * 3 // 4), np.random.default_rng(rng.getrandbits(32))
    image = Image.fromarray(noise.integers(0, 256, (4, 5, 3), np.uint8)).resize(size)
    draw = ImageDraw.Draw(image)
    for _ in range(40):
        x, y, side = rng.randrange(width), rng.randrange(size[1]), rng.randint(10, width // 5)
        shape = rng.choice((draw.ellipse, draw.rectangle))
        shape((x, y, x + side, y + side // 2), tuple(rng.randrange(256) for _ in range(3)))
    for coarseness in (24, 6, 2):
        grain = noise.integers(0, 256, (size[1] // coarseness, width // coarseness), np.uint8)
        image = Image.blend(image, Image.fromarray(grain).resize(size).convert("RGB"), 0.12)
    return encode(image, "JPEG")


def typed_page(rng: random.Random, size: tuple[int, int], type_pixels: int) -> Image.Image:
    image = Image.new("L", size, 245)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(type_pixels)
    for top in range(size[1] // 10, size[1] * 8 // 10, type_pixels * 3 // 2):
        draw.text((size[0] // 10, top), prose(rng, rng.randint(4, 12)), 30, font)
    return image


def scan(rng: random.Random) -> bytes:
    """One or two pages from an office scanner, at 200 dpi."""
    stream = io.BytesIO()
    canvas = Canvas(stream, invariant=True)
    for _ in range(rng.randint(1, 2)):
        page = typed_page(rng, (1654, 2339), 28).rotate(rng.uniform(-1, 1), fillcolor=245)
        jpeg = io.BytesIO(encode(page.filter(ImageFilter.GaussianBlur(0.8)), "JPEG"))
        platypus.Image(jpeg, 595, 842).drawOn(canvas, 0, 0)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def document(rng: random.Random, n_sections: int, extras: str) -> bytes:
    """A letterhead, then sections of text with a table (t), chart (c) or photo (p) in each."""
    font, size = rng.choice(("Helvetica", "Times-Roman", "Vera")), rng.choice((9, 10, 11, 12))
    body = ParagraphStyle("body", fontName=font, fontSize=size, leading=1.25 * size, spaceAfter=8)
    heading = ParagraphStyle("heading", body, fontName="Helvetica-Bold", fontSize=15, leading=22)
    story = [platypus.Image(io.BytesIO(logo(rng)), 130, 36, hAlign="RIGHT")]
    for _ in range(n_sections):
        story.append(platypus.Paragraph(prose(rng, 4).title(), heading))
        story += [platypus.Paragraph(prose(rng, rng.randint(30, 110)), body) for _ in range(3)]
        story += [_EXTRAS[extra](rng) for extra in rng.choice(extras).strip()]
    stream = io.BytesIO()
    platypus.SimpleDocTemplate(stream, invariant=True).build(story)
    return stream.getvalue()


def _table(rng: random.Random) -> platypus.Flowable:
    rows = [[prose(rng, 4), n, f"{rng.uniform(1, 999):.2f}"] for n in range(rng.randint(4, 14))]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "grey"), ("BACKGROUND", (0, 0), (-1, 0), "navy")]
    style += [("TEXTCOLOR", (0, 0), (-1, 0), "white")]
    style += [("ROWBACKGROUNDS", (0, 1), (-1, -1), ["white", "whitesmoke"])]
    return platypus.Table(rows, (280, 60, 90), style=style)


def _chart(rng: random.Random) -> platypus.Flowable:
    chart = VerticalBarChart()
    chart.data, chart.width = [[rng.randint(1, 50) for _ in range(6)] for _ in range(2)], 350
    return Drawing(400, 120, chart)


def _illustration(rng: random.Random) -> platypus.Flowable:
    return platypus.Image(io.BytesIO(photo(rng, 800)), 280, 210)


_EXTRAS = {"t": _table, "c": _chart, "p": _illustration}


def message(
    rng: random.Random, markup: str = "", attached: tuple[bytes, str] | None = None
) -> bytes:
    mail = EmailMessage()
    for hop in range(rng.randint(2, 6)):
        mail["Received"] = f"from mx{hop}.sender.example by mx.company.example with ESMTPS"
    mail["From"], mail["To"], mail["Subject"] = (
        "a@sender.example",
        "b@company.example",
        prose(rng, 6),
    )
    mail.set_content("\n\n".join(prose(rng, rng.randint(20, 90)) for _ in range(rng.randint(1, 5))))
    if markup:
        mail.add_alternative(f"<html><body>{markup}</body></html>", subtype="html")
    if "cid:logo" in markup:
        mail.get_payload()[1].add_related(logo(rng), "image", "png", cid="<logo>")
    if attached:
        mail.add_attachment(attached[0], *attached[1].split("/"), filename="attachment")
    return mail.as_bytes()


def signed(rng: random.Random) -> str:
    paragraphs = "".join(f"<p style='margin:0'>{prose(rng, 50)}</p>" for _ in range(4))
    return f'{paragraphs}<img src="cid:logo" width="160">'


def newsletter(rng: random.Random) -> str:
    rows = "".join(
        f'<tr><td style="padding:12px;background:#fafafa"><table width="600"><tr><td><img '
        f'src="https://cdn.sender.example/{n}.jpg" width="200"></td><td style="font:14px Arial">'
        f'<h2>{prose(rng, 5)}</h2>{prose(rng, 60)} <a href="https://sender.example/{n}">More</a>'
        '</td></tr></table></td></tr><tr><td height="16">&nbsp;</td></tr>'
        for n in range(rng.randint(4, 20))
    )
    return f"<style>h2{{color:#234}} a{{color:#06c}}</style><table>{rows}</table>"


# Each kind's share of the files, and how one is made.
KINDS: dict[str, tuple[int, Callable[[random.Random], bytes]]] = {
    "mail, plain": (20, message),
    "mail, HTML with a logo": (20, lambda r: message(r, signed(r))),
    "mail, newsletter": (20, lambda r: message(r, newsletter(r))),
    "mail, invoice attached": (
        12,
        lambda r: message(r, signed(r), (document(r, 1, "t"), "application/pdf")),
    ),
    "mail, photo attached": (
        4,
        lambda r: message(r, "", (photo(r, r.choice((1024, 2048))), "image/jpeg")),
    ),
    "mail, screenshot attached": (
        4,
        lambda r: message(
            r, "", (encode(typed_page(r, (1440, 900), 15).convert("RGB"), "PNG"), "image/png")
        ),
    ),
    "PDF, letter or invoice": (10, lambda r: document(r, r.randint(1, 2), "t ")),
    "PDF, illustrated report": (6, lambda r: document(r, r.randint(4, 16), "tcp  ")),
    "PDF, scanned": (4, scan),
}


STYLES = ("squares", "dots", "font", "inverted", "image", "tiles")


def page_with_code(rng: random.Random, style: str) -> bytes:
    """A code of 5 to 160 mm on a page of text; some are dense, turned or faint."""
    link = "https://a.example/" + "x" * rng.choice((1, 20, 60, 200))
    modules = np.array(segno.make(link, micro=False, error=rng.choice("LMH")).matrix, bool)
    n, points = len(modules), rng.choice((14, 20, 28, 40, 60, 90, 140, 250, 450))
    ink, paper = rng.choice((0, 0, 0, 0.4, 0.65, 0.8)), 1
    if style == "inverted":
        ink, paper = paper, ink
    canvas = Canvas(stream := io.BytesIO(), invariant=True)
    canvas.setFont("Helvetica", 10)
    for y in range(40, 800, 13):
        canvas.drawString(40, y, prose(rng, 16))
    canvas.translate(rng.uniform(280, 320), rng.uniform(330, 500))
    canvas.rotate(rng.choice((0, 0, 0, 20, 45)) if points < 400 else 0)
    canvas.scale(points / n, points / n)
    canvas.translate(-n / 2, -n / 2)
    canvas.setFillGray(paper)
    canvas.rect(-4, -4, n + 8, n + 8, stroke=0, fill=1)
    canvas.setFillGray(ink)
    _draw_modules(canvas, modules, style, ink)
    canvas.save()
    return stream.getvalue()


def _draw_modules(canvas: Canvas, modules: np.ndarray, style: str, ink: float) -> None:
    n = len(modules)
    if style in ("image", "tiles"):
        pixels = np.where(modules, int(255 * ink), 255).astype(np.uint8).repeat(6, 0).repeat(6, 1)
        count = 3 if style == "tiles" else 1
        for y, band in enumerate(reversed(np.vsplit(pixels, count))):
            for x, tile in enumerate(np.hsplit(band, count)):
                side = n / count
                canvas.drawImage(ImageReader(Image.fromarray(tile)), x * side, y * side, side, side)
        return
    canvas.setFont("ZapfDingbats", 1.45)
    for y, x in np.argwhere(modules).tolist():
        in_finder = min(x, y) < 7 and not 7 <= max(x, y) < n - 7
        if style == "font":
            canvas.drawString(x, n - 1 - y, "■")
        elif style == "dots" and not in_finder:
            canvas.circle(x + 0.5, n - y - 0.5, 0.42, stroke=0, fill=1)
        else:
            canvas.rect(x, n - 1 - y, 1, 1, stroke=0, fill=1)
