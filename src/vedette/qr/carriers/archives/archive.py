"""Reads archives, and hands those that are office documents to their own reader."""

import gzip
import io
import tarfile

from vedette.qr.carriers.archives import zipped
from vedette.qr.carriers.damage import contained, damaged
from vedette.qr.carriers.documents import office
from vedette.qr.carriers.scope import PART_BYTES, Findings, Part, Scope


def read(content: bytes, scope: Scope) -> Findings:
    """The members of a ZIP file."""
    members, listed = zipped.members(content, scope)
    if office.is_document(members):
        yield from office.read_members(members, scope)
    else:
        for member in members:
            inner = scope.at(member.name)
            yield from contained(_part(member, inner), inner, "file")
    if not listed:
        yield scope.gap(
            "input.damaged",
            "The archive or document has lost its list of contents, so parts of it may be "
            "missing; get a new copy.",
            unless_code_found=True,
        )


def read_gzip(content: bytes, scope: Scope) -> Findings:
    """The one file in a gzip stream, such as a compressed SVG."""
    yield Part(zipped.drain(gzip.GzipFile(fileobj=io.BytesIO(content)), scope), scope)


def read_tar(content: bytes, scope: Scope) -> Findings:
    """The regular files of a tar archive."""
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for entry in archive:
                scope.budget.spend(PART_BYTES)
                if entry.isfile() and (stream := archive.extractfile(entry)):
                    yield Part(zipped.drain(stream, scope), scope.at(entry.name))
    except tarfile.TarError as error:
        raise damaged("tar archive") from error


def _part(member: zipped.Member, scope: Scope) -> Findings:
    yield Part(member.extract(), scope)
