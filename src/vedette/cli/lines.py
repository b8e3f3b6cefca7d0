"""A list with one entry on each line."""

import sys
from collections.abc import Iterator

from vedette.core.errors import InputError
from vedette.core.inputs import cannot_read


def read_lines(path: str, max_characters: int) -> Iterator[str]:
    """The lines of a UTF-8 file that are not blank; `-` is standard input.

    A longer line is cut to one character over the limit, and bytes that are not UTF-8 come out as
    surrogates, so that the caller can refuse those lines and go on.
    """
    source = sys.stdin.fileno() if path == "-" else path
    try:
        with open(
            source, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-"
        ) as file:
            while line := file.readline(max_characters + 1):
                if "\0" in line:
                    message = f"{path} is not UTF-8 text. If it is UTF-16, save it as UTF-8."
                    raise InputError("input.not_text", message)
                if len(line) > max_characters and not line.endswith("\n"):
                    while (rest := file.readline(max_characters)) and not rest.endswith("\n"):
                        pass
                    yield line
                elif not line.isspace():
                    yield line.strip()
    except OSError as error:
        refusal = cannot_read(error)
        raise InputError(refusal.code, f"{path}: {refusal}") from error
