"""International host names: how they look, and which alphabets they mix."""

import unicodedata
from collections.abc import Mapping

_PUNYCODE = "xn--"
# The alphabets whose letters pass for each other. Japanese and Chinese names mix in Latin freely.
_LOOK_ALIKE_ALPHABETS = frozenset({"ARMENIAN", "CHEROKEE", "COPTIC", "CYRILLIC", "GREEK", "LATIN"})


def as_displayed(host: str) -> str:
    """A parsed host with its Punycode labels decoded."""
    if _PUNYCODE not in host:
        return host
    return ".".join(map(_decode_label, host.split(".")))


def _decode_label(label: str) -> str:
    if not label.startswith(_PUNYCODE):
        return label
    try:
        return label.removeprefix(_PUNYCODE).encode().decode("punycode")
    except UnicodeError:
        return label


def alphabets_of(word: str) -> set[str]:
    """Which of the mutually confusable alphabets `word` draws on."""
    names = {unicodedata.name(letter, "").partition(" ")[0] for letter in word if letter.isalpha()}
    return names & _LOOK_ALIKE_ALPHABETS


def without_accents(text: str) -> str:
    """`münchen` as `munchen`."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def skeleton(text: str, confusables: Mapping[int, str]) -> str:
    """The ASCII that `text` passes for, as far as it does."""
    return without_accents(text).translate(confusables)
