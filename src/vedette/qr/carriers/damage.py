"""Turns the many ways in which parsers refuse bad bytes into one error."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from vedette.core.errors import InputError
from vedette.qr.carriers.scope import Findings, Scope

# Pillow, olefile, pdfium and the standard library's parsers have no common error: on malformed
# input they let out whichever of these their code ran into.
_PARSER_ERRORS = (
    ArithmeticError,
    AssertionError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
    zlib.error,
)


def damaged(kind: str) -> InputError:
    """The error for a file of a known kind that cannot be parsed."""
    return InputError("input.damaged", f"The {kind} is damaged or cut off; get a new copy.")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Raise `InputError` for whatever a parser raises inside."""
    try:
        yield
    except MemoryError as error:
        raise InputError("input.too_large", f"The {kind} is too large for the memory.") from error
    except _PARSER_ERRORS as error:
        raise damaged(kind) from error


def contained(findings: Findings, scope: Scope, kind: str) -> Findings:
    """Pass findings on; a failure among them becomes a gap, so that their siblings go on."""
    try:
        with parsing(kind):
            yield from findings
    except InputError as error:
        yield scope.gap(error.code, error.message)


def locked(kind: str, scope: Scope) -> InputError:
    """The error for something that none of the given passwords opens."""
    advice = "no --password that was given opens it" if scope.passwords else "give --password"
    return InputError("input.encrypted", f"The {kind} is encrypted; {advice}.")


def sealed_document() -> InputError:
    """The error for an encrypted office document, which --password does not open."""
    return InputError(
        "input.encrypted", "The document is encrypted; scan a copy saved without a password."
    )
