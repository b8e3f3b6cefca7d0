"""Slips and edits, made in human and machine text alike, so that they prove nothing."""

import random
from collections.abc import Callable, Sequence
from string import ascii_lowercase

_SMALL_WORDS = ("the", "a", "an", "to", "of", "in", "on", "for", "is", "are", "that", "and", "it")


def _misspelled(word: str, rng: random.Random) -> list[str]:
    at = rng.randrange(len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = (after, letter * 2 + after, rng.choice(ascii_lowercase) + after)
    return [before + rng.choice((*slips, after[:1] + letter + after[1:])) or word]


def _inflected(word: str, rng: random.Random) -> list[str]:
    if word.lower() in _SMALL_WORDS:
        return rng.choice(([], [rng.choice(_SMALL_WORDS)]))
    ending = next((e for e in ("ing", "ed", "s") if word.endswith(e)), "")
    return [word.removesuffix(ending) or word] if ending or not word.isalpha() else [word + "s"]


def _repunctuated(word: str, rng: random.Random) -> list[str]:
    bare = word.rstrip(",.;:").replace("'", "").replace("-", " ").split()
    return [word + ","] if bare == [word] and rng.random() < 0.3 else bare


def _dropped_or_added(word: str, rng: random.Random) -> list[str]:
    return rng.choice(([], [word, rng.choice(_SMALL_WORDS)]))


_SLIPS: tuple[Callable[[str, random.Random], list[str]], ...] = (
    _misspelled,
    _inflected,
    _repunctuated,
    _dropped_or_added,
)


def with_slips(words: Sequence[str], share: float, rng: random.Random) -> list[str]:
    """`words`, with about this share of them changed by a few kinds of slip."""
    changed = list(words)
    kinds = rng.sample(_SLIPS, rng.randint(1, len(_SLIPS)))
    for at in sorted(rng.sample(range(len(words)), int(len(words) * share)), reverse=True):
        changed[at : at + 1] = rng.choice(kinds)(words[at], rng)
    return changed
