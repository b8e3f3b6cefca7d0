"""Tells headings, block quotations and the bibliography from prose, by their words alone."""

import re

from vedette.essay.cleaning.draft import Kind
from vedette.essay.cleaning.inline import ends_in_citation
from vedette.essay.cleaning.paragraphs import Paragraph, ends_sentence, title_case

_MAX_HEADING_WORDS = 12
_MAX_TITLE_WORDS = 30
_MAX_NAME_WORDS = 6
_MAX_ENTRY_WORDS = 45

_LIST_TITLE = (
    r"(?:references?(?: list| cited)?|(?:works?|literature|sources) (?:cited|consulted|used)"
    r"|(?:selected |annotated )?bibliography|sources|citations|(?:end|foot)?notes"
    r"|list of (?:references|sources)|further reading)"
)
BIBLIOGRAPHY = re.compile(rf"(?:[\dIVX]+\.? )?{_LIST_TITLE} ?[:.]?", re.IGNORECASE)
_AUTHOR = r"[A-Z][\w'-]{1,30}(?: [A-Z][\w'-]{1,30})?, [A-Z]"
RUN_IN_BIBLIOGRAPHY = re.compile(
    rf"(?P<title>References|Works Cited|Bibliography|Sources):? +(?={_AUTHOR}\w*\.|\[1\])"
)
"""The start of a bibliography that has lost its line breaks, as in a spreadsheet's cell."""
_AUTHOR_YEAR = re.compile(
    rf"\[\^\w+\]: |(?:\[\d+\] )?{_AUTHOR}\.[^()]{{0,200}}\((?:\d{{4}}|n\.d\.)"
)
_AUTHOR_FIRST = re.compile(rf"\[\^?\d+\]|{_AUTHOR}\w*(?: [A-Z]\w*)?[.,]")
_SOURCE_SIGN = re.compile(r"\b(?:1[5-9]|20)\d\d\b|https?:|www\.|doi\b|n\.d\.|\b(?:Print|Web)\.")


def classify(paragraphs: list[Paragraph]) -> None:
    """Set the kind of each paragraph that is not the writer's prose."""
    indented = sum(p.words for p in paragraphs if p.indented)
    indent_is_rare = indented < 0.5 * sum(p.words for p in paragraphs)
    in_bibliography, at_top, above = False, True, ""
    for paragraph in paragraphs:
        if paragraph.kind is Kind.HEADING and paragraph.words > _MAX_TITLE_WORDS:
            paragraph.kind = None
        if BIBLIOGRAPHY.fullmatch(paragraph.text):
            paragraph.kind, in_bibliography = Kind.BIBLIOGRAPHY, True
        elif _is_entry(paragraph) if in_bibliography else _AUTHOR_YEAR.match(paragraph.text):
            paragraph.kind = Kind.BIBLIOGRAPHY
        elif paragraph.kind is None:
            if _is_heading(paragraph, at_top):
                paragraph.kind = Kind.HEADING
            elif _is_quotation(paragraph, above, indent_is_rare):
                paragraph.kind = Kind.QUOTATION
        at_top = at_top and paragraph.kind is not None
        above = paragraph.text


def _is_heading(paragraph: Paragraph, at_top: bool) -> bool:
    text = paragraph.text
    if paragraph.words > _MAX_TITLE_WORDS:
        return False
    if text.rstrip("\"')] ").endswith("."):
        return at_top and paragraph.words <= _MAX_NAME_WORDS and title_case(text)
    if title_case(text):
        return True
    if ends_sentence(text):
        # A question that stands alone heads a section, unless someone in a story asks it.
        return paragraph.words <= _MAX_HEADING_WORDS and text[-1] == "?" and ". " not in text
    return paragraph.words <= (2 if at_top else 1) * _MAX_HEADING_WORDS and ". " not in text[12:]


def _is_quotation(paragraph: Paragraph, above: str, indent_is_rare: bool) -> bool:
    if paragraph.lines[0].bullet is not None:
        return False
    announced, set_in = above.endswith(":"), indent_is_rare and paragraph.indented
    if not (announced or set_in):
        return False
    # Style guides put the citation of a block quotation after its last full stop.
    return announced + set_in + ends_in_citation(paragraph.text) > 1 or (
        set_in and len(paragraph.lines) > 1
    )


def _is_entry(paragraph: Paragraph) -> bool:
    """Each paragraph must look like a source, so that a false title hides no prose."""
    text = paragraph.text
    names_and_numbers = sum(not word[0].islower() for word in text.split()) / paragraph.words
    if names_and_numbers >= 0.4:
        return True
    signs = bool(_AUTHOR_FIRST.match(text)) + bool(_SOURCE_SIGN.search(text))
    if paragraph.words <= _MAX_ENTRY_WORDS:
        return signs > 0
    return signs == 2 and names_and_numbers >= 0.25
