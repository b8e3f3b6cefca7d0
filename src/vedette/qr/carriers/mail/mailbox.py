"""Splits an mbox file into its messages without holding more than one."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from vedette.qr.carriers.scope import Findings, Part, Scope

_START = re.compile(rb"From [^\n]*\n>?[!-9;-~]+:")
# Not every writer escapes a sentence that starts with "From ", but a separator has a time of day.
_SEPARATOR = re.compile(rb"From (?:.{0,400}\d:\d\d.*|-?|\S+@\S+|MAILER-DAEMON)\s*")
_ESCAPED = re.compile(rb">+From ")
_MAX_LINE_BYTES = 65_536


def is_mbox(head: bytes) -> bool:
    """Whether a file that starts with these bytes (a kilobyte is enough) is a mailbox."""
    return _START.match(head) is not None


def split_mbox(stream: BinaryIO, max_bytes: int) -> Iterator[bytes]:
    """Each message of a mailbox. One that is longer than `max_bytes` is cut to one byte more."""
    message = bytearray()
    stream.readline(_MAX_LINE_BYTES)
    at_line_start = True
    while line := stream.readline(_MAX_LINE_BYTES):
        if at_line_start and line.startswith(b"From ") and _SEPARATOR.fullmatch(line[:500]):
            yield bytes(message)
            message.clear()
        else:
            start = int(at_line_start and _ESCAPED.match(line) is not None)
            message += line[start : start + max_bytes + 1 - len(message)]
        at_line_start = line.endswith(b"\n")
    yield bytes(message)


def read(content: bytes, scope: Scope) -> Findings:
    """The messages of a mailbox that is itself a part of an input."""
    for number, message in enumerate(split_mbox(io.BytesIO(content), len(content)), start=1):
        yield Part(message, scope.at(f"message {number}"))
