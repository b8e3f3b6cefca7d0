"""The inputs that paths stand for: files, the files below folders, the messages of mailboxes."""

import re
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path

from vedette.core.inputs import Input, cannot_read, open_source, read_limited
from vedette.qr.carriers.mail.mailbox import is_mbox, split_mbox

_HEAD_BYTES = 1024
_BOOKKEEPING = re.compile(
    r"maildir(?:folder|size)|subscriptions|courier[a-z]+|\.(?:uidvalidity|mbsyncstate)"
    r"|dovecot(?:-(?:uid|key|acl)[\w.-]*|\.(?:list\.index|index|mailbox)(?:\.(?:log|cache|2))*)"
)


def inputs_of(files: Iterable[str | Input], max_bytes: int) -> Iterator[Input]:
    """Read, one at a time, what `walk` found. `-` is standard input."""
    for file in files:
        if isinstance(file, Input):
            yield file
            continue
        if _is_maildir_bookkeeping(Path(file)):
            continue
        try:
            with open_source(file) as stream:
                yield from _inputs_in(file, stream, max_bytes)
        except OSError as error:
            yield Input(file, cannot_read(error))


def _is_maildir_bookkeeping(path: Path) -> bool:
    """A mail server's own files, which lie beside the `cur` and `new` that hold the messages."""
    named = _BOOKKEEPING.fullmatch(path.name) is not None
    return named and all((path.parent / folder).is_dir() for folder in ("cur", "new"))


def _inputs_in(name: str, stream: BufferedReader, max_bytes: int) -> Iterator[Input]:
    if is_mbox(stream.peek(_HEAD_BYTES)):
        for number, message in enumerate(split_mbox(stream, max_bytes), start=1):
            yield Input(f"{name} > message {number}", message)
    else:
        yield Input(name, read_limited(stream, max_bytes))
