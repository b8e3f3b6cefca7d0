"""From lines to paragraphs, whether or not the lines were wrapped."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from vedette.essay.cleaning.draft import Kind

_LINE = re.compile(
    r"(?P<indent>[ \t]*+)(?P<quote>(?:>[ \t]*+)*+)"
    r"(?:(?P<hashes>#{1,6}[ \t]++)|(?P<bullet>(?:[-+*\u2022]|\d{1,2}[.)])[ \t]++))?"
    r"(?P<text>[^\n]*)\n?"
)
_RULE = re.compile(r"[-=_*~#+|: ]*")
_FENCES = ("```", "~~~")
_SMALL_WORDS = frozenset(
    "a an the and but or nor for so yet of in on at to by as vs is with from into over".split()
)
_MAX_WIDTH = 200
_BLOCK_INDENT = 4
# A line this long that stops in mid-sentence was wrapped, whatever the rest of the text does.
_LONG_LINE = 60


@dataclass(slots=True)
class Line:
    """One line that holds text. `start` and `end` leave out its marks and margins."""

    text: str
    start: int
    end: int
    width: int
    indent: int
    gap: int
    """Empty lines above it."""
    bullet: int | None
    """Where its list mark starts."""
    kind: Kind | None
    """What its marks say that it is."""


@dataclass(slots=True)
class Paragraph:
    """Lines that run on. `kind` is None for prose."""

    lines: list[Line]
    kind: Kind | None
    text: str = field(init=False)
    words: int = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join(line.text for line in self.lines)
        self.words = len(self.text.split())

    @property
    def indented(self) -> bool:
        """Whether every line stands in from the margin."""
        return all(line.indent >= _BLOCK_INDENT for line in self.lines)


def ends_sentence(text: str) -> bool:
    """Whether a full stop or its like comes last, but for closing marks."""
    return text.rstrip("\"')] ").endswith((".", "!", "?"))


def title_case(text: str) -> bool:
    """Whether no word but the small ones begins in lower case."""
    return not any(word[0].islower() and word not in _SMALL_WORDS for word in text.split())


def paragraphs_of(text: str) -> list[Paragraph]:
    """The paragraphs of a normalised text, with the kinds that Markdown's marks give them."""
    lines = _lines(text)
    width, spacing = _wrapping(lines)
    groups: list[list[Line]] = []
    for line in lines:
        if not (groups and _runs_on(groups[-1], line, width, spacing)):
            groups.append([line])
            continue
        if line.bullet is not None:
            # A dash or a number that the wrapping happened to put first.
            line.start, line.text = line.bullet, text[line.bullet : line.end]
        groups[-1].append(line)
    return [Paragraph(group, group[0].kind) for group in groups]


def _lines(text: str) -> list[Line]:
    lines: list[Line] = []
    gap, fenced = 0, False
    for match in _LINE.finditer(text):
        content = match["text"].rstrip()
        # Writers put bare tildes between scenes, so those open no code.
        if content.startswith(_FENCES) and " " not in content and (fenced or content.strip("~")):
            fenced, content = not fenced, ""
        if _RULE.fullmatch(content) and not (content == "-" and lines and not gap):
            gap += 1
            continue
        start = match.start("text")
        end = start + len(content)
        bullet = match.start("bullet") if match["bullet"] else None
        kind = Kind.CODE if fenced else _marked(match, content)
        indent = len(match["indent"].expandtabs(_BLOCK_INDENT))
        lines.append(Line(content, start, end, end - match.start(), indent, gap, bullet, kind))
        gap = 0
    return lines


def _marked(match: re.Match[str], content: str) -> Kind | None:
    if match["quote"]:
        return Kind.QUOTATION
    if match["hashes"]:
        return Kind.HEADING
    return Kind.TABLE if content[0] == "|" == content[-1] else None


def _wrapping(lines: list[Line]) -> tuple[int, int]:
    """The width at which the lines were wrapped, or 0, and the empty lines between them."""
    width, remaining = 0, sum(line.width for line in lines) / 2
    for width in sorted(line.width for line in lines):
        if (remaining := remaining - width) <= 0:
            break
    if width > _MAX_WIDTH:
        return 0, 0

    full = [(line, below) for line, below in pairwise(lines) if line.width >= 0.8 * width]
    gaps = sorted(below.gap for line, below in full if not ends_sentence(line.text))
    if len(gaps) < max(2, 0.4 * len(full)):
        return 0, 0
    return width, gaps[len(gaps) // 2]


def _runs_on(above: list[Line], line: Line, width: int, spacing: int) -> bool:
    last = above[-1]
    if line.kind is not last.kind or line.kind in (Kind.HEADING, Kind.TABLE):
        return False
    ended = ends_sentence(last.text)
    if line.bullet is not None and (ended or last.text[-1] == ":" or above[0].bullet is not None):
        return False
    broken = not ended and line.bullet is None and line.text[0].islower()
    if not width or line.gap > spacing:
        return broken and last.width >= _LONG_LINE and not title_case(last.text)
    if ended and (line.indent > last.indent + 1 or _stands_alone(line, width)):
        return False
    if len(above) == 1 and titles(last.text, line.text):
        return False
    with_next_word = last.width + 1 + len(line.text.split(maxsplit=1)[0])
    return with_next_word > (0.5 if broken else 0.85) * width


def titles(line: str, below: str) -> bool:
    """Whether a line is a title that happens to fill the width."""
    if ends_sentence(line) or not below[0].isupper() or line.isupper():
        return False
    return line.rsplit(maxsplit=1)[-1].istitle() and title_case(line) and not title_case(below)


def _stands_alone(line: Line, width: int) -> bool:
    return line.width < 0.7 * width and not ends_sentence(line.text) and title_case(line.text)
