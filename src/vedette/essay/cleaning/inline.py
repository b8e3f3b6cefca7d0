"""What is taken out of running text: Markdown's marks, citations, quotations, odd spacing."""

import re
from collections.abc import Iterable

from vedette.essay.cleaning.draft import Draft, Edit, Kind, LeftOut

MAX_OWN_QUOTED_WORDS = 5
"""Quotation marks around so few words give a title or a turn of phrase, and the words stay."""

# Each pattern starts with a character or a set of them, which `re` finds quickly.
_MARKS = re.compile(
    r"[*_`\\<~](?:"
    r"(?<=\*)(?:\*++|(?=\S)|(?<=\S\*))"
    r"|(?<=_)(?:(?<![^\W_]_)_*+|(?<!__)_*+(?![^\W_]))"
    r"|(?<=`)(?<!``)(?!`)(?!(?<=\w`)\w)"
    r"|(?<=\\)(?=[-!#.()\[\]*_$&+>])"
    r"|(?<=<)/?(?:em|strong|[biup]|br ?/?|sup|sub)>"
    r"|(?<=~)(?<!~~)~(?!~))"
)
_LINK = re.compile(r"!?\[([^\[\]]{0,300}+)\]\([^()\s]{1,500}+(?: \"[^\"\n]{0,200}\")?\)")

_BRACKETS = re.compile(r"[(\[]([^()\[\]\n]{1,300}+)[)\]]")
_YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?|n\.d\.)"
_PAGES = r"(?:(?:pp?|pg|paras?|paragraphs?|pages?|lines?)\.? ?)?\d{1,4}(?: ?- ?\d{1,4})?"
# Before Python 3.11.5 a possessive repeat of a group can end in the wrong place; (?>...) cannot.
_NAME = r"(?:[A-Z][\w'.-]*+|\"[^\"]++\"|et al\.?|and|&|of|for|the|van|von|de)"
_SOURCE = re.compile(
    rf"(?:(?:see(?: also)?|e\.g\.|cf\.|qtd\. in|as cited in),? )?(?>(?:{_NAME},? )+)"
    rf"(?:{_YEAR}|{_PAGES})(?>(?:[,:] ?(?:{_YEAR}|{_PAGES}))*)"
    rf"|{_YEAR}(?:[,:] ?{_PAGES})?|(?=[pl]){_PAGES}|[Ii]bid\b.*"
)
_NUMBERED = re.compile(r"\^\w+|\d{1,3}(?>(?: ?[,;-] ?\d{1,3})*)")
_LAST_BRACKETS = re.compile(r"[.!?]\"? ?\(([^()]{1,300}+)\)$")

# A mark opens or closes by the side on which its words stand, so a stray one pairs with nothing.
_QUOTED = re.compile(
    r"[\"'](?<![\w.!?][\"'])(?<!'')(?=[\w.\['\"])(?:"
    r"(?<=\")[^\"\n]++(?:(?<!\s)|(?<=[.,!?-] ))\"(?!\w)"
    r"|(?<=')(?>(?:[^'\n]++|(?<=\w)'(?=\w)"
    r"|(?<=s)'(?= [a-z](?>(?:[^'\n]|\b'\b){0,300})(?<!\s)'(?!\w)))+)(?<!\s)'(?!\w))"
)
_PUNCTUATION = re.compile(r"[,.;:!?]*")
_DASHES = re.compile(r"--+")
_SPACED = re.compile(r" (?<=\S ) *+(?=[,;:!?)]|\.(?!\d)|'(?:s|re|ve|ll|m|d)\b|n't\b)|(?<=\() ++")
_UNSPACED = re.compile(
    r"[,;.!?](?<=[a-z)%][,;.!?])(?:(?<!\.)(?=[A-Za-z])"
    r"|(?<!\b[a-z]\.)(?<!www\.)(?=[A-Za-z])(?!(?:com|org|net|edu|gov|co|ac|uk|html?|pdf|D)\b))"
)


def strip_marks(draft: Draft) -> None:
    """Take out Markdown's emphasis, and of a link all but its words."""
    if "](" in draft.text:
        edits: list[Edit] = []
        for link in _LINK.finditer(draft.text):
            kept = link.span(1) if link[0][0] == "[" else (link.end(), link.end())
            edits += ((link.start(), kept[0], ""), (kept[1], link.end(), ""))
        draft.edit(edits)
    draft.replace(_MARKS, "")


def ends_in_citation(text: str) -> bool:
    """Whether a citation follows the last full stop."""
    last = _LAST_BRACKETS.search(text[-320:])
    return bool(last and (last[1].isdigit() or _cites(last[1])))


def citations(draft: Draft) -> list[tuple[int, int]]:
    """Where the numbered, author-year and author-page citations are."""
    return [
        match.span()
        for match in _BRACKETS.finditer(draft.text)
        if (match[0][0] == "[" and _NUMBERED.fullmatch(match[1])) or _cites(match[1])
    ]


def _cites(inside: str) -> bool:
    return all(_SOURCE.fullmatch(" ".join(source.split())) for source in inside.split(";"))


def quotations(draft: Draft) -> list[tuple[int, int]]:
    """Where more than a few words stand in quotation marks, within one paragraph."""
    found = _QUOTED.finditer(draft.text)
    return [match.span() for match in found if len(match[0].split()) > MAX_OWN_QUOTED_WORDS]


def cut(draft: Draft, kind: Kind, spans: Iterable[tuple[int, int]]) -> list[LeftOut]:
    """Take parts out, and leave the sentence around each with its punctuation."""
    text, parts, edits = draft.text, [], []
    position, last = 0, "."
    for start, end in spans:
        parts.append(draft.part(kind, start, end))
        before = text[position:start].rstrip(" ,:")
        last = before[-1:] or last
        after = _PUNCTUATION.match(text, end)
        assert after is not None
        closing = after[0][:1] or (text[end - 2].strip(",") if kind is Kind.QUOTATION else "")
        if last in ".!?\n" or closing not in tuple(",.;:!?"):
            closing = ""
        edits.append((position + len(before), after.end(), f"{closing} "))
        position, last = after.end(), closing or last
    draft.edit(edits)
    return parts


def respace(draft: Draft) -> None:
    """No space before punctuation, one after it, and a dash as a word of its own."""
    draft.replace(_DASHES, " - ")
    draft.replace(_SPACED, "")
    draft.edit((match.end(), match.end(), " ") for match in _UNSPACED.finditer(draft.text))
