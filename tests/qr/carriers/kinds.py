"""One synthetic file for each way of carrying `LINK`. The fuzzer starts from these too."""

import base64
import gzip
import io
import itertools
import struct
import tarfile
import textwrap
import zlib

import compressed_rtf
import numpy as np
from PIL import Image, ImageOps

from tests.qr.carriers.synthetic import (
    DARK,
    MODULES,
    PNG,
    SIDE,
    archive,
    code_image,
    compound_file,
    cut,
    data_uri,
    encode,
    half_blocks,
    lines,
    mail,
    pdf_stream,
    raw_pdf,
)

CODE = code_image()
BLANK = Image.new("L", CODE.size, 255)
BASE64 = base64.b64encode(PNG).decode()
RUNS = [[(dark, len(list(run))) for dark, run in itertools.groupby(row)] for row in MODULES]


def tone(dark):
    return "000000" if dark else "ffffff"


def grid(row, cell):
    """Markup with one `cell(dark)` for each module, and each row put into the template `row`."""
    return "".join(row.format("".join(map(cell, modules))) for modules in MODULES)


def stencil(colour):
    image = Image.new("RGBA", CODE.size, colour)
    image.putalpha(ImageOps.invert(CODE))
    return image


def animation(kind):
    return encode(BLANK, kind, save_all=True, append_images=[CODE, BLANK], lossless=True)


def braille():
    padded = np.pad(MODULES, ((0, -SIDE % 4), (0, SIDE % 2)))
    cells = padded.reshape(len(padded) // 4, 4, -1, 2).swapaxes(1, 2)
    dots = (cells * np.array([[1, 8], [2, 16], [4, 32], [64, 128]])).sum(axis=(2, 3))
    return ["".join(chr(0x2800 + bits) for bits in row) for row in dots]


PICTURES = {
    **{kind: encode(CODE, kind) for kind in ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")},
    **{f"animated-{kind}": animation(kind) for kind in ("GIF", "PNG", "WEBP", "TIFF", "AVIF")},
    "netpbm": encode(CODE, "PPM"),
    "jpeg-2000": encode(CODE, "JPEG2000"),
    "icon": encode(code_image().resize((256, 256)), "ICO"),
    "cmyk": encode(CODE.convert("CMYK"), "JPEG"),
    "one-bit": encode(CODE.convert("1"), "TIFF", compression="group4"),
    "palette": encode(CODE.convert("P")),
    "16-bit": encode(Image.fromarray(np.asarray(CODE, np.uint16) * 200 + 9000), "TIFF"),
    "12-bit-in-16": encode(Image.fromarray(np.asarray(CODE, np.uint16) * 12 + 300)),
    "floating": encode(Image.fromarray(np.asarray(CODE, np.float32) / 255), "TIFF"),
    **{f"{c}-on-transparent": encode(stencil(c)) for c in ("black", "white", "gray", "yellow")},
    "transparent-palette": encode(ImageOps.invert(CODE).convert("P"), "GIF", transparency=0),
}

TEXTS = {
    name: "\n".join(["Scan this:", "", *rows, "Thanks"]).encode()
    for name, rows in {
        "full-blocks": lines("██", "  "),
        "narrow-blocks": lines("█", " "),
        "shaded-blocks": lines("▓▓", "░░"),
        "half-blocks": half_blocks(),
        "half-blocks-inverted": half_blocks("█▄▀ "),
        "half-blocks-trimmed": [row.rstrip() for row in half_blocks()],
        "half-blocks-quoted": [f"> {row}" for row in half_blocks()],
        "half-blocks-double-spaced": [f"{row}\n" for row in half_blocks()],
        "hashes": lines("##", "  "),
        "emoji": lines("⬛\ufe0f", "⬜"),
        "braille": braille(),
        "vcard-photo": ["PHOTO;ENCODING=b;TYPE=PNG:" + "\n ".join(textwrap.wrap(BASE64))],
    }.items()
}
TEXTS["utf-16"] = TEXTS["half-blocks"].decode().encode("utf-16")


def slices(columns, rows, row="{}<br>", cell="{}"):
    return "".join(
        row.format("".join(cell.format(f'<img src="{data_uri(encode(one))}">') for one in images))
        for images in cut(columns, rows)
    )


def tall_cells():
    """Each column's runs as cells that span rows."""
    rows = [""] * SIDE
    for column in MODULES.T:
        y = 0
        for dark, run in itertools.groupby(column):
            n = len(list(run))
            rows[y] += f'<td rowspan="{n}" width="3" height="{3 * n}" bgcolor="{tone(dark)}"></td>'
            y += n
    return "".join(f"<tr>{row}</tr>" for row in rows)


RECTANGLES = "".join(f'<rect x="{x}" y="{y}" width="1" height="1"/>' for x, y in DARK)
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}">{RECTANGLES}</svg>'
TABLE = "<table>" + grid("<tr>{}</tr>", lambda d: f'<td bgcolor="#{tone(d)}"></td>') + "</table>"
CELLS = grid("{}", lambda dark: f'<i class="{"d" * int(dark)}"></i>')
SHEET = "<style>i{{width:5px;height:5px;{}}} .d{{background:rgb(0 0 0 / 90%)}}</style>"
SPACERS = {dark: data_uri(encode(Image.new("L", (1, 1), 0 if dark else 255))) for dark in (0, 1)}

MARKUP = {
    "data-uri": f'<img src="{data_uri()}">',
    "data-uri-wrapped": '<img src="{}">'.format("\n".join(textwrap.wrap(data_uri()))),
    "data-uri-escaped": '<img src="{}">'.format(
        data_uri().replace("+", "%2B").replace("A", "&#65;")
    ),
    "data-uri-svg": "<img src='data:image/svg+xml,{}'>".format(SVG.replace("<", "%3C")),
    "data-uri-in-script": f'<script>image.src = "{data_uri()}"</script>',
    "background": f"<div style=\"background:url('{data_uri()}') no-repeat\"></div>",
    "background-in-sheet": f"<style>.a{{background-image:url({data_uri()})}}</style><p class=a>",
    "inline-svg": f'<svg viewbox="0 0 {SIDE} {SIDE}" width="100%">{RECTANGLES}</svg>',
    "slices-row": slices(3, 1),
    "slices-column": slices(1, 4),
    "slices-grid": slices(3, 3),
    "slices-table": f"<table>{slices(2, 2, '<tr>{}</tr>', '<td><a href=#>{}</a></td>')}</table>",
    "slices-flex": slices(2, 2, '<div style="display:flex">{}</div>', "<div>{}</div>\n"),
    "slices-wrapping": f'<div style="width:{CODE.width}px">{slices(2, 2, "{}")}</div>',
    "picture-per-module": grid("{}<br>", lambda d: f'<img src="{SPACERS[d]}" width=3 height=3>'),
    "table": TABLE,
    "table-in-layout": f"<table bgcolor=navy><tr><td>Dear user</td><td>{TABLE}</td></tr></table>",
    "table-classes": "<style>td{width:1px;height:1px} #q .b{background:#111} .b{background:#fff}"
    "</style><table id=q>"
    + grid("<tr>{}", lambda dark: "<td class=b>&nbsp;" if dark else "<td>&nbsp;")
    + "</table>",
    "table-light-on-dark": "<table bgcolor=black>"
    + grid("<tr>{}", lambda dark: "<td>" if dark else "<td style='background-color:white'>")
    + "</table>",
    "table-colspan": "<table>{}</table>".format(
        "".join(
            "<tr height=6>" + "".join(f"<td colspan={n} bgcolor={tone(d)}>" for d, n in row)
            for row in RUNS
        )
    ),
    "table-rowspan": f"<table>{tall_cells()}</table>",
    "div-rows": SHEET.format("display:inline-block")
    + grid("<div>{}</div>", lambda dark: f'<i class="{"d" * int(dark)}"></i>\n'),
    "div-floats": SHEET.format("float:left") + f'<div style="width:{5 * SIDE}px">{CELLS}</div>',
    "div-grid": SHEET.format("")
    + f'<div style="display:grid;grid-template-columns:repeat({SIDE},1fr)">{CELLS}</div>',
    "div-absolute": "".join(
        f'<div style="position:absolute;left:{3 * x}pt;top:{3 * y}pt;width:3pt;height:3pt;'
        'background:#024"></div>'
        for x, y in DARK
    ),
    "pre-half-blocks": "<pre>{}</pre>".format("\n".join(half_blocks())),
    "entity-blocks": "<p>Scan:<br>{}</p>".format("<br>\n".join(lines("&#9608;", "&nbsp;"))),
    "coloured-blocks": grid(
        "{}<br>", lambda d: f'<span style="color:{"#000" if d else "transparent"}">██</span>'
    ),
    "coloured-letters": grid("<div>{}</div>", lambda d: f'<font color="#{tone(d)}">Wm</font>'),
    "highlighted-spaces": grid(
        "{}<br>", lambda d: f'<span style="background:#{tone(d)}">&nbsp;&nbsp;</span>'
    ),
}
PAGES = {name: f"<html><body><p>Hello</p>{markup}".encode() for name, markup in MARKUP.items()}


def svg(body, size="width='300' height='300'"):
    return f"<svg xmlns='http://www.w3.org/2000/svg' {size}>{body}</svg>".encode()


DRAWINGS = {
    "view-box": SVG.encode(),
    "prologue": b'<?xml version="1.0"?><!-- x --><!DOCTYPE svg [<!ENTITY a "b">]>' + SVG.encode(),
    "millimetres": svg(RECTANGLES, f"width='20mm' height='20mm' viewBox='0 0 {SIDE} {SIDE}'"),
    "no-size": svg(f"<g transform='scale(4)'>{RECTANGLES}</g>", ""),
    "use": svg(
        "<defs><rect id='m' width='4' height='4'/></defs>"
        + "".join(f"<use href='#m' x='{4 * x}' y='{4 * y}'/>" for x, y in DARK)
    ),
    "picture": svg(f"<image width='200' height='200' href='{data_uri()}'/>"),
    "inner-drawing": svg(f"<image href='{data_uri(SVG.encode(), 'image/svg+xml')}'/>"),
    "text": svg("".join(f"<text y='{y}'>{row}</text>" for y, row in enumerate(half_blocks()))),
    "foreign-object": svg(f"<foreignObject>{TABLE}</foreignObject>"),
    "gzip": gzip.compress(SVG.encode(), mtime=0),
}

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:{prefix}"'
    for prefix in ("w", "wp", "a", "p", "r", "table", "text", "style", "fo", "draw", "xlink")
)


def office(name, body, files=None):
    root = {"mimetype": "application/vnd.oasis.opendocument"} if name == "content.xml" else {}
    document = f"<document {NAMESPACES}>{body}</document>"
    return archive(
        {**(root or {"[Content_Types].xml": "<Types/>"}), name: document, **(files or {})}
    )


def relations(*targets, mode="Internal"):
    rows = "".join(
        f'<Relationship Id="r{n}" Type="urn:x/image" Target="{target}" TargetMode="{mode}"/>'
        for n, target in enumerate(targets)
    )
    return f"<Relationships>{rows}</Relationships>"


def frame(x, y, width, height):
    x, y, width, height = (9525 * value for value in (x, y, width, height))
    return f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'


def half(n, x):
    box = frame(x, 0, CODE.width // 2, CODE.height)
    return f'<p:pic><p:blipFill><a:blip r:embed="r{n}"/></p:blipFill><p:spPr>{box}</p:spPr></p:pic>'


def column_name(x):
    return (chr(64 + x // 26) if x >= 26 else "") + chr(65 + x % 26)


HALVES = {f"media/{n}.png": encode(image) for n, image in enumerate(cut(2, 1)[0])}
BITMAP = encode(CODE, "BMP")[14:]
DOCUMENTS = {
    "xlsx": office("xl/workbook.xml", "", {"xl/media/image1.png": PNG}),
    "odt": office("content.xml", "", {"Pictures/1.png": PNG}),
    "picture-named-xml": office("word/document.xml", "", {"word/media/a.xml": PNG}),
    "page-named-font": office("word/document.xml", "", {"word/a.odttf": PAGES["data-uri"]}),
    "embedded-document": office(
        "word/document.xml", "", {"word/embeddings/a": archive({"a": PNG})}
    ),
    "word-table": office(
        "word/document.xml",
        "<w:tbl>{}</w:tbl>".format(
            grid(
                "<w:tr>{}</w:tr>",
                lambda d: f'<w:tc><w:tcPr><w:shd w:fill="{tone(d)}"/></w:tcPr><w:p/></w:tc>',
            )
        ),
    ),
    "word-blocks": office(
        "word/document.xml", "".join(f"<w:p><w:r><w:t>{r}</w:t></w:r></w:p>" for r in half_blocks())
    ),
    "word-slices": office(
        "word/document.xml",
        "<w:p>{}</w:p>".format(
            "".join(f"<w:r><wp:inline>{half(n, 0)}</wp:inline></w:r>" for n in (0, 1))
        ),
        {"word/_rels/document.xml.rels": relations("/media/0.png", "../media/1.png"), **HALVES},
    ),
    "slide-slices": office(
        "ppt/slides/slide1.xml",
        half(1, CODE.width // 2) + half(0, 0),
        {"ppt/slides/_rels/slide1.xml.rels": relations("/media/0.png", "/media/1.png"), **HALVES},
    ),
    "slide-shapes": office(
        "ppt/slides/slide1.xml",
        "".join(
            f'<p:sp><p:spPr>{frame(5 * x, 5 * y, 5, 5)}<a:solidFill><a:schemeClr val="tx1"/>'
            "</a:solidFill></p:spPr></p:sp>"
            for x, y in DARK
        ),
    ),
    "sheet-fills": office(
        "xl/worksheets/sheet1.xml",
        "".join(f'<c r="{column_name(x)}{y + 1}" s="1"/>' for x, y in DARK),
        {
            "xl/styles.xml": '<styleSheet><fills><fill/><fill><patternFill patternType="solid">'
            "</patternFill></fill></fills>"
            '<cellXfs><xf fillId="0"/><xf fillId="1"/></cellXfs></styleSheet>'
        },
    ),
    "ods-fills": office(
        "content.xml",
        '<style:style style:name="c1"><style:p fo:background-color="#000000"/></style:style>'
        "<table:table>{}</table:table>".format(
            "".join(
                "<table:table-row>{}</table:table-row>".format(
                    "".join(
                        f'<table:table-cell table:style-name="c{int(dark)}" '
                        f'table:number-columns-repeated="{n}"/>'
                        for dark, n in row
                    )
                )
                for row in RUNS
            )
        ),
    ),
    "rtf-picture": rb"{\rtf1 Hi {\*\shppict{\pict{\*\blipuid 0a}\pngblip\picw9 %s}}}"
    % PNG.hex().encode(),
    "rtf-bitmap": rb"{\rtf1{\pict\dibitmap0\bin%d %s}}" % (len(BITMAP), BITMAP),
    "rtf-blocks": rb"{\rtf1 %s}" % r"\par ".join(lines(r"\u9608?", " ")).encode(),
    "emf": struct.pack("<II32x4s44x", 1, 88, b" EMF")
    + struct.pack("<II40x4I16x", 81, 80 + len(BITMAP), 80, 1064, 1144, len(BITMAP) - 1064)
    + BITMAP,
    "wmf": struct.pack("<3H12xIH22x", 1, 9, 0x300, 14 + len(BITMAP) // 2, 0xF43) + BITMAP,
}

SQUARES = " ".join(f"{x} {SIDE - 1 - y} 1 1 re" for x, y in DARK).encode() + b" f"
FORM = f"/BBox[0 0 {SIDE} {SIDE}]"
ATTACHED = (b"<</Type/Filespec/F(a.png)/EF<</F 5 0 R>>>>", pdf_stream(PNG))
PDFS = {
    "annotation": raw_pdf(
        "/Annots[<</Subtype/Stamp/Rect[99 99 199 199]/AP<</N 4 0 R>>>>]",
        "",
        pdf_stream(SQUARES, FORM),
    ),
    "form-field": raw_pdf(
        "/Annots[<</Subtype/Widget/FT/Tx/T(a)/Rect[99 99 199 199]/AP<</N 4 0 R>>>>]",
        "",
        pdf_stream(SQUARES, FORM),
    ),
    "pattern": raw_pdf(
        "/Contents 4 0 R/Resources<</Pattern<</P 5 0 R>>>>",
        "",
        pdf_stream(b"/Pattern cs/P scn 0 0 %d %d re f" % (2 * SIDE, 2 * SIDE)),
        pdf_stream(
            SQUARES,
            f"{FORM}/PatternType 1/PaintType 1/TilingType 1/XStep {SIDE}/YStep {SIDE}"
            "/Matrix[2 0 0 2 0 0]/Resources<<>>",
        ),
    ),
    "one-glyph": raw_pdf(
        "/Rotate 90/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>",
        "",
        pdf_stream(b"BT/F 2 Tf 99 99 Td(a)Tj ET"),
        b"<</Type/Font/Subtype/Type3/FontBBox[0 0 40 40]/FontMatrix[1 0 0 1 0 0]/FirstChar 97"
        b"/LastChar 97/Widths[40]/Encoding<</Differences[97/a]>>/CharProcs<</a 6 0 R>>>>",
        pdf_stream(b"40 0 d0 " + SQUARES),
    ),
    "attachment": raw_pdf("", "/Names<</EmbeddedFiles<</Names[(a)4 0 R]>>>>", *ATTACHED),
    "pinned-file": raw_pdf(
        "/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]/FS 4 0 R>>]", "", *ATTACHED
    ),
}
PDFS["junk-in-front"] = b"junk\n" + PDFS["annotation"]


def outlook(subject, **streams):
    """The tree of a message. Keywords are property tags after a letter, or `attached` storages."""
    tree = {f"__attach_version1.0_#{n:08X}": a for n, a in enumerate(streams.pop("attached", []))}
    tree["__substg1.0_0037001F"] = subject.encode("utf-16-le")
    return tree | {f"__substg1.0_{tag[1:]}": value for tag, value in streams.items()}


def invitation(*properties):
    content = "\r\n".join(
        "\r\n ".join(line[start : start + 70] for start in range(0, len(line), 70))
        for line in ("BEGIN:VCALENDAR", "BEGIN:VEVENT", *properties, "END:VEVENT", "END:VCALENDAR")
    )
    return content.encode()


def tar(content):
    stream, entry = io.BytesIO(), tarfile.TarInfo("a.png")
    entry.size = len(content)
    with tarfile.open(fileobj=stream, mode="w") as writer:
        writer.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


MAIL = mail(attached=[("a.png", PNG)])
FILE = {"__substg1.0_37010102": PNG, "__substg1.0_3707001F": "a.png".encode("utf-16-le")}
WRAPPED_HTML = (
    rb'{\rtf1\ansi\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag84 <img src="%s">}\htmlrtf x\htmlrtf0}'
)
PACKED_RTF = compressed_rtf.compress(WRAPPED_HTML % data_uri().encode())
SEPARATOR = b"From a@sender.example Tue Jan  2 09:00:00 2024\n"
MAILS = {
    "attachment": MAIL,
    "crlf": MAIL.replace(b"\n", b"\r\n"),
    "bare-returns": MAIL.replace(b"\n", b"\r"),
    "inner-list-left-open": b"Content-Type: multipart/mixed; boundary=a\n\n--a\n"
    + MAIL.replace(b"--=_part_0_--", b"--a--"),
    "byte-order-mark": b"\xef\xbb\xbf\n" + MAIL,
    "stray-header-line": MAIL.replace(b"Subject:", b"not a header\nSubject:"),
    "no-padding": MAIL.replace(b"=\n", b"\n"),
    "picture-called-text": b"Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\n"
    + BASE64.encode(),
    "forwarded": b"From: a@sender.example\nContent-Type: message/rfc822\n\n" + MAIL,
    "html-attachment": mail(attached=[("a.htm", PAGES["table"].decode().encode("utf-16"))]),
    "cid-background": mail(html='<td background="cid:a">', inline=[("a", PNG)]),
    "cid-slices": mail(
        html="".join(f'<img src="CID:{name}" height=60>' for name in HALVES), inline=HALVES.items()
    ),
    "code-page": b"Content-Type: text/plain; charset=cp437\n\n"
    + "\n".join(half_blocks()).encode("cp437"),
    "mailbox-in-zip": archive({"inbox": SEPARATOR + mail() + b"\n" + SEPARATOR + MAIL}),
    "msg": compound_file(outlook("Notice", attached=[FILE])),
    "msg-html": compound_file(outlook("Notice", p10130102=PAGES["data-uri"])),
    "msg-rtf": compound_file(outlook("Notice", p10090102=PACKED_RTF)),
    "msg-in-msg": compound_file(
        outlook("Fwd", attached=[{"__substg1.0_3701000D": outlook("Notice", attached=[FILE])}])
    ),
    "winmail": b"\x78\x9f\x3e\x22\0\0" + struct.pack("<BII", 2, 0x6800F, len(PNG)) + PNG + b"\0\0",
    "invitation": invitation(f"ATTACH;ENCODING=BASE64;VALUE=BINARY:{BASE64}"),
    "invitation-html": invitation(
        "X-ALT-DESC;FMTTYPE=text/html:" + MARKUP["data-uri"].replace(",", r"\,")
    ),
    "invitation-blocks": invitation("DESCRIPTION:" + r"\n".join(half_blocks())),
}

ZIP = archive({"folder/": b"", "notes.txt": b"Hello", "folder/a.png": PNG})
ARCHIVES = {
    "zip": ZIP,
    "junk-in-front": b"\x01junk" * 50 + ZIP,
    "wrong-checksum": ZIP.replace(struct.pack("<I", zlib.crc32(PNG)), b"oops"),
    "tar-gz": gzip.compress(tar(PNG), mtime=0),
    "zip-mail-pdf": archive({"a.eml": mail(attached=[("a.pdf", PDFS["annotation"])])}),
}

KINDS = {
    f"{family}/{name}": content
    for family, files in {
        "picture": PICTURES,
        "text": TEXTS,
        "html": PAGES,
        "svg": DRAWINGS,
        "document": DOCUMENTS,
        "pdf": PDFS,
        "mail": MAILS,
        "archive": ARCHIVES,
    }.items()
    for name, content in files.items()
}
