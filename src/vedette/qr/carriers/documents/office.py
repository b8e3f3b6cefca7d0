"""Reads Word, Excel, PowerPoint and OpenDocument files, which are ZIPs of XML and pictures."""

import html
import posixpath
import re
from collections.abc import Mapping, Sequence

from vedette.core.errors import InputError
from vedette.qr.carriers import remote, text
from vedette.qr.carriers.archives.zipped import Member
from vedette.qr.carriers.complexity import MAX_TEXT_LENGTH, check_text
from vedette.qr.carriers.damage import contained, parsing, sealed_document
from vedette.qr.carriers.documents import barcode_fields, office_drawing
from vedette.qr.carriers.drawn import glyphs, mosaic
from vedette.qr.carriers.embedded import from_base64
from vedette.qr.carriers.formats import COMPOUND_FILE, identify, tidied
from vedette.qr.carriers.markup import xmltree
from vedette.qr.carriers.markup.webpage import WebPage
from vedette.qr.carriers.pictures.images import is_picture
from vedette.qr.carriers.scope import Findings, Part, Scope

_MARKERS = re.compile(r"\[Content_Types\]\.xml|(?:word/document|xl/workbook|ppt/presentation)\.xml")
_XML = re.compile(r"(?i).*\.(?:xml|rels|vml|rdf)")
_SHOWN = re.compile(
    r"word/(?:document|header|footer|footnotes)\d*\.xml|ppt/slides/[^/]+\.xml"
    r"|xl/(?:sharedStrings|drawings/[^/]+|worksheets/[^/]+)\.xml|content\.xml"
)
_MACHINERY = re.compile(
    r".*(?:printerSettings\d*\.bin|vba\w*\.bin|\.odttf|\.fntdata|layout-cache)"
    r"|ObjectReplacements/.*|.*/activeX\d*\.bin|.*\.wdp|\[trash\]/.*|\w+/(?:metadata|commentsmeta\d+)"
)
_PREVIEW = re.compile(r"(?:docProps|Thumbnails)/thumbnail\.\w+")
_PARAGRAPH_END = re.compile(r"</(?:\w+:)?(?:p|h|si|is|row)>|<(?:\w+:)?(?:br|line-break)\b[^<>]*+>")
# These few elements hold numbers and formulas, which are not words on the page.
_TAG = re.compile(r"<(?:\w+:)?(?:[vf]|col|row|colOff|rowOff|posOffset)>[^<]*+|<[^<>]*+>")
_REMOTE_PICTURE = re.compile(rb'(?:<draw:image[^<>]*?href="|IMAGE\((?:"|&quot;))(\w+://[^"<]*)')
_INLINE_PICTURE = re.compile(rb"<office:binary-data>([^<]*+)")


def is_document(members: Sequence[Member]) -> bool:
    """Whether an archive with these members is an office document."""
    names = {member.name for member in members}
    return any(map(_MARKERS.fullmatch, names)) or (
        "mimetype" in names and not names.isdisjoint(("content.xml", "encrypted-package"))
    )


def read_members(members: Sequence[Member], scope: Scope) -> Findings:
    """What the document draws, then every picture and file in it, beside the document's text."""
    files: list[tuple[str, bytes]] = []
    for member in members:
        try:
            with parsing("part"):
                files.append((member.name, member.extract()))
        except InputError as error:
            yield scope.at(member.name).gap(error.code, error.message)
    yield from _Document(files).examine(scope)


class _Document:
    def __init__(self, files: list[tuple[str, bytes]]) -> None:
        # Two members may share a name, so the list is kept beside the index.
        self._files = files
        self._by_name = dict(files)
        self._shown = sorted(filter(_SHOWN.fullmatch, self._by_name), key=lambda n: (len(n), n))
        self._slices: set[bytes] = set()
        self._remote: list[str] = []

    def examine(self, scope: Scope) -> Findings:
        if b"encryption-data" in self._by_name.get("META-INF/manifest.xml", b""):
            raise sealed_document()
        scope = scope.beside(self._text)
        for name in self._shown:
            inner = scope.at(name)
            yield from contained(self._drawings(name, inner), inner, "part")
        used = b"".join(
            content for name, content in self._files if "/_rels/" in name or name == "content.xml"
        )
        for name, content in self._files:
            if content in self._slices or _is_furniture(name, content, used):
                continue
            yield Part(content, scope.at(name))
        if self._remote:
            shows_own = any(is_picture(file) for _, file in self._files)
            yield from remote.unloaded_pictures(self._remote, scope, shows_own=shows_own)

    def _text(self) -> str:
        markup = bytearray()
        for name in self._shown:
            markup += self._by_name[name][: MAX_TEXT_LENGTH - len(markup)]
        return glyphs.prose(_lines(bytes(markup)))

    def _drawings(self, name: str, scope: Scope) -> Findings:
        content = self._by_name[name]
        check_text(len(content))
        pictures = self._by_name if name == "content.xml" else self._related_pictures(name)
        self._remote += map(bytes.decode, _REMOTE_PICTURE.findall(content))
        for number, encoded in enumerate(_INLINE_PICTURE.findall(content), start=1):
            yield Part(from_base64(encoded), scope.at(f"inline file {number}"))
        yield from barcode_fields.pictures(content, scope)
        if name.startswith("xl/worksheets/"):
            styles = self._by_name.get("xl/styles.xml", b"")
            yield from mosaic.pictures(office_drawing.filled_cells(content, styles), scope)
        if name.startswith("xl/") and not name.startswith("xl/drawings/"):
            yield from text.drawings(_lines(content), scope)
        elif office_drawing.may_draw(content) or glyphs.may_draw(_lines(content)):
            page = WebPage(office_drawing.to_html(xmltree.parse(content)), pictures)
            yield from page.drawings(scope)
            self._slices |= page.slices

    def _related_pictures(self, name: str) -> Mapping[str, bytes]:
        """A part's pictures by the identifiers it calls them. Remote ones are noted."""
        folder, file = posixpath.split(name)
        relations = self._by_name.get(f"{folder}/_rels/{file}.rels")
        pictures = {}
        for relation in xmltree.parse(relations) if relations else ():
            target = relation.get("Target", "")
            if not relation.get("Type", "").endswith("/image"):
                continue
            if relation.get("TargetMode") == "External":
                self._remote.append(target)
            elif content := self._by_name.get(
                posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            ):
                pictures[relation.get("Id", "")] = content
        return pictures


def _lines(content: bytes) -> str:
    """A part's text. Tags are cut out rather than parsed, which a damaged part survives."""
    markup = content.decode("utf-8", "replace").replace("\n", "")
    return html.unescape(_TAG.sub("", _PARAGRAPH_END.sub("\n", markup)))


def _is_furniture(name: str, content: bytes, used: bytes) -> bool:
    """Whether a member is the document's own structure. A name alone does not hide a picture."""
    if _PREVIEW.fullmatch(name):
        # A blurred miniature of the first page, unless the document shows it.
        return posixpath.basename(name).encode() not in used
    if _XML.fullmatch(name) and tidied(content[:1024]).startswith((b"<", b"\xff\xfe<")):
        return b"<svg" not in content and b"<html" not in content[:1024]
    if not _MACHINERY.fullmatch(name):
        return False
    try:
        return identify(content) is COMPOUND_FILE
    except InputError:
        return True
