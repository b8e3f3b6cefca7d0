"""Lists and extracts the members of a ZIP file, even one that has lost its directory."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import pyzipper

from vedette.core.archives import check_method
from vedette.core.errors import InputError
from vedette.qr.carriers.damage import damaged, locked
from vedette.qr.carriers.scope import PART_BYTES, Scope

_LOCAL_SIGNATURE = b"PK\x03\x04"
_LOCAL_HEADER = struct.Struct("<6xHH8xIIHH")
_ENCRYPTED, _SIZES_FOLLOW = 0x1, 0x8
_CHUNK_BYTES = 65_536


@dataclass(frozen=True)
class Member:
    """A file in an archive. `extract` raises `InputError` if it cannot be had."""

    name: str
    extract: Callable[[], bytes]


def members(content: bytes, scope: Scope) -> tuple[list[Member], bool]:
    """The files of an archive, and whether its directory was there to vouch for the list."""
    # The library holds an object for each entry before any limit could be checked.
    scope.budget.spend(PART_BYTES * content.count(b"PK\x01\x02"))
    try:
        archive = pyzipper.AESZipFile(io.BytesIO(content))
        entries = archive.infolist()
    except (pyzipper.BadZipFile, NotImplementedError, ValueError, struct.error):
        entries = None
    # With its own directory cut off, an archive may still end in that of a member.
    if entries is not None and _starts_at(entries) <= max(content.find(_LOCAL_SIGNATURE), 0):
        files = (entry for entry in entries if not entry.filename.endswith("/"))
        return [
            Member(e.filename, partial(_extract, archive, e, content, scope)) for e in files
        ], True
    salvaged = list(_salvage(content, scope))
    if not salvaged:
        raise damaged("archive or document")
    return salvaged, False


def _starts_at(entries: list[pyzipper.ZipInfo]) -> int:
    return int(min((entry.header_offset for entry in entries), default=0))


def _extract(
    archive: pyzipper.AESZipFile, entry: pyzipper.ZipInfo, content: bytes, scope: Scope
) -> bytes:
    scope.check_size(entry.file_size)
    check_method(entry.compress_type)
    if not entry.flag_bits & _ENCRYPTED:
        try:
            return drain(archive.open(entry), scope)
        except pyzipper.BadZipFile:
            # Word opens a part whose checksum or second name is wrong.
            return _read_local(content, entry.header_offset, scope)[0]
    for password in scope.passwords:
        try:
            return drain(archive.open(entry, pwd=password.encode()), scope)
        except (RuntimeError, pyzipper.BadZipFile, zlib.error):
            continue  # One wrong password in 256 passes the first check and fails later.
    raise locked("archive", scope)


def drain(stream: IO[bytes] | io.BufferedIOBase, scope: Scope) -> bytes:
    """Read a stream that inflates, stopping at the limits."""
    output = io.BytesIO()
    with stream:
        while chunk := stream.read(_CHUNK_BYTES):
            _append(output, chunk, scope)
    return output.getvalue()


def _append(output: io.BytesIO, chunk: bytes, scope: Scope) -> None:
    output.write(chunk)
    scope.budget.spend(len(chunk))
    scope.check_size(output.tell())


def _salvage(content: bytes, scope: Scope) -> Iterator[Member]:
    """Walk the headers that stand before each member, as Word does when it repairs a file."""
    position = 0
    while (
        0
        <= (start := content.find(_LOCAL_SIGNATURE, position))
        <= len(content) - _LOCAL_HEADER.size
    ):
        scope.budget.spend(PART_BYTES)
        name_start = start + _LOCAL_HEADER.size
        name_bytes = _LOCAL_HEADER.unpack_from(content, start)[4]
        name = content[name_start : name_start + min(name_bytes, PART_BYTES)].decode(
            "utf-8", "replace"
        )
        try:
            data, position = _read_local(content, start, scope)
        except InputError as error:
            position = name_start
            yield Member(name, partial(_fail, error.code, error.message))
        else:
            yield Member(name, partial(bytes, data))


def _fail(code: str, message: str) -> bytes:
    raise InputError(code, message)


def _read_local(content: bytes, start: int, scope: Scope) -> tuple[bytes, int]:
    """The member whose own header is at `start`, and where it ends."""
    if not 0 <= start <= len(content) - _LOCAL_HEADER.size:
        raise damaged("file")
    flags, method, size, _, name_bytes, extra_bytes = _LOCAL_HEADER.unpack_from(content, start)
    position = start + _LOCAL_HEADER.size + name_bytes + extra_bytes
    if flags & _ENCRYPTED:
        raise InputError("input.encrypted", "The archive is encrypted and damaged; get a new copy.")
    check_method(method)
    if method == pyzipper.ZIP_STORED:
        end = content.find(b"PK\x07\x08", position) if flags & _SIZES_FOLLOW else position + size
        # A search that fails has cost as much as reading the rest of the file.
        scope.budget.spend(len(content) if end < 0 else min(end - position, len(content)))
        if not position <= end <= len(content):
            raise damaged("file")
        return content[position:end], end
    inflater, output = zlib.decompressobj(-zlib.MAX_WBITS), io.BytesIO()
    try:
        while not inflater.eof and (chunk := content[position : position + PART_BYTES]):
            position += len(chunk)
            _append(output, inflater.decompress(chunk), scope)
    except zlib.error as error:
        raise damaged("file") from error
    if not inflater.eof:
        raise damaged("file")
    return output.getvalue(), position - len(inflater.unused_data)
