"""Tells a word that was split at the end of a line from a compound that broke at its hyphen."""

import re

BREAK = "\ufffe"
"""Stands for a hyphen that ended a line."""

_SPLIT = re.compile(rf"\b([^\W\d_]++){BREAK}([^\W\d_]++)")
_WORD = re.compile(r"[^\W\d_]++(?>(?:-[^\W\d_]++)*)")
_ENDING = re.compile(
    r"(?:[a-z]?[ai])?[stc]ion(?:s|al|ally)?|[a-z]?ings?|[a-z]?ments?|ly|ness|[a-z]?ity|i?ties"
    r"|[a-z]?[ai]bl[ey]|[a-z]?ives?|[a-z]?[ae]n[ct][esy]s?|ful(?:ly)?|[a-z]?ous(?:ly)?|tures?"
    r"|[a-z]?ers?|[a-z]?ed|[a-z]?ic(?:al|ally)?|[bcpt]les?"
)
_FIRST_PARTS = frozenset("self well non half long high low short cross ill ever".split())
_SHORT_PARTS = frozenset(
    """all big bi by car co day de eco ex eye far in ill job law low man mid neo new non off old on
    one out pre pro re run sci six so sub tax ten to top two up war web""".split()
)
_LAST_PARTS = frozenset("based term related being class making known old free scale".split())


def mend(paragraphs: list[str]) -> list[str]:
    """Resolve each `BREAK`, by how the same text spells the word elsewhere where it can."""
    text = "\n".join(paragraphs).lower()
    if BREAK not in text:
        return paragraphs
    known = set(_WORD.findall(_SPLIT.sub(" ", text)))
    # Most word processors never split a word unless they are told to.
    splits_words = any(_is_one_word(first, last, known) for first, last in _SPLIT.findall(text))

    def resolve(split: re.Match[str]) -> str:
        first, last = split[1].lower(), split[2].lower()
        if first + last in known:
            compound = False
        elif not splits_words or f"{first}-{last}" in known or split[2].istitle():
            compound = True
        else:
            both_words = {first, last} <= known and min(len(first), len(last)) > 3
            usual = first in _FIRST_PARTS or last in _LAST_PARTS
            compound = (both_words or usual) and not _ENDING.fullmatch(last)
        return split[1] + "-" * compound + split[2]

    return [_SPLIT.sub(resolve, paragraph).replace(BREAK, "-") for paragraph in paragraphs]


def _is_one_word(first: str, last: str, known: set[str]) -> bool:
    syllable = len(first) in (2, 3) and first not in known and first not in _SHORT_PARTS
    return syllable or first + last in known or bool(_ENDING.fullmatch(last))
