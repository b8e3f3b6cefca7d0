"""Recognises a file by its content, and loads its reader only then."""

import re
from dataclasses import dataclass
from importlib import import_module

from vedette.core.errors import InputError
from vedette.qr.carriers.mail.mailbox import is_mbox
from vedette.qr.carriers.pictures.images import is_picture
from vedette.qr.carriers.scope import Findings, Scope


@dataclass(frozen=True)
class Format:
    """A kind of file, and the function of this package, as "module.function", that reads it."""

    name: str
    reader: str | None = None
    shows_pictures: bool = True

    def read(self, content: bytes, scope: Scope) -> Findings:
        if self.reader is not None:
            module, _, function = self.reader.rpartition(".")
            yield from getattr(import_module(f"{__package__}.{module}"), function)(content, scope)
        elif self.shows_pictures:
            raise InputError(
                "input.unsupported",
                f"The file is {self.name}, which Vedette does not open; scan its contents or a "
                "screenshot of it.",
            )
        elif not scope.place:
            raise unknown_format(self.name)


def unknown_format(name: str = "of an unknown kind") -> InputError:
    """The error for a file that is not something Vedette looks for codes in."""
    return InputError(
        "input.unknown_format",
        f"The file is {name}; Vedette reads pictures, PDFs, mail, web pages, office documents "
        "and ZIP archives.",
    )


COMPOUND_FILE = Format("Outlook or Office file", "mail.outlook.read")
_PICTURE = Format("picture", "pictures.images.read")
_PDF = Format("PDF", "documents.pdf.read")
_ZIP = Format("archive or document", "archives.archive.read")
_MAILBOX = Format("mailbox", "mail.mailbox.read")
_MAIL = Format("mail", "mail.message.read")
_HTML = Format("web page", "markup.webpage.read")
_TEXT = Format("text", "text.read")

_SIGNATURES = {
    rb"%PDF-": _PDF,
    rb"PK(?:\x03\x04|\x05\x06)": _ZIP,
    rb"\x1f\x8b\x08": Format("gzip file", "archives.archive.read_gzip"),
    rb".{257}ustar[\0 ]": Format("tar archive", "archives.archive.read_tar"),
    rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": COMPOUND_FILE,
    rb"\x78\x9f\x3e\x22": Format("winmail.dat", "mail.tnef.read"),
    rb"\{\\rt": Format("RTF document", "documents.rtf.read"),
    rb"\x01\0\0\0.{36} EMF": Format("EMF picture", "pictures.metafile.read_emf"),
    rb"\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0\0[\x01\x03]": Format(
        "WMF picture", "pictures.metafile.read_wmf"
    ),
    rb"\xff\xfe|\xfe\xff": Format("text", "text.read_utf16"),
    rb"Rar!\x1a\x07": Format("a RAR archive"),
    rb"7z\xbc\xaf\x27\x1c": Format("a 7z archive"),
    rb"BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|MSCF\0": Format("a compressed archive"),
    rb"%!PS|\xc5\xd0\xd3\xc6": Format("PostScript"),
    rb"\xff\x0a|\0\0\0\x0cJXL ": Format("a JPEG XL picture"),
    rb"\x30.{1,4}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03|\s*-----BEGIN PGP MESSAGE": Format(
        "encrypted mail", "mail.message.refuse_encrypted"
    ),
    rb"\x30.{1,4}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02": Format("opaque S/MIME"),
    rb"ID3[\x02-\x04]|\xff[\xf3\xfb]|RIFF....WAVE|fLaC|#!AMR|....ftypM4A ": Format(
        "a sound recording", shows_pictures=False
    ),
    rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI ": Format("a video"),
    rb"(?:\0\x01\0\0|OTTO|true|ttcf)\0|wOF[F2]|.{34}LP\0\0": Format("a font", shows_pictures=False),
    rb"\0\x05\x16\x07|\0\0\0\x01Bud1": Format("macOS folder data", shows_pictures=False),
    rb"\x30\x82..\x30\x82": Format("a certificate", shows_pictures=False),
}
_SIGNED = re.compile(b"|".join(b"(%s)" % signature for signature in _SIGNATURES), re.DOTALL)

_HEAD_BYTES = 4096
_MAIL_HEAD_BYTES = 262_144
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
_BINARY_SHARE = 0.02
_HEADERS = re.compile(rb"[!-9;-~]+[ \t]*:.*(?:\n[^\r\n].*)*")
_MAX_PREAMBLE_LINES = 3
_SHORT_LINE = re.compile(rb"[^\n<]{0,200}\n")
_MAIL_HEADER = re.compile(
    rb"^(from|to|subject|date|received|message-id|return-path|mime-version|content-type)[ \t]*:",
    re.IGNORECASE | re.MULTILINE,
)
_SVG = re.compile(
    rb"(?><\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>|\s)*+<(?:\w+:)?svg\b", re.DOTALL
)
_HTML_TAG = re.compile(
    rb"<(?:!doctype html|html|body|div|table|img|svg|script|style|iframe|pre|span|font|p|br)[\s>/]",
    re.IGNORECASE,
)


def by_signature(content: bytes) -> Format | None:
    """The format that a file's first bytes declare, if they declare one."""
    if is_picture(content):
        return _PICTURE
    signature = _SIGNED.match(content)
    return (
        list(_SIGNATURES.values())[signature.lastindex - 1]
        if signature and signature.lastindex
        else None
    )


def identify(content: bytes) -> Format:
    """The format of a file. Its name is never asked: the sender chose that."""
    if declared := by_signature(content):
        return declared
    head = tidied(content[:_MAIL_HEAD_BYTES])
    if is_mbox(head):
        return _MAILBOX
    if mail_start(head) is not None:
        return _MAIL
    # PDF readers and Word both accept a file that has something else in front.
    if b"%PDF-" in content[:1024] and b"endobj" in content:
        return _PDF
    if b"PK\x03\x04" in content:
        return _ZIP
    if head[:15].upper() == b"BEGIN:VCALENDAR":
        return Format("invitation", "mail.invitation.read")
    if _SVG.match(head):
        return Format("SVG picture", "pictures.svg.read")
    sample = head[:_HEAD_BYTES]
    if len(_BINARY.findall(sample)) > _BINARY_SHARE * len(sample):
        raise unknown_format()
    return _HTML if _HTML_TAG.search(content) else _TEXT


def tidied(content: bytes) -> bytes:
    """Without what editors and exports add: a byte-order mark, blank lines, bare returns."""
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    return content if b"\n" in content else content.replace(b"\r", b"\n")


def mail_start(content: bytes) -> int | None:
    """Where a mail's headers begin. Apple Mail and some exports put a line or two before them."""
    start = 0
    for _ in range(_MAX_PREAMBLE_LINES + 1):
        headers = _HEADERS.match(content, start, _MAIL_HEAD_BYTES)
        names = {name.lower() for name in _MAIL_HEADER.findall(headers[0])} if headers else set()
        if len(names) > (2 if start else 1) or (b"content-type" in names and not start):
            return start
        if (line := _SHORT_LINE.match(content, start)) is None:
            break
        start = line.end()
    return None
