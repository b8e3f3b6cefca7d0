"""Reads the text layer of a PDF, line by line, and notices the pages that have none."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from vedette.core.errors import InputError
from vedette.core.limits import Limits
from vedette.core.report import Reason
from vedette.essay.reading.document import Document, assemble, check_length, damaged, encrypted
from vedette.essay.reading.hyphens import BREAK
from vedette.essay.reading.layout import Line, blocks_of

# PDFium may be used by one thread at a time.
_LOCK = threading.Lock()
# It joins the lines around a hyphen, and puts one of these in its place.
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
# At the end of a page it leaves the hyphen.
_HYPHEN = re.compile(".?[\x02\ufffe]|[a-z]-")
_NOTE_MARK = re.compile(r"(?<=[a-z.,;:!?)\"\u2019\u201d]) ?(\d{1,3})(?![\w%])")
_SUPERSCRIPT = 0.85
# A scanner's stamp or a page number is no text layer.
_MIN_PAGE_WORDS = 20
_MIN_PICTURE_SHARE = 0.25
_MIN_STROKES = 100
_MOST_PAGES_NAMED = 10


def read(content: bytes, limits: Limits) -> Document:
    """The paragraphs of all pages, without running heads and page numbers."""
    try:
        with _LOCK, closing(pdfium.PdfDocument(content)) as document:
            count = len(document)
            pages = list(_pages(document, min(count, limits.max_pages)))
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
        raise (encrypted if locked else damaged)("PDF") from error
    scanned = [number for number, lines in enumerate(pages, start=1) if lines is None]
    if scanned and not any(pages):
        raise InputError(
            "essay.no_text",
            "The PDF is a scan without text; ask for the document itself, or run OCR on it.",
        )
    gaps = [_pages_without_text(scanned)] if scanned else []
    if count > limits.max_pages:
        message = f"Only the first {limits.max_pages:,} of {count:,} pages were examined; "
        gaps.append(Reason("input.too_many_pages", message + "raise --max-pages."))
    if content.rfind(b"%%EOF") <= content.rfind(b"endobj"):
        gaps.append(Reason("input.damaged", "The PDF is cut off; get a new copy."))
    return assemble(blocks_of([lines or [] for lines in pages]), "pdf", gaps)


def _pages_without_text(numbers: list[int]) -> Reason:
    named = ", ".join(map(str, numbers[:_MOST_PAGES_NAMED]))
    more = f" and {len(numbers) - _MOST_PAGES_NAMED:,} more" * (len(numbers) > _MOST_PAGES_NAMED)
    subject = (
        f"Page {named} is a picture" if len(numbers) == 1 else f"Pages {named}{more} are pictures"
    )
    return Reason("essay.no_text", f"{subject} without text, which could not be examined.")


def _pages(document: pdfium.PdfDocument, count: int) -> Iterator[list[Line] | None]:
    """The lines of each page, or None for a scan."""
    characters = 0
    for index in range(count):
        with closing(document[index]) as page, closing(page.get_textpage()) as layer:
            check_length(characters := characters + layer.count_chars())
            lines = list(_lines(layer, page))
            words = sum(len(line.text.split()) for line in lines)
            yield None if words < _MIN_PAGE_WORDS and _is_picture(page) else lines


def _lines(layer: pdfium.PdfTextPage, page: pdfium.PdfPage) -> Iterator[Line]:
    count, text = layer.count_chars(), layer.get_text_range()
    if len(text) != count:
        # Only asked one by one do all characters keep the numbers that their boxes have.
        codes = (pdfium_c.FPDFText_GetUnicode(layer, index) for index in range(count))
        text = "".join(
            chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else " " for code in codes
        )
    _, floor, _, ceiling = page.get_bbox()
    for match in _LINE.finditer(text):
        if not (words := match[0].strip()):
            continue
        first = match.start() + match[0].index(words[0])
        left, _, first_right, _ = layer.get_charbox(first, loose=True)
        right = layer.get_charbox(first + len(words) - 1, loose=True)[2]
        # The first character may be a bullet or a note's number, in a size of its own.
        middle = first + len(words[: len(words) // 2 + 1].rstrip()) - 1
        baseline, size = _baseline(layer, middle), _size(layer, middle)
        words = _without_note_marks(words, first, size, layer)
        yield Line(
            words[:-1] + BREAK if _HYPHEN.fullmatch(words[-2:]) else words,
            left,
            max(right, first_right),
            baseline,
            size,
            (baseline - floor) / max(ceiling - floor, 1),
        )


def _baseline(layer: pdfium.PdfTextPage, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium_c.FPDFText_GetCharOrigin(layer, index, x, y)
    return y.value


def _size(layer: pdfium.PdfTextPage, index: int) -> float:
    """In points. Some writers set every font to size 1 and scale the text."""
    matrix = pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetMatrix(layer, index, matrix)
    return abs(float(pdfium_c.FPDFText_GetFontSize(layer, index))) * math.hypot(matrix.c, matrix.d)


def _without_note_marks(words: str, first: int, size: float, layer: pdfium.PdfTextPage) -> str:
    def unless_raised(mark: re.Match[str]) -> str:
        return "" if _size(layer, first + mark.start(1)) < _SUPERSCRIPT * size else mark[0]

    return _NOTE_MARK.sub(unless_raised, words)


def _is_picture(page: pdfium.PdfPage) -> bool:
    """Whether a scan, or handwriting drawn in strokes, fills the page."""
    width, height = page.get_size()
    covered, strokes = 0.0, 0
    for drawn in page.get_objects(max_depth=1):
        if drawn.type in (pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_FORM):
            left, bottom, right, top = drawn.get_bounds()
            covered += (right - left) * (top - bottom)
        strokes += drawn.type == pdfium_c.FPDF_PAGEOBJ_PATH
        if covered >= _MIN_PICTURE_SHARE * width * height or strokes >= _MIN_STROKES:
            return True
    return False
