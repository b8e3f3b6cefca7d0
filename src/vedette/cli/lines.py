"""A list with one entry on each line."""

from collections.abc import Iterator
from io import TextIOWrapper

from vedette.core.errors import InputError
from vedette.core.inputs import cannot_read, open_source

_HEAD_BYTES = 512


def read_lines(path: str, max_characters: int) -> Iterator[str]:
    """The lines of a UTF-8 file that are not blank; `-` is standard input.

    A longer line is cut to one character over the limit, and bytes that are not UTF-8 come out as
    surrogates, so that the caller can refuse those lines and go on.
    """
    try:
        with open_source(path) as stream:
            head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
            if head.count(0) > len(head) / 4:
                message = f"{path} is not UTF-8 text. If it is UTF-16, save it as UTF-8."
                raise InputError("input.not_text", message)
            file = TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
            while line := file.readline(max_characters + 1):
                if len(line) > max_characters and not line.endswith("\n"):
                    while (rest := file.readline(max_characters)) and not rest.endswith("\n"):
                        pass
                    yield line
                elif not line.isspace():
                    yield line.strip()
    except OSError as error:
        refusal = cannot_read(error)
        raise InputError(refusal.code, f"{path}: {refusal}") from error
