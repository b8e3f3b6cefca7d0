"""The writer's own running prose: the same words, however the essay was typed or saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vedette.essay.cleaning import inline
from vedette.essay.cleaning.blocks import RUN_IN_BIBLIOGRAPHY, classify
from vedette.essay.cleaning.characters import Normalised, normalise
from vedette.essay.cleaning.draft import Draft, Edit, Kind, LeftOut
from vedette.essay.cleaning.paragraphs import Paragraph, paragraphs_of

# Marks around nearly all of a text are its wrapping, and set nothing apart from the rest.
_WRAPPING_SHARE = 0.9


@dataclass(frozen=True)
class Prose:
    """What the model sees of an essay, and what it does not."""

    words: tuple[str, ...]
    """As white space separates them, with their punctuation and letter case."""
    spans: tuple[tuple[int, int], ...]
    """The start and end of each word in the original text."""
    left_out: tuple[LeftOut, ...]
    normalised: Normalised


def prose_of(text: str, marked: Sequence[LeftOut] = ()) -> Prose:
    """Leave out all but running prose, and spell that in one way.

    `marked` gives, in order, the paragraphs that a document's styles set apart.
    """
    draft = Draft(text)
    normalised = normalise(draft)
    inline.strip_marks(draft)
    draft.edit(_bibliography_breaks(draft.text))
    paragraphs = paragraphs_of(draft.text)
    _apply(marked, paragraphs, draft)
    classify(paragraphs)
    _unwrap(paragraphs)
    left_out = [draft.part(p.kind, p.lines[0].start, p.lines[-1].end) for p in paragraphs if p.kind]
    draft.edit(_all_but_prose(paragraphs, draft.text))
    quoted = inline.quotations(draft)
    if sum(end - start for start, end in quoted) < _WRAPPING_SHARE * len(draft.text):
        left_out += inline.cut(draft, Kind.QUOTATION, quoted)
    left_out += inline.cut(draft, Kind.CITATION, inline.citations(draft))
    inline.respace(draft)
    left_out.sort(key=lambda part: part.start)
    return Prose(tuple(draft.text.split()), draft.word_spans(), tuple(left_out), normalised)


def _bibliography_breaks(text: str) -> Iterator[Edit]:
    for match in RUN_IN_BIBLIOGRAPHY.finditer(text):
        yield match.start(), match.start(), "\n\n"
        yield match.end("title"), match.end(), "\n\n"


def _apply(marked: Sequence[LeftOut], paragraphs: list[Paragraph], draft: Draft) -> None:
    parts = iter(marked)
    part = next(parts, None)
    for paragraph in paragraphs:
        start = draft.origin[paragraph.lines[0].start]
        while part and part.end <= start:
            part = next(parts, None)
        if part and part.start <= start:
            paragraph.kind = part.kind


def _unwrap(paragraphs: list[Paragraph]) -> None:
    total = sum(p.words for p in paragraphs)
    for kind in (Kind.QUOTATION, Kind.CODE, Kind.HEADING):
        wrapped = [p for p in paragraphs if p.kind is kind]
        if sum(p.words for p in wrapped) > _WRAPPING_SHARE * total:
            for paragraph in wrapped:
                paragraph.kind = None
            if kind is not Kind.HEADING:
                classify(paragraphs)


def _all_but_prose(paragraphs: list[Paragraph], text: str) -> Iterator[Edit]:
    """The edits that leave one line for each paragraph of prose."""
    position = 0
    for paragraph in (p for p in paragraphs if p.kind is None):
        joint = "\n"
        for line in paragraph.lines:
            yield position, line.start, joint
            position = line.end
            # Editors break a line after the hyphen of a compound.
            joint = "" if line.text[-1] == "-" and line.text[-2:-1].isalnum() else " "
    yield position, len(text), ""
