"""An index of brands by the words that stand for them, with near misses."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

MIN_EMBEDDED_LENGTH = 6
"""Shorter words turn up inside other words, and beside them, by chance."""
_MIN_OWN_LENGTH = 4

_SWAPS = str.maketrans("01345i", "oleasl")
_WORD = re.compile(r"[a-z0-9]+")
_LETTERS = re.compile(r"[a-z]+")


@dataclass(frozen=True)
class Brand:
    """A name that people trust, and the domains that are its own, the main one first."""

    name: str
    words: tuple[str, ...]
    domains: tuple[str, ...]
    imitated: bool
    """A frequent target, so misspellings and run-together uses of its words count too."""
    own: bool = False
    """The user asked to protect it, so weaker signs are enough for a warning."""


def shape(word: str) -> str:
    """The same text for ASCII words that look alike, such as `paypa1` and `paypal`."""
    return word.translate(_SWAPS).replace("rn", "m").replace("vv", "w")


def words_of(text: str) -> list[str]:
    """The runs of letters and digits in lower-case text."""
    return _WORD.findall(text)


def deletions(word: str) -> Iterator[str]:
    """`word` without each of its letters in turn."""
    return (word[:index] + word[index + 1 :] for index in range(len(word)))


def one_slip_apart(first: str, second: str) -> bool:
    """Whether one added, dropped, changed or transposed letter turns one word into the other."""
    if len(first) != len(second):
        shorter, longer = sorted((first, second), key=len)
        return shorter in deletions(longer)
    differing = [i for i, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    if len(differing) == 2:
        i, j = differing
        return j == i + 1 and (first[i], first[j]) == (second[j], second[i])
    return len(differing) == 1


class Brands:
    """Finds brands in text. `ordinary_words` are real words that resemble or contain a brand."""

    def __init__(self, brands: Iterable[Brand], ordinary_words: Collection[str]) -> None:
        self._brands = tuple(brands)
        self.has_own = any(brand.own for brand in self._brands)
        self._ordinary = frozenset(ordinary_words)
        self._by_word: dict[str, Brand] = {}
        self._by_domain: dict[str, Brand] = {}
        self._by_shape: dict[str, Brand] = {}
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._by_deletion: dict[str, list[str]] = defaultdict(list)
        for brand in self._brands:
            self._by_domain.update(dict.fromkeys(brand.domains, brand))
            for word in brand.words:
                self._by_word[word] = brand
                shortest = _MIN_OWN_LENGTH if brand.own else MIN_EMBEDDED_LENGTH - 1
                if brand.imitated and len(word) >= shortest:
                    self._by_shape[shape(word)] = brand
                if brand.imitated and len(word) >= MIN_EMBEDDED_LENGTH:
                    self._by_start[word[:MIN_EMBEDDED_LENGTH]].append(word)
                    for variant in {word, *deletions(word)}:
                        self._by_deletion[variant].append(word)

    def extended(self, brands: Iterable[Brand]) -> "Brands":
        """An index of these brands too. They win a word or domain that two claim."""
        return Brands((*self._brands, *brands), self._ordinary)

    def owner(self, domain: str) -> Brand | None:
        """The brand that owns a registrable domain."""
        return self._by_domain.get(domain)

    def called(self, word: str) -> Brand | None:
        """The brand that exactly this word stands for."""
        return self._by_word.get(word)

    def named_in(self, text: str) -> Brand | None:
        """The first brand that lower-case `text` names, as a word or run together with others."""
        for word in words_of(text):
            if brand := self._by_word.get(word):
                return brand
            for letters in (word,) if word.isalpha() else _LETTERS.findall(word):
                if brand := self._embedded_in(letters):
                    return brand
        return None

    def disguised_as(self, word: str) -> Brand | None:
        """The brand that `word` spells with look-alike characters."""
        if word in self._by_word or word in self._ordinary:
            return None
        return self._by_shape.get(shape(word))

    def misspelt_as(self, word: str) -> Brand | None:
        """The brand that `word` is one slip away from."""
        if len(word) < MIN_EMBEDDED_LENGTH - 1 or word in self._by_word or word in self._ordinary:
            return None
        for variant in (word, *deletions(word)):
            for candidate in self._by_deletion.get(variant, ()):
                if one_slip_apart(word, candidate):
                    return self._by_word[candidate]
        return None

    def _embedded_in(self, letters: str) -> Brand | None:
        for start in range(len(letters) - MIN_EMBEDDED_LENGTH + 1):
            for word in self._by_start.get(letters[start : start + MIN_EMBEDDED_LENGTH], ()):
                end = start + len(word)
                # "revolution" does not name Revolut.
                if letters.startswith(word, start) and not any(
                    letters[start : end + extra] in self._ordinary for extra in (1, 2, 3)
                ):
                    return self._by_word[word]
        return None
