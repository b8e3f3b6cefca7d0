"""Lists and reads the members of a ZIP file, within the limits."""

import io
import struct
import zlib
from collections.abc import Callable, Sequence
from errno import EIO, ESTALE
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from vedette.core.errors import InputError
from vedette.core.inputs import cannot_read, too_large
from vedette.core.limits import Limits

MAX_MEMBERS = 100_000
SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")

_ENCRYPTED = 0x1
_LITTER = frozenset(("__macosx", ".ds_store", "thumbs.db", "desktop.ini"))
_LITTER_STARTS = ("._", "~$", ".~lock.")
# zipfile and its forks let out whichever of these their code ran into.
_DAMAGE = (
    EOFError,
    KeyError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    struct.error,
    zlib.error,
)


def is_litter(path: str) -> bool:
    """Whether a system or an office program left this file behind, and nobody wrote it."""
    parts = path.replace("\\", "/").lower().split("/")
    return not _LITTER.isdisjoint(parts) or parts[-1].startswith(_LITTER_STARTS)


def check_method(method: int) -> None:
    """Refuse bzip2 and LZMA, which the library inflates without a bound on the output."""
    if method not in (ZIP_STORED, ZIP_DEFLATED):
        message = "The file is packed by a rare method; unpack it and scan it again."
        raise InputError("input.unsupported", message)


class Allowance:
    """The bytes that one input may still unpack to. Archives inside it share one."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._spent = 0

    def spend(self, size: int) -> None:
        """Count a member of this size, or refuse it."""
        if size > self.limits.max_bytes:
            raise too_large(self.limits.max_bytes)
        if self._spent + size > self.limits.max_expanded_bytes:
            raise InputError(
                "input.too_large",
                f"The archive unpacks to more than {self.limits.max_expanded_bytes:,} bytes; "
                "raise --max-expanded-bytes.",
            )
        self._spent += size


class Archive:
    """An open ZIP file. Each fault is an `InputError`.

    A fork of `zipfile` that reads AES can take its place: pass its class and its `BadZipFile`.
    """

    def __init__(
        self,
        source: bytes | IO[bytes],
        allowance: Allowance,
        *,
        opener: Callable[[IO[bytes]], Any] = ZipFile,
        bad_file: type[Exception] = BadZipFile,
    ) -> None:
        self._allowance = allowance
        self._damage = (bad_file, *_DAMAGE)
        # The library holds an object for each entry before they could be counted.
        if isinstance(source, bytes) and source.count(b"PK\x01\x02") > MAX_MEMBERS:
            raise _too_many()
        try:
            self._zip = opener(io.BytesIO(source) if isinstance(source, bytes) else source)
        except self._damage as error:
            raise _damaged() from error
        self.members: list[ZipInfo] = [
            entry for entry in self._zip.infolist() if not entry.filename.endswith(("/", "\\"))
        ]
        """Every file, in the archive's order."""
        if len(self.members) > MAX_MEMBERS:
            raise _too_many()

    def read(self, member: ZipInfo, passwords: Sequence[str] = ()) -> bytes:
        """One member, whole. If no password opens it, the error's code is `input.encrypted`."""
        if not _is_aes(member):
            check_method(member.compress_type)
        self._allowance.spend(member.file_size)
        if not member.flag_bits & _ENCRYPTED:
            try:
                return self._inflate(member, None)
            except self._damage as error:
                raise _damaged() from error
        for password in passwords:
            try:
                return self._inflate(member, password.encode(errors="surrogateescape"))
            except self._damage:
                continue  # One wrong password in 256 passes the first check and fails later.
        advice = "no password that was tried opens it" if passwords else "unpack it first"
        raise InputError("input.encrypted", f"The archive is encrypted; {advice}.")

    def _inflate(self, member: ZipInfo, password: bytes | None) -> bytes:
        try:
            with self._zip.open(member, pwd=password) as stream:
                # With a size, the library inflates no more than the member declares.
                content: bytes = stream.read(member.file_size + 1)
        except OSError as error:
            # The drive's fault is not the file's, and another attempt may succeed.
            if error.errno in (EIO, ESTALE):
                raise cannot_read(error) from error
            raise
        return content


def _is_aes(member: ZipInfo) -> bool:
    """`zipfile` shows the cipher in the place of the method; its forks show the method."""
    return member.compress_type == 99 and bool(member.flag_bits & _ENCRYPTED)


def _damaged() -> InputError:
    return InputError("input.damaged", "The file is damaged or cut off; get a new copy.")


def _too_many() -> InputError:
    message = f"The archive holds more than {MAX_MEMBERS:,} files; scan it in parts."
    return InputError("input.too_complex", message)
