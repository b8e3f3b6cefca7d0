"""A verdict as mail headers, and a message with those in place of any forged ones."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from vedette.cli.text import defang
from vedette.qr.judging.secrets import mask_secrets
from vedette.qr.judging.verdict import LEVELS, Label

Headers = list[tuple[str, str]]

NOT_SCANNED = "NOT_SCANNED"
_MAX_REASONS, _MAX_VALUE_CHARACTERS, _LINE_CHARACTERS = 5, 400, 78

_END_OF_HEADERS = re.compile(rb"(?:\A|\n)\r?\n")
# A mailbox's separator stays first, and an indented line would continue our last header.
_SEPARATOR = re.compile(rb"\AFrom (?![ \t]*:).*\n")
_BEFORE_HEADERS = re.compile(rb"(?:%s)?(?>[ \t].*\n)*+" % _SEPARATOR.pattern)
_OURS = rb"X-Vedette-[!-9;-~]*+[ \t]*+:.*+(?>\n[ \t].*+)*+"
_FORGED = re.compile(rb"^\r*+%s\n?" % _OURS, re.IGNORECASE | re.MULTILINE)
# Some readers start a new line after a lone carriage return too.
_FORGED_AFTER_RETURN = re.compile(rb"\r%s" % _OURS, re.IGNORECASE)


def headers_for(report: Mapping[str, Any]) -> Headers:
    """From a report's JSON. One of another shape raises LookupError, TypeError or ValueError."""
    reasons = [(reason["code"], reason["message"]) for reason in report["reasons"]]
    if report["status"] == "unreadable":
        return not_scanned(*reasons[0])
    label, codes = Label(report["label"]), report["details"]["codes"]
    headers = [("Status", report["status"]), ("Label", label), ("Level", LEVELS[label])]
    if report["score"] is not None:
        # Rounded down, so that a score never seems to reach a threshold that it did not.
        headers.append(("Score", f"{int(report['score'] * 100 + 1e-9) / 100:.2f}"))
    headers.append(("Codes", str(len(codes))))
    if worst := [c for c in codes if c["label"] == label and c["score"] == report["score"]]:
        headers.append(("Payload", defang(mask_secrets(worst[0]["payload"]))))
    if label is not Label.NO_CODE:
        headers += [_reason(code, message) for code, message in reasons[:_MAX_REASONS]]
    return [(name, _plain(value)) for name, value in headers]


def not_scanned(code: str, message: str) -> Headers:
    """For a message that passes unexamined."""
    headers = [("Status", "not-scanned"), ("Label", NOT_SCANNED), ("Level", "inconclusive")]
    return [(name, _plain(value)) for name, value in (*headers, _reason(code, message))]


def _reason(code: str, message: str) -> tuple[str, str]:
    return "Reason", f"{code}; {defang(message)}"


def _plain(value: str) -> str:
    """Printable ASCII. `=?` would start an encoded word, which can hold a line break."""
    escaped = value.replace("\u2022", "*").encode("unicode_escape").decode().replace("=?", "=\\?")
    fits = len(escaped) <= _MAX_VALUE_CHARACTERS
    return escaped if fits else f"{escaped[: _MAX_VALUE_CHARACTERS - 3]}..."


def without_separator(message: bytes) -> bytes:
    """One mail, so that a line of its body cannot pass for the start of a mailbox's next."""
    separator = _SEPARATOR.match(message)
    return message[separator.end() :] if separator else message


def headers_end(message: bytes | bytearray) -> int | None:
    """Where the body begins, if that is within `message`."""
    blank_line = _END_OF_HEADERS.search(message)
    return blank_line.end() if blank_line else None


def stamped(message: bytes, headers: Headers) -> list[bytes | memoryview]:
    """The pieces of `message` with `headers` on top, and all else as it was."""
    if b"\n" not in message and b"\r" in message:
        # With returns for line ends, one forged header would take the whole message with it.
        pieces = stamped(message.replace(b"\r", b"\n"), headers)
        return [b"".join(pieces).replace(b"\n", b"\r")]
    end = headers_end(message) or len(message)
    head = _FORGED.sub(b"", message[:end])
    head = _FORGED_AFTER_RETURN.sub(lambda forged: b"\r" * forged[0].endswith(b"\r"), head)
    before = _BEFORE_HEADERS.match(head)
    start = before.end() if before else 0
    first_line = head[start : head.find(b"\n", start) + 1] or message[: message.find(b"\n") + 1]
    newline = "\r\n" if first_line.endswith(b"\r\n") else "\n"
    lines = (line for name, value in headers for line in _folded(f"X-Vedette-{name}:", value))
    ours = "".join(line + newline for line in lines).encode("ascii")
    return [head[:start], ours, head[start:], memoryview(message)[end:]]


def _folded(name: str, value: str) -> list[str]:
    return textwrap.wrap(
        value,
        _LINE_CHARACTERS,
        initial_indent=f"{name} ",
        subsequent_indent=" ",
        break_long_words=False,
        break_on_hyphens=False,
    )
