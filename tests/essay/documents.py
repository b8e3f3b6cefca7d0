"""Synthetic essays, saved in each format."""

import csv
import io
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Image as Picture
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

EXAMPLES = Path(__file__).parents[2] / "examples" / "essays"
PLAIN = (EXAMPLES / "plain.txt").read_text("utf-8").split("\n\n")[2:]
PLAIN[-1] = PLAIN[-1].strip()
POLISHED = [
    paragraph
    for paragraph in (EXAMPLES / "polished.md").read_text("utf-8").split("\n\n")
    if len(paragraph) > 200
]
QUOTATION = (
    "By the second lesson I have a queue of children at my door, and most of them are not ill at "
    "all. They are simply worn out, and I send them back to class with a glass of water."
)
SOURCES = [
    "Example, A. (2020). Sleep and the school day: what we know about it, and what we only think "
    "that we know. Journal of Examples, 12(3), 45-67.",
    "Sample, Beatrice. The Early Bus. Example Press, 2001.",
]
ESSAY = [
    ("", "Ada Example"),
    ("", "Mr. Sample"),
    ("", "4 March 2026"),
    ("heading", "Should School Start Later?"),
    *(("", paragraph) for paragraph in PLAIN),
    ("quote", QUOTATION),
    ("heading", "What the studies say"),
    *(("", paragraph) for paragraph in POLISHED),
    ("heading", "Works Cited"),
    *(("", source) for source in SOURCES),
]
"""The style and the text of each paragraph."""
SCAN = ("scan", "")
"""In a PDF, a page that is only a picture."""


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def markdown(essay=ESSAY):
    marks = {"": "", "heading": "## ", "quote": "> "}
    return "\n\n".join(marks[style] + text for style, text in essay)


def html(essay=ESSAY):
    """As a learning platform stores what was typed into its editor."""
    forms = {
        "": '<p dir="ltr" style="text-align: left;"><span>{}</span><br></p>',
        "heading": "<h3>{}</h3>",
        "quote": "<blockquote>\n<p>{}</p></blockquote>",
    }
    entities = {"'": "&#39;", ". ": ".&nbsp;"}
    return "".join(forms[style].format(escape(text, entities)) for style, text in essay)


def word_file(body, styles=""):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {space}>{styles}</w:styles>",
        }
    )


def docx(essay=ESSAY):
    """With the style keys of a German Word, and each paragraph in two runs."""
    keys = {"": "Standard", "heading": "berschrift1", "quote": "Zitat"}
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{keys[style]}"/></w:pPr><w:r><w:t>{escape(text[:7])}</w:t>'
        f"</w:r><w:r><w:t>{escape(text[7:])}</w:t></w:r></w:p>"
        for style, text in essay
    )
    styles = "".join(
        f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in (("Standard", "Normal"), ("berschrift1", "heading 1"), ("Zitat", "Quote"))
    )
    return word_file(body, styles)


def open_document(body, manifest=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style")
    )
    style = '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Quotations"/>'  # noqa: E501 - one tag
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{style}"
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "content.xml": content,
        }
    )


def odt(essay=ESSAY):
    forms = {
        "": "<text:p>{}</text:p>",
        "heading": "<text:h>{}</text:h>",
        "quote": '<text:p text:style-name="P1"><text:span>{}</text:span></text:p>',
    }
    return open_document("".join(forms[style].format(escape(text)) for style, text in essay))


def pdf(essay=ESSAY, *, double_spaced=False, password=None):
    """On several pages, with a running head and a foot. The text may hold ReportLab's tags."""
    layout = {"leading": 24, "firstLineIndent": 36} if double_spaced else {"spaceAfter": 9}
    body = ParagraphStyle("body", **{"fontSize": 12, "leading": 15, **layout})
    styles = {
        "": body,
        "heading": ParagraphStyle("heading", body, fontSize=14, firstLineIndent=0),
        "quote": ParagraphStyle("quote", body, leftIndent=36, firstLineIndent=0),
        "note": ParagraphStyle("note", body, fontSize=9, firstLineIndent=0),
    }
    parts, buffer = [], io.BytesIO()
    for style, text in essay:
        if (style, text) == SCAN:
            picture = io.BytesIO()
            Image.new("L", (60, 80), 200).save(picture, "PNG")
            parts += [PageBreak()] * bool(parts) + [Picture(picture, 330, 440)]
        else:
            parts.append(Paragraph(text, styles[style]))

    def margins(canvas, _):
        canvas.drawRightString(520, 570, f"Example {canvas.getPageNumber()}")
        canvas.drawString(72, 36, "Handed in for the autumn term.")

    document = SimpleDocTemplate(buffer, pagesize=(595, 620), encrypt=password)
    document.build(parts, onFirstPage=margins, onLaterPages=margins)
    return buffer.getvalue()


def table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()
