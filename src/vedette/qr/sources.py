"""The inputs that paths stand for: files, the files below folders, the messages of mailboxes."""

from collections.abc import Iterable, Iterator
from io import BufferedReader

from vedette.core.inputs import Input, cannot_read, open_source, read_limited
from vedette.qr.carriers.mail.mailbox import is_mbox, split_mbox

_HEAD_BYTES = 1024


def inputs_of(files: Iterable[str | Input], max_bytes: int) -> Iterator[Input]:
    """Read, one at a time, what `walk` found. `-` is standard input."""
    for file in files:
        if isinstance(file, Input):
            yield file
            continue
        try:
            with open_source(file) as stream:
                yield from _inputs_in(file, stream, max_bytes)
        except OSError as error:
            yield Input(file, cannot_read(error))


def _inputs_in(name: str, stream: BufferedReader, max_bytes: int) -> Iterator[Input]:
    if is_mbox(stream.peek(_HEAD_BYTES)):
        for number, message in enumerate(split_mbox(stream, max_bytes), start=1):
            yield Input(f"{name} > message {number}", message)
    else:
        yield Input(name, read_limited(stream, max_bytes))
