"""Takes the bitmaps out of EMF and WMF pictures. Their vector drawing is not rendered."""

import struct
from collections.abc import Iterator

from vedette.qr.carriers.damage import damaged
from vedette.qr.carriers.scope import Findings, Part, Scope

# Record type: where its offsets and sizes of the bitmap's header and pixels stand ([MS-EMF] 2.3.1).
_EMF_BITMAPS = {76: 84, 77: 84, 78: 84, 80: 48, 81: 48, 94: 16, 114: 84, 116: 84}
_EMF_COMMENT = 70
# Record type: where its bitmap starts ([MS-WMF] 2.3.1).
_WMF_BITMAPS = {0x0940: 22, 0x0B41: 26, 0x0D33: 24, 0x0F43: 28}
_WMF_PLACEABLE, _WMF_PLACEABLE_BYTES, _WMF_HEADER_BYTES = b"\xd7\xcd\xc6\x9a", 22, 18
_FILES_INSIDE = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1")
# The fewest bytes in which vector records could draw a code; a frame or a caption takes less.
_MIN_DRAWING_BYTES = 2000


def read_emf(content: bytes, scope: Scope) -> Findings:
    """The bitmaps of an enhanced metafile."""
    yield from _report(list(_emf_bitmaps(content, scope)), content, scope)


def read_wmf(content: bytes, scope: Scope) -> Findings:
    """The bitmaps of a Windows metafile."""
    yield from _report(list(_wmf_bitmaps(content, scope)), content, scope)


def as_bmp(bitmap: bytes) -> bytes:
    """A device-independent bitmap as a file. Pillow finds the pixels when their offset is 0."""
    return b"BM" + struct.pack("<I8x", 14 + len(bitmap)) + bitmap


def _report(bitmaps: list[bytes], content: bytes, scope: Scope) -> Findings:
    for number, bitmap in enumerate(bitmaps, start=1):
        yield Part(bitmap, scope.at(f"bitmap {number}"))
    if not bitmaps or len(content) - sum(map(len, bitmaps)) > _MIN_DRAWING_BYTES:
        yield scope.gap(
            "input.unsupported",
            "The picture is an EMF or WMF drawing, which is not rendered; scan a screenshot.",
        )


def _emf_bitmaps(content: bytes, scope: Scope) -> Iterator[bytes]:
    position = 0
    while position + 8 <= len(content):
        scope.budget.spend()
        kind, size = struct.unpack_from("<II", content, position)
        if size < 8 or position + size > len(content):
            raise damaged("EMF picture")
        record = content[position : position + size]
        position += size
        if kind in _EMF_BITMAPS:
            header, header_bytes, pixels, pixel_bytes = struct.unpack_from(
                "<4I", record, _EMF_BITMAPS[kind]
            )
            data = record[pixels : pixels + pixel_bytes]
            if data.startswith(_FILES_INSIDE):
                yield data
            elif header_bytes:
                yield as_bmp(record[header : header + header_bytes] + data)
        elif kind == _EMF_COMMENT:
            # EMF+ keeps whole PNG and JPEG files in comments.
            starts = [start for magic in _FILES_INSIDE if (start := record.find(magic)) >= 0]
            if starts:
                yield record[min(starts) :]


def _wmf_bitmaps(content: bytes, scope: Scope) -> Iterator[bytes]:
    position = _WMF_HEADER_BYTES + _WMF_PLACEABLE_BYTES * content.startswith(_WMF_PLACEABLE)
    while position + 6 <= len(content):
        scope.budget.spend()
        words, kind = struct.unpack_from("<IH", content, position)
        end = position + 2 * words
        if kind == 0:
            return
        if words < 3 or end > len(content):
            raise damaged("WMF picture")
        # A record without a bitmap has the length that its type's high byte gives.
        if kind in _WMF_BITMAPS and words > (kind >> 8) + 3:
            yield as_bmp(content[position + _WMF_BITMAPS[kind] : end])
        position = end
