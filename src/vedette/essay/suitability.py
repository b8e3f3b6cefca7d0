"""Whether a text is what the model knows: enough running English prose."""

import re
from itertools import pairwise

from vedette.core.report import Reason
from vedette.essay.cleaning.draft import Kind
from vedette.essay.cleaning.paragraphs import ends_sentence
from vedette.essay.prose import Prose

# Even a beginner's English is full of these. Left out are those, such as "a", "in", "is" and
# "was", that are as common in another language.
_ENGLISH = frozenset(
    """the and of to that it for with you they this are be have not but or from by at their there
    can would could should if because when what which who how why about more some many other
    people our your my his she them these those been were has had than then its into out up get
    one does did very after between through while such each make like just with dont don't it's
    without over only most any him said going think know""".split()
)
# Dense academic English has few of them, but many of these.
_ENDINGS = ("ing", "ed", "ly", "ity", "ness", "th", "ful", "ical", "ogy", "ght", "ship")
# Dutch and the Nordic languages have enough of both, and are told by their own small words.
_FOREIGN = frozenset(
    """de het een en van dat zijn niet voor op te ook og er det som til av af med på och att är för
    inte ikke der das und ist nicht zu ein eine sich el la los las del que por un una para con les
    des du est une di che não uma nie się yang""".split()
)
_AFTER_NO_ARTICLE = frozenset("the a an and of to is are was that it in for with but or".split())
_ARTICLES = frozenset(("the", "a", "an"))
_EDGES = ".,;:!?\"'()[]"
_WORDLIKE = re.compile(r"[^\W\d_]+(?:['./-][^\W\d_]+)*")
_CODE_SIGNS = re.compile(r"[=_{}<>\[\]\\|]|\w\(")

_STRETCH_WORDS = 40
_MIN_ENGLISH_SHARE = 0.17
_MAX_FOREIGN_STRETCHES = 0.35
_MAX_FOREIGN_SHARE = 0.05
_MIN_WORDLIKE_SHARE = 0.65
_MAX_CODE_SHARE = 0.2
_MIN_DISTINCT_SHARE = 0.3
_MIN_STRANDED_ARTICLES, _MAX_STRANDED_SHARE = 5, 0.2
_MIN_VERSE_LINES = 8
_MAX_VERSE_WORDS = 12
_UNSPACED_WORD_LENGTH = 20

_NOT_ENGLISH = Reason(
    "essay.not_english", "It does not read as English, the only language that can be judged."
)


def abstention(text: str, prose: Prose, min_words: int) -> Reason | None:
    """Why no judgement should be made, if there is a cause."""
    words = [word.strip(_EDGES).lower() for word in prose.words]
    if _is_verse(text):
        return _not_prose("verse or a list")
    if len(words) < min_words:
        return _why_so_few(text, prose, min_words)
    if sum(map(bool, map(_CODE_SIGNS.search, words))) > _MAX_CODE_SHARE * len(words):
        return _not_prose("code or formulas")
    if sum(map(bool, map(_WORDLIKE.fullmatch, words))) < _MIN_WORDLIKE_SHARE * len(words):
        return (
            _not_prose("figures or symbols")
            if text.isascii() or _is_english(words)
            else _NOT_ENGLISH
        )
    if not _is_english(words):
        return _NOT_ENGLISH
    if _repeats(words):
        return _not_prose("the same words over and over")
    return _not_prose("words in no order") if _is_shuffled(words) else None


def _not_prose(what: str) -> Reason:
    return Reason("essay.not_prose", f"It reads as {what}, and only running prose can be judged.")


def _why_so_few(text: str, prose: Prose, min_words: int) -> Reason:
    tokens = text.split()
    if (
        len(text) > _UNSPACED_WORD_LENGTH * len(tokens)
        and len(text) < len(text.encode(errors="replace")) / 2
    ):
        return _NOT_ENGLISH
    apart = sum(p.words for p in prose.left_out if p.kind in (Kind.HEADING, Kind.TABLE, Kind.CODE))
    if apart >= min_words:
        return _not_prose("a list, a table or code")
    count = len(prose.words)
    return Reason(
        "essay.too_short",
        f"It is too short to judge: {count:,} {'word' if count == 1 else 'words'} of the "
        f"writer's own prose, where {min_words:,} are needed.",
    )


def _is_english(words: list[str]) -> bool:
    """As a whole and in most stretches, so that half a text in English is not enough."""
    if sum(word in _FOREIGN for word in words) > _MAX_FOREIGN_SHARE * len(words):
        return False
    hits = [word in _ENGLISH or word.endswith(_ENDINGS) for word in words]
    starts = range(0, len(hits) - _STRETCH_WORDS + 1, _STRETCH_WORDS)
    foreign = sum(sum(hits[start : start + _STRETCH_WORDS]) <= 2 for start in starts)
    return sum(hits) >= _MIN_ENGLISH_SHARE * len(hits) and foreign <= _MAX_FOREIGN_STRETCHES * len(
        starts
    )


def _repeats(words: list[str]) -> bool:
    # Counted in the first pages alone, since pairs of words recur more in any long text.
    pairs = list(pairwise(words[:1000]))
    return len(set(pairs)) < _MIN_DISTINCT_SHARE * len(pairs)


def _is_shuffled(words: list[str]) -> bool:
    stranded = [b in _AFTER_NO_ARTICLE for a, b in pairwise(words) if a in _ARTICLES and a != b]
    return sum(stranded) >= _MIN_STRANDED_ARTICLES and sum(stranded) > _MAX_STRANDED_SHARE * len(
        stranded
    )


def _is_verse(text: str) -> bool:
    """Whether most of the text is in short lines that the writer broke, and no margin did."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    short = [line for line in lines if line.count(" ") < _MAX_VERSE_WORDS]
    if len(short) < _MIN_VERSE_LINES or sum(map(len, short)) < 0.75 * sum(map(len, lines)):
        return False
    breaks = [(line, below) for line, below in pairwise(lines) if not ends_sentence(line)]
    width = sorted(map(len, lines))[int(0.9 * len(lines))]
    early = sum(len(line) + 1 + len(below.split()[0]) <= width for line, below in breaks)
    capitals = sum(below[0].isupper() and not below.isupper() for _, below in breaks)
    return len(breaks) >= 0.4 * len(lines) and max(early, capitals) > 0.6 * len(breaks)
