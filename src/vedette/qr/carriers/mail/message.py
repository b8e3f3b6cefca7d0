"""Reads a mail: its bodies, the pictures they show, and its attachments."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vedette.core.errors import InputError
from vedette.qr.carriers import text
from vedette.qr.carriers.damage import contained
from vedette.qr.carriers.drawn import glyphs
from vedette.qr.carriers.formats import by_signature, mail_start, tidied
from vedette.qr.carriers.mail import mime
from vedette.qr.carriers.markup import htmltree
from vedette.qr.carriers.markup.webpage import WebPage
from vedette.qr.carriers.parts import Gap
from vedette.qr.carriers.scope import MAX_TEXT_CHARACTERS, Findings, Part, Scope

_PLAIN_BODIES = ("text/plain", "text/rfc822-headers", "message/delivery-status")
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature")
# A detached signature is DER data with a few certificates in it.
_DER_SEQUENCE = b"\x30"


@dataclass(frozen=True)
class Attachment:
    """A file in a mail. `address` is what the body calls it by, such as "cid:logo"."""

    name: str
    content: bytes
    address: str = ""


def read(content: bytes, scope: Scope) -> Findings:
    """Everything in an RFC 5322 message, or in a web page saved as MHTML."""
    content = tidied(content)
    message = mime.parse_entity(content[mail_start(content) :])
    plain: list[str] = []
    markup: list[str] = []
    attachments: list[Attachment] = []
    gaps: list[Gap] = []
    try:
        for leaf in mime.leaves(message, scope):
            if isinstance(leaf, Gap):
                gaps.append(leaf)
                continue
            kind, data = leaf.headers.get_content_type(), leaf.content()
            charset = leaf.headers.get_content_charset()
            if kind in _SIGNATURES and data.startswith(_DER_SEQUENCE):
                continue
            if kind == "text/html" and not leaf.filename and not by_signature(data):
                markup.append(mime.decode_text(data, charset))
            elif kind in _PLAIN_BODIES and not leaf.filename and not by_signature(data):
                plain.append(mime.decode_text(data, charset))
            else:
                if kind == "text/plain" and charset and not by_signature(data):
                    recoded = mime.decode_text(data, charset)
                    # A sender may call anything text; what does not decode is passed on as it is.
                    data = data if "\ufffd" in recoded or "\0" in recoded else recoded.encode()
                name = leaf.filename or f"attachment {len(attachments) + 1}"
                attachments.append(Attachment(name, data, _address(leaf)))
    except InputError as error:
        gaps.append(scope.gap(error.code, error.message))
    yield from read_message(message.header("subject"), plain, markup, attachments, scope)
    yield from dict.fromkeys(gaps)


def read_message(
    subject: str,
    plain: Sequence[str],
    markup: Sequence[str],
    attachments: Sequence[Attachment],
    scope: Scope,
) -> Findings:
    """Everything in a mail of any file format, given its plain and HTML bodies and its files."""
    files = {
        attachment.address: attachment.content for attachment in attachments if attachment.address
    }
    scope = scope.beside(lambda: _words(subject, plain, markup))
    body_scope = scope.at("body")
    slices: set[bytes] = set()
    for body in plain:
        scope.budget.spend()
        yield from contained(text.examine(body, body_scope), body_scope, "text")
    for body in markup:
        scope.budget.spend()
        yield from contained(_read_page(body, files, slices, body_scope), body_scope, "web page")
    for attachment in attachments:
        if attachment.content not in slices:
            yield Part(attachment.content, scope.at(attachment.name))


def _words(subject: str, plain: Sequence[str], markup: Sequence[str]) -> str:
    bodies = itertools.chain(map(htmltree.visible_text, markup), plain)
    return "\n".join([subject, *(glyphs.prose(body[:MAX_TEXT_CHARACTERS]) for body in bodies)])


def _read_page(
    markup: str, files: Mapping[str, bytes], slices: set[bytes], scope: Scope
) -> Findings:
    page = WebPage(markup, files)
    yield from page.examine(scope)
    slices |= page.slices


def refuse_encrypted(content: bytes, scope: Scope) -> Findings:
    """S/MIME and OpenPGP need the recipient's private key."""
    raise InputError("input.encrypted", "The mail is encrypted; scan a decrypted copy.")


def _address(leaf: mime.Entity) -> str:
    content_id = leaf.header("content-id").strip("<> ")
    return f"cid:{content_id}" if content_id else leaf.header("content-location")
