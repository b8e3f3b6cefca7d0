"""`qr filter`: whatever the scan does, the mail passes."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from vedette.cli.qr.stamp import (
    Headers,
    headers_end,
    headers_for,
    not_scanned,
    stamped,
    without_separator,
)
from vedette.core.errors import InputError, VedetteError
from vedette.core.inputs import Input, open_source, too_large
from vedette.core.limits import Limits

Scan = Callable[[bytes], Mapping[str, Any]]
"""From a message to its report's JSON."""

_TRY_AGAIN_LATER = 75
"""EX_TEMPFAIL, on which mail servers keep the message."""
_CHUNK_BYTES = 1 << 20
_STDOUT, _STDERR = 1, 2


def here(
    limits: Limits, passwords: Sequence[str], model: Path | None, *, cache: bool, online: bool
) -> Scan:
    """A scan in a process of its own, which may crash or hang."""

    def scan(message: bytes) -> Mapping[str, Any]:
        from vedette.bulk.pool import Failure, run_isolated
        from vedette.cli.qr.scanning import QrJob

        job = QrJob(limits, passwords, judge=True, model=model, cache=cache, online=online)
        mail = Input("mail", message)
        [result] = run_isolated(job.report, [mail], workers=1, seconds=job.seconds)
        if isinstance(result, Failure):
            result = job.unreadable(result.name, result.cause)
        return result.to_dict()

    return scan


def run(scan: Scan, max_bytes: int) -> int:
    """Filter standard input, and return the exit code."""
    try:
        with open_source("-") as source, os.fdopen(os.dup(_STDOUT), "wb") as output:
            # Whatever a library prints must not land in the mail.
            os.dup2(_STDERR, _STDOUT)
            start = bytearray()
            # Past the limit the rest only flows through, but all headers must be seen.
            while (len(start) <= max_bytes or headers_end(start) is None) and (
                chunk := source.read(max(_CHUNK_BYTES, len(start) // 4))
            ):
                start += chunk
            message = bytes(start)
            del start
            output.writelines(stamped(message, _verdict(scan, message, max_bytes)))
            shutil.copyfileobj(source, output)
    except OSError as error:
        sys.stderr.write(f"Error: the mail was not passed on: {error.strerror}.\n")
        return _TRY_AGAIN_LATER
    return 0


def _verdict(scan: Scan, message: bytes, max_bytes: int) -> Headers:
    try:
        if len(message) > max_bytes:
            raise too_large(max_bytes)
        return headers_for(scan(without_separator(message)))
    except InputError as error:
        return not_scanned(error.code, error.message)
    except Exception as error:  # noqa: BLE001 - no fault of ours may hold up mail
        from vedette.core.text import printable

        # The cause may name this machine's files, so it goes to the log and not to the reader.
        cause = str(error) if isinstance(error, VedetteError) else type(error).__name__
        with suppress(OSError):
            os.write(_STDERR, f"The mail was not scanned: {printable(cause)}\n".encode())
        return not_scanned("filter.failed", "The scanner failed; its log says why.")
