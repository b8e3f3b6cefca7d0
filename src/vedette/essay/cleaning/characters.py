"""One spelling for what keyboards, word processors and disguises spell in many ways."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from vedette.essay.cleaning.draft import Draft


@dataclass(frozen=True)
class Normalised:
    """How many characters were put right, of the two kinds that can disguise a text."""

    homoglyphs: int = 0
    invisible: int = 0


# Letters of other alphabets, by code point, that are drawn like the Latin letter.
_LOOK_ALIKES = {
    "a": "430 3b1 251", "c": "441 3f2 1d04", "d": "501", "e": "435", "g": "261 581",
    "h": "4bb 570", "i": "456 3b9 269", "j": "458 3f3", "k": "43a 3ba", "l": "4cf", "n": "578",
    "o": "43e 3bf 585 1d0f", "p": "440 3c1", "q": "51b", "s": "455", "u": "3c5 57d",
    "v": "3bd 475 1d20", "w": "51d 461 1d21", "x": "445 3c7", "y": "443 4af", "z": "1d22",
    "A": "410 391", "B": "412 392", "C": "421 3f9", "E": "415 395", "G": "50c", "H": "41d 397",
    "I": "406 399 4c0", "J": "408 37f", "K": "41a 39a", "M": "41c 39c", "N": "39d",
    "O": "41e 39f 555", "P": "420 3a1", "Q": "51a", "S": "405", "T": "422 3a4", "V": "474",
    "W": "51c", "X": "425 3a7", "Y": "423 4ae 3a5", "Z": "396",
}  # fmt: skip
_LATIN = {int(code, 16): letter for letter, codes in _LOOK_ALIKES.items() for code in codes.split()}
_LOOK_ALIKE = re.compile(f"[{''.join(map(chr, _LATIN))}]")
_LETTERS = re.compile(r"[^\W\d_]+")
_LATIN_LETTER = re.compile("[A-Za-z]")

_TYPOGRAPHY = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u00b4\u02bc\u2039\u203a", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb\u00a8", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u2014\u2015\u2e3a", " - "),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\u2022\u25e6\u25aa\u25cf\u25cb\u25a0\u2023\uf0b7\uf0a7", "\u2022"),
    # Raised digits mark footnotes, which other formats keep out of the text.
    **dict.fromkeys("\u00b9\u00b2\u00b3\u2070\u2074\u2075\u2076\u2077\u2078\u2079", ""),
    "\u2800": " ",
    "\r\n": "\n",
}
# Soft hyphens, byte-order marks and emoji styles come from ordinary programs.
_ROUTINE = frozenset(("\u00ad", "\u00ad\n", "\u00ad\r\n", "\ufe0f"))
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180d\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_UNUSUAL = re.compile("[^\t\n -~](?:(?<=\r)\n|(?<=\u00ad)\r?\n)?")
_ACCENTED = re.compile("[A-Za-z][\u0300-\u034e]+")
_ACCENT = re.compile("[\u0300-\u034e]")


def normalise(draft: Draft) -> Normalised:
    """Make the characters plain. Afterwards white space is spaces, tabs and line feeds."""
    edits, invisible, styled = [], 0, 0
    for match in _UNUSUAL.finditer(draft.text):
        old = match[0]
        if (new := _plain(old)) == old:
            continue
        edits.append((*match.span(), new))
        if not new:
            leading_mark = old == "\ufeff" and match.start() == 0
            invisible += not (old in _ROUTINE or old in _TYPOGRAPHY or leading_mark)
        elif len(new) == 1 and old > "\u2100":
            styled += bool(_LATIN_LETTER.match(new))
    draft.edit(edits)
    if draft.text.isascii():
        return Normalised(styled, invisible)
    if _ACCENT.search(draft.text):
        found = _ACCENTED.finditer(draft.text)
        draft.edit((*m.span(), unicodedata.normalize("NFC", m[0][:4])) for m in found)
    return Normalised(styled + _unmask(draft), invisible)


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character in _TYPOGRAPHY:
        return _TYPOGRAPHY[character]
    if character in _ROUTINE or _BLANK.match(character):
        return ""
    if unicodedata.category(character) in ("Cf", "Cc", "Cs"):
        return ""
    if character.isspace():
        return " "
    return "".join(_TYPOGRAPHY.get(c, c) for c in unicodedata.normalize("NFKC", character))


def _unmask(draft: Draft) -> int:
    """Turn look-alikes into Latin letters, but leave real Greek or Russian as it is."""
    if not _LOOK_ALIKE.search(draft.text):
        return 0
    words = set(_LETTERS.findall(draft.text))
    foreign = {word for word in words if not word.translate(_LATIN).isascii()}
    disguised = {word for word in words - foreign if not word.isascii()}
    mixed = {word for word in disguised if _LATIN_LETTER.search(word)}
    # A word of look-alikes alone, such as a Greek symbol, is a disguise only among others.
    chosen = disguised if len(mixed) > len(foreign) else mixed
    latin = {word: word.translate(_LATIN) for word in chosen}
    before = len(_LOOK_ALIKE.findall(draft.text))
    draft.text = _LETTERS.sub(lambda match: latin.get(match[0], match[0]), draft.text)
    return before - len(_LOOK_ALIKE.findall(draft.text))
