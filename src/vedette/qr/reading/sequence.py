"""Join the codes of a structured-append set into the one message that they hold."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vedette.qr.reading.found import Code, Part

_UTF8_CONTINUATION = bytes(range(0x80, 0xC0))
_FIRST_KANA, _LAST_KANA = "\u3040", "\u30ff"

_Member = tuple[int, Part]
"""A part, after its code's position in the caller's list."""


@dataclass(frozen=True)
class Joined:
    """One message: an ordinary code, or all that was found of a set."""

    payload: str
    members: tuple[int, ...]
    """Positions of its codes, in the order of the message; repeats are included."""
    missing: int
    """How many parts were not found."""


def join_parts(codes: Sequence[Code]) -> list[Joined]:
    """The messages that the codes hold, in the order of their first codes."""
    messages = []
    sets: dict[tuple[int, int], list[list[_Member]]] = {}
    for position, code in enumerate(codes):
        part = code.part
        if part is None or part.index >= part.count:
            messages.append(Joined(code.payload, (position,), missing=0))
            continue
        # The parity is one byte, so two sets can share it; they then differ in some part.
        alike = sets.setdefault((part.count, part.parity), [])
        members = next((members for members in alike if _fits(part, members)), None)
        if members is None:
            alike.append([(position, part)])
        else:
            members.append((position, part))
    messages += [_join(members, codes) for alike in sets.values() for members in alike]
    return sorted(messages, key=lambda message: min(message.members))


def _fits(part: Part, members: list[_Member]) -> bool:
    return all(other.index != part.index or other == part for _, other in members)


def _join(members: list[_Member], codes: Sequence[Code]) -> Joined:
    members = sorted(members, key=lambda member: member[1].index)
    payloads = {part: codes[position].payload for position, part in members}
    runs = groupby(enumerate(payloads), key=lambda item: item[1].index - item[0])
    payload = "".join(_decode({part: payloads[part] for _, part in run}) for _, run in runs)
    missing = members[0][1].count - len(payloads)
    return Joined(payload, tuple(position for position, _ in members), missing)


def _decode(payloads: dict[Part, str]) -> str:
    """The text of consecutive parts. A character may be cut between two, so bytes are joined."""
    first, last = next(iter(payloads)), next(reversed(payloads))
    content = b"".join(part.content for part in payloads)
    whole_end = last.index == last.count - 1
    apart = "".join(payloads.values())

    def attempt(encoding: str, content: bytes) -> str | None:
        try:
            return codecs.getincrementaldecoder(encoding)().decode(content, final=whole_end)
        except UnicodeDecodeError:
            return None

    if text := attempt("utf-8", content.lstrip(_UTF8_CONTINUATION) if first.index else content):
        return text
    # Much Latin-1 is valid Shift-JIS as well, so that takes a sign of Japanese.
    text = attempt("cp932", content)
    if text and any(
        _FIRST_KANA <= letter <= _LAST_KANA or (not letter.isascii() and letter in apart)
        for letter in text
    ):
        return text
    return apart
