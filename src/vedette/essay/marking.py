"""An essay's text for a page: in runs, each marked as a passage, as left out, or not at all."""

import re
from collections.abc import Iterator

from vedette.essay.results import Findings

PASSAGE, LEFT_OUT = "passage", "left-out"

_RUN = re.compile(b"\0+|\1+|\2+")
_UNUSUAL = re.compile("\r\n|[^\t\n -~]")
_LINE_BREAKS = frozenset(("\r\n", *"\r\v\f\x85\u2028\u2029"))


def runs(text: str, findings: Findings) -> Iterator[tuple[str, str]]:
    """The mark, or "", and the words of each run. What was left out is never in a passage."""
    marks = bytearray(len(text))
    for passage in findings.passages:
        marks[passage.start : passage.end] = b"\1" * (passage.end - passage.start)
    for part in findings.left_out:
        marks[part.start : part.end] = b"\2" * (part.end - part.start)
    for run in _RUN.finditer(marks):
        words = _UNUSUAL.sub(_readable, text[run.start() : run.end()])
        yield ("", PASSAGE, LEFT_OUT)[marks[run.start()]], words


def _readable(match: re.Match[str]) -> str:
    """Without direction marks and their like, which would act instead of show."""
    if match[0] in _LINE_BREAKS:
        return "\n"
    return match[0] if match[0].isprintable() else " " * match[0].isspace()
