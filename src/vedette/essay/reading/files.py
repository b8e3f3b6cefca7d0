"""Tells what a file is, splits ZIPs and tables into their essays, and reads each essay."""

import codecs
import re
from collections.abc import Iterator

from vedette.core.archives import SIGNATURES, Allowance, Archive, is_litter
from vedette.core.errors import InputError
from vedette.core.inputs import Input, too_large
from vedette.core.limits import Limits
from vedette.essay.reading import docx, odt, tables, webpage
from vedette.essay.reading.document import Document, check_length, damaged, encrypted

_NOT_UTF_8 = re.compile("[\udc80-\udcff]+")
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")
_MAX_CONTROL_SHARE, _TRIAL_CHARACTERS = 0.02, 100_000
_TABLE_ENDINGS = (".csv", ".tsv")
_DOCUMENT_ENDINGS = (".docx", ".odt", ".pdf")
_WORD_PART = re.compile(r"word/document\d*\.xml")
_OLE = b"\xd0\xcf\x11\xe0"
_SAVE_AS = "save it as DOCX, ODT, PDF or plain text"
_NOT_TEXT = f"The file is of an unknown kind; {_SAVE_AS} in UTF-8."
_OTHER_FORMATS = {
    re.compile(_OLE): f"The file is in an old Office format; {_SAVE_AS}.",
    re.compile(rb"\{\\rtf"): f"The file is RTF; {_SAVE_AS}.",
    re.compile(rb"\W{0,20}<\?xml"): f"The file is XML; {_SAVE_AS}.",
    re.compile(rb"(?s)\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|\0...ftyp|RIFF....WEBP"): (
        "The file is a picture or a recording, without text; ask for the document itself."
    ),
}
# A member by which a ZIP is known to be another program's document.
_OTHER_PACKAGES = {
    "xl/workbook.xml": "The file is a spreadsheet; save it as CSV.",
    "[Content_Types].xml": f"The file is an Office file of another kind; {_SAVE_AS}.",
    "Index/Document.iwa": f"The file is from Apple Pages; {_SAVE_AS}.",
    "mimetype": f"The file is a book, a spreadsheet or slides; {_SAVE_AS}, or as CSV.",
}


def may_hold_several(name: str) -> bool:
    """Whether a file's name says that it is a ZIP or a table."""
    return name.lower().endswith((".zip", *_TABLE_ENDINGS))


def split(item: Input, limits: Limits, column: str | None = None) -> Iterator[Input]:
    """Each essay in a ZIP or a table as an input of its own; any other file as it is."""
    return _split(item, Allowance(limits), column, depth=0)


def _split(item: Input, allowance: Allowance, column: str | None, depth: int) -> Iterator[Input]:
    name, content = item.name, item.content
    try:
        if isinstance(content, InputError):
            yield item
        elif len(content) > allowance.limits.max_bytes:
            raise too_large(allowance.limits.max_bytes)
        elif content.startswith(SIGNATURES):
            archive = Archive(content, allowance)
            if _is_document(archive):
                yield item
            else:
                yield from _members(name, archive, allowance, column, depth + 1)
        elif _is_table(name, content, column):
            for place, essay in tables.essays(_text(content), column):
                # The byte-order mark says that a cell is text, whatever it begins with.
                cell = essay.encode("utf-8-sig") if isinstance(essay, str) else essay
                yield Input(f"{name} > {place}", cell)
        else:
            yield item
    except InputError as error:
        yield Input(name, error)


def _members(
    name: str, archive: Archive, allowance: Allowance, column: str | None, depth: int
) -> Iterator[Input]:
    if depth > allowance.limits.max_depth:
        raise InputError("input.too_deep", "Archives are nested too deeply; raise --max-depth.")
    members = [member for member in archive.members if not is_litter(member.filename)]
    if not members:
        raise InputError("input.empty", "The archive holds no files.")
    for member in members:
        content: bytes | InputError
        try:
            content = archive.read(member)
        except InputError as error:
            content = error
        yield from _split(Input(f"{name} > {member.filename}", content), allowance, column, depth)


def _is_document(archive: Archive) -> bool:
    names = (member.filename for member in archive.members)
    return any(
        name in (*_OTHER_PACKAGES, "content.xml") or _WORD_PART.fullmatch(name) for name in names
    )


def _is_table(name: str, content: bytes, column: str | None) -> bool:
    if name.lower().endswith(_TABLE_ENDINGS):
        return True
    # Standard input and bytes have no name to go by.
    if name != "-" or _is_pdf(content):
        return False
    return column is not None or tables.has_header(_text(content))


def _is_pdf(content: bytes) -> bool:
    return content.startswith(b"%PDF-") or (b"%PDF-" in content[:1024] and b"endobj" in content)


def read(item: Input, limits: Limits) -> Document:
    """The text of one essay, or `InputError`."""
    content = item.content
    if isinstance(content, InputError):
        raise content
    if content.startswith(SIGNATURES):
        return _package(Archive(content, Allowance(limits)))
    if _is_pdf(content):
        # PDFium is slow to load.
        from vedette.essay.reading import pdf

        return pdf.read(content, limits)
    _refuse_other_formats(content)
    # No character takes more than four bytes.
    check_length(len(content) // 4)
    if content and item.name.lower().endswith(_DOCUMENT_ENDINGS):
        raise damaged("document")
    text = _text(content)
    return webpage.read(text) if webpage.is_page(item.name, text) else Document(text)


def _package(archive: Archive) -> Document:
    members = {member.filename: member for member in archive.members}
    try:
        if main := next(filter(_WORD_PART.fullmatch, members), None):
            return docx.read(archive, main)
        if "mimetype" not in members:
            is_odt = "content.xml" in members
        else:
            is_odt = b"opendocument.text" in archive.read(members["mimetype"])
        if is_odt:
            return odt.read(archive)
    except RecursionError as error:
        raise damaged("document") from error
    known = (message for name, message in _OTHER_PACKAGES.items() if name in members)
    raise InputError("input.unsupported", next(known, _NOT_TEXT))


def _refuse_other_formats(content: bytes) -> None:
    if content.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise encrypted("document")
    for start, message in _OTHER_FORMATS.items():
        if start.match(content):
            raise InputError("input.unsupported", message)


def _text(content: bytes) -> str:
    """Nothing is guessed from the look of the text: look-alike letters would mislead the guess."""
    _refuse_other_formats(content)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        text = _NOT_UTF_8.sub(_as_windows, content.decode("utf-8-sig", "surrogateescape"))
    trial = text[:_TRIAL_CHARACTERS]
    if len(_CONTROL.findall(trial)) > _MAX_CONTROL_SHARE * len(trial):
        raise InputError("input.unsupported", _NOT_TEXT)
    return text


def _as_windows(escaped: re.Match[str]) -> str:
    return escaped[0].encode(errors="surrogateescape").decode("cp1252", "replace")
