"""Builds synthetic carriers around a code, and reads them back."""

import base64
import io
import itertools
import struct
import zipfile
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import segno
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from vedette.core.limits import Limits
from vedette.qr.carriers.parts import Gap, Picture
from vedette.qr.carriers.unpack import unpack
from vedette.qr.reading.codes import find_codes

CASES = Path(__file__).parent / "cases"
LINK = "https://account-check.example/login"
MODULES = np.array(list(segno.make(LINK, micro=False).matrix_iter(border=4)), bool)
SIDE = len(MODULES)
DARK = [(int(x), int(y)) for y, x in np.argwhere(MODULES)]


def found(content, passwords=(), **limits):
    """(place, payload) of every code."""
    return [
        (part.place, code.payload)
        for part in unpack(content, Limits(**limits), passwords)
        if isinstance(part, Picture)
        for code in find_codes(part.image).codes
    ]


def payloads(content, passwords=(), **limits):
    return [payload for _, payload in found(content, passwords, **limits)]


def gaps(content, passwords=(), **limits):
    """(place, reason code) of every gap."""
    parts = unpack(content, Limits(**limits), passwords)
    return [(part.place, part.reason.code) for part in parts if isinstance(part, Gap)]


def texts(content):
    return [part.text for part in unpack(content) if isinstance(part, Picture)]


def code_image(zoom=4):
    return Image.fromarray(np.kron(~MODULES, np.full((zoom, zoom), 255, np.uint8)))


def encode(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


PNG = encode(code_image())


def data_uri(content=PNG, kind="image/png"):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def cut(columns, rows):
    """The code in slices: a list of rows of pictures."""
    image = code_image()
    xs, ys = (np.linspace(0, image.width, n + 1).astype(int).tolist() for n in (columns, rows))
    return [
        [image.crop((left, top, right, bottom)) for left, right in itertools.pairwise(xs)]
        for top, bottom in itertools.pairwise(ys)
    ]


def lines(dark, light):
    return ["".join(dark if module else light for module in row) for row in MODULES]


def half_blocks(glyphs=" ▀▄█"):
    padded = np.pad(MODULES, ((0, 1), (0, 0))).astype(int)
    return ["".join(glyphs[n] for n in row) for row in padded[::2] + 2 * padded[1::2]]


def mail(text="See attached.", html=None, inline=(), attached=(), subject="Notice"):
    """`inline` and `attached` are pairs of a name and bytes."""
    message = EmailMessage()
    message["From"], message["To"] = "notices@sender.example", "alex@company.example"
    message["Subject"] = subject
    message.set_content(html or text, subtype="html" if html else "plain")
    for name, content in inline:
        message.add_related(content, "image", "png", cid=f"<{name}>", filename=name)
    for name, content in attached:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    for number, part in enumerate(part for part in message.walk() if part.is_multipart()):
        part.set_boundary(f"=_part_{number}_")
    return message.as_bytes()


def archive(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as writer:
        for name, content in files.items():
            writer.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


def pdf(*pages, **options):
    """Each page is a function that draws on a reportlab canvas."""
    stream = io.BytesIO()
    canvas = Canvas(stream, invariant=True, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def raw_pdf(page="", catalog="", *objects):
    """A one-page PDF with these extra entries; `objects` are numbered from 4."""
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{page}>>".encode(),
        *objects,
    ]
    numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(bodies, start=1))
    return b"%PDF-1.7\n" + numbered + b"trailer<</Root 1 0 R>>\n%%EOF\n"


def pdf_stream(content, entries=""):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries.encode(), len(content), content)


def compound_file(tree):
    """An OLE file of nested dictionaries, whose streams are each under 4,096 bytes."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, mini, mini_table = [], bytearray(), []

    def chain(table, n_units):
        start = len(table)
        table += [*range(start + 1, start + n_units), end]
        return start

    def add(name, value):
        entries.append(
            entry := {"name": name, "next": free, "child": free, "start": end, "size": 0}
        )
        index, entry["kind"] = len(entries) - 1, 1 if isinstance(value, dict) else 2
        if isinstance(value, dict):
            for child in [add(*item) for item in value.items()]:
                entries[child]["next"], entry["child"] = entry["child"], child
        else:
            entry.update(start=chain(mini_table, -(-len(value) // 64)), size=len(value))
            mini.extend(value + bytes(-len(value) % 64))
        return index

    add("Root Entry", tree)
    entries[0].update(kind=5, start=1, size=len(mini))
    directory = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ",
            *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1),
            *(free, e["next"], e["child"], e["start"], e["size"]),
        )
        for e in entries
    )
    streams = [bytes(mini), struct.pack(f"<{len(mini_table)}I", *mini_table), directory]
    streams = [stream + bytes(-len(stream) % 512) for stream in streams]
    table = [0xFFFFFFFD]
    _, table_start, directory_start = (chain(table, len(stream) // 512) for stream in streams)
    header = struct.pack(
        "<8s16x5H6x10I",
        *(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 3, 0xFFFE, 9, 6),
        *(0, 1, directory_start, 0, 4096, table_start, len(streams[1]) // 512, end, 0, 0),
    )
    sectors = (header, struct.pack(f"<{len(table)}I", *table))
    return b"".join([*(sector.ljust(512, b"\xff") for sector in sectors), *streams])
