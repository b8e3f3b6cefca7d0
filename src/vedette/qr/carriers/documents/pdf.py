"""Reads PDFs: every page as it is drawn, and the attached files."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from numpy.typing import NDArray
from PIL import Image

from vedette.core.errors import InputError
from vedette.qr.carriers.damage import contained, locked
from vedette.qr.carriers.documents import survey
from vedette.qr.carriers.parts import Picture
from vedette.qr.carriers.pictures.images import WORKING_PIXELS
from vedette.qr.carriers.scope import Findings, Part, Scope

# A viewer fits a small page to the window, so its codes are larger than their size in points.
_MIN_SURVEY_SIDE = 600
# Areas are drawn again with about this many pixels on their shorter side, within these zooms.
_AREA_SIDE = 220
_MIN_ZOOM, _MAX_ZOOM = 3.0, 6.0
_MAX_SURVEYED_SIDE = 700
_FITTED_SIDE, _LEGIBLE_SIDE = 1000, 2000
_FINELY = pdfium_c.FPDF_ANNOT
# Averaging a scan's pixels takes longer than decoding it, and the survey only needs a sample.
_ROUGHLY = _FINELY | pdfium_c.FPDF_RENDER_NO_SMOOTHIMAGE


def read(content: bytes, scope: Scope) -> Findings:
    """The areas of each page that could hold a code, then the attachments."""
    with closing(_open(content, scope)) as document:
        _show_form_fields(document)
        if content.rfind(b"%%EOF") <= content.rfind(b"endobj"):
            yield scope.gap("input.damaged", "The PDF is cut off; get a new copy.")
        if document.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL:
            yield scope.gap(
                "input.unsupported",
                "The PDF is an XFA form, which is not drawn; scan a screenshot.",
            )
        for index in range(document.count_attachments()):
            yield from contained(
                _attached(document.get_attachment(index), scope), scope, "attachment"
            )
        n_pages, max_pages = len(document), scope.limits.max_pages
        for index in range(min(n_pages, max_pages)):
            scope.budget.spend()
            page_scope = scope.at(f"page {index + 1}")
            yield from contained(_read_page(document, index, page_scope), page_scope, "page")
        if n_pages > max_pages:
            yield scope.gap(
                "input.too_many_pages",
                f"Only the first {max_pages:,} of {n_pages:,} pages were examined; "
                "raise --max-pages.",
            )


def _open(content: bytes, scope: Scope) -> pdfium.PdfDocument:
    for password in (None, *scope.passwords):
        try:
            return pdfium.PdfDocument(content, password)
        except pdfium.PdfiumError as error:
            if error.err_code not in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
                raise
    raise locked("PDF", scope)


def _show_form_fields(document: pdfium.PdfDocument) -> None:
    """Browsers draw fields even where no form is declared, which `init_forms` would pass over."""
    config = pdfium_c.FPDF_FORMFILLINFO(version=2)
    handle = pdfium_c.FPDFDOC_InitFormFillEnvironment(document, config)
    document.formenv = pdfium.PdfFormEnv(handle, config)


def _attached(attachment: pdfium.PdfAttachment, scope: Scope) -> Findings:
    yield Part(bytes(attachment.get_data()), scope.at(attachment.get_name() or "attachment"))


def _read_page(document: pdfium.PdfDocument, index: int, scope: Scope) -> Findings:
    with closing(document[index]) as page:
        width, height = page.get_size()
        if width * height > scope.limits.max_pixels:
            raise InputError(
                "input.too_large",
                f"The page is too large ({width:,.0f} by {height:,.0f} points); "
                f"raise --max-pixels from {scope.limits.max_pixels:,}.",
            )
        zoom = max(1.0, _MIN_SURVEY_SIDE / max(width, height))
        areas = survey.dense_areas(
            lambda area: _draw(page, zoom, area, _ROUGHLY),
            math.ceil(width * zoom),
            math.ceil(height * zoom),
        )
        page_words = cache(lambda: _text(page))
        with_text = scope.beside(page_words)
        for area in areas:
            scope.budget.spend()
            closer = min(max(_AREA_SIDE / min(area.width, area.height), _MIN_ZOOM), _MAX_ZOOM)
            closer = min(closer, math.sqrt(WORKING_PIXELS / (area.width * area.height)))
            enlarged = survey.Area(*(round(value * closer) for value in area))
            image = Image.fromarray(_draw(page, zoom * closer, enlarged, _FINELY))
            picture = with_text.picture(
                image, 1 / (zoom * closer), (area.left / zoom, area.top / zoom)
            )
            yield replace(
                picture, whole=lambda: _whole(page, _LEGIBLE_SIDE, scope), page_words=page_words
            )
        if min(width, height) > _MAX_SURVEYED_SIDE:
            # The modules of a code that fills such a page look like backgrounds to the survey.
            yield _whole(page, _FITTED_SIDE, with_text)
        for attachment in _pinned_files(document, page):
            yield from contained(_attached(attachment, scope), scope, "attachment")


def _whole(page: pdfium.PdfPage, side: int, scope: Scope) -> Picture:
    """All of the page, with this many pixels on its longer side."""
    zoom = side / max(page.get_size())
    area = survey.Area(0, 0, *(math.ceil(length * zoom) for length in page.get_size()))
    return scope.picture(Image.fromarray(_draw(page, zoom, area, _FINELY)), 1 / zoom)


def _draw(page: pdfium.PdfPage, zoom: float, area: survey.Area, flags: int) -> NDArray[np.uint8]:
    """One area of the page with its annotations, in grey; `area` is in pixels at this zoom."""
    pixels = np.full((area.height, area.width), 255, np.uint8)
    bitmap = pdfium_c.FPDFBitmap_CreateEx(
        area.width,
        area.height,
        pdfium_c.FPDFBitmap_Gray,
        ctypes.c_void_p(pixels.ctypes.data),
        area.width,
    )
    if not bitmap:
        raise MemoryError
    width, height = (math.ceil(side * zoom) for side in page.get_size())
    view = (bitmap, page, -area.left, -area.top, width, height, 0, flags)
    pdfium_c.FPDF_RenderPageBitmap(*view)
    pdfium_c.FPDF_FFLDraw(page.formenv, *view)
    pdfium_c.FPDFBitmap_Destroy(bitmap)
    return pixels


def _text(page: pdfium.PdfPage) -> str:
    if page.raw is None:
        return ""  # Asked for too late: the page was closed.
    try:
        with closing(page.get_textpage()) as layer:
            return str(layer.get_text_bounded())
    except pdfium.PdfiumError:
        return ""


def _pinned_files(
    document: pdfium.PdfDocument, page: pdfium.PdfPage
) -> Iterator[pdfium.PdfAttachment]:
    """Files attached to annotations, which the document's own list leaves out."""
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium_c.FPDFPage_GetAnnot(page, index)
        attachment = pdfium_c.FPDFAnnot_GetFileAttachment(annotation)
        pdfium_c.FPDFPage_CloseAnnot(annotation)
        if attachment:
            yield pdfium.PdfAttachment(attachment, document)
