"""The brand that a text speaks as, which is more than naming it."""

import re
from collections.abc import Iterator

from vedette.qr.judging.brands import Brand, Brands
from vedette.qr.judging.context.words import folded, prose

_LONGEST_NAME_WORDS = 3
_HEAD_LINES, _HEAD_WORDS = 2, 3

# "your PayPal account", "PayPal Support"
_BEFORE = frozenset(
    """your ihr ihre ihres ihrem ihren dein deine votre vos sua seu tuo tua uw jouw twoje din ditt
    cuenta conta compte account akun konto equipe equipo team dear""".split()
)
_AFTER = re.compile(
    r"(?:accounts?|id|team|support|security|customer|service|billing|kunden\w*|konto|sicherheit\w*"
    r"|inc|ltd|gmbh|corporation|0)(?: |$)|アカウント|をご利用|カスタマー|账户|帐户|客服"
)
# "pay with PayPal", "follow us on Facebook", "Google Authenticator"
_WITH = frozenset("with using via mit avec con com met dengan".split())
_MEANS = _WITH | frozenset(
    "on by accept accepts or and per auf oder und sur par ou et en no na su op of di przez".split()
)
_SCRIPT_CHANGE = re.compile(r"(?<=[a-z])(?=[^\x00-\u036f])")
_PRODUCTS = re.compile(r"(?:authenticator|play|pay|maps|reviews?|wallet|calendar|store)(?: |$)")
_CONNECTIVES = frozenset("de do da di van".split())


def speaker(text: str, brands: Brands) -> Brand | None:
    """The brand whose letterhead, signature or customer account `text` shows."""
    lines = prose(text).splitlines()
    for number, line in enumerate(lines):
        words = _words(line)
        for brand, start, end in _named(words, brands):
            before = [word for word in words[:start] if word not in _CONNECTIVES]
            after = " ".join(words[end:]).replace("365", "0")
            yours = bool(before) and before[-1] in _BEFORE
            # In "on your PayPal account", the brand is not a means; in "with your", it is.
            means = (_WITH if yours else _MEANS).intersection(before[-2:])
            if means or _PRODUCTS.match(after):
                continue
            alone = start == 0 and end == len(words)
            letterhead = number < _HEAD_LINES and (alone or (start == 0 and _labels(line, end)))
            signature = alone and number > 0 and lines[number - 1].rstrip().endswith(",")
            if letterhead or signature or yours or _AFTER.match(after):
                return brand
    return None


def named(text: str, brands: Brands) -> list[Brand]:
    """Every brand that `text` names."""
    return [brand for brand, _, _ in _named(_words(text), brands)]


def _words(text: str) -> list[str]:
    return _SCRIPT_CHANGE.sub(" ", folded(text)).split()


def _labels(line: str, words: int) -> bool:
    """Whether the line starts like "DHL: your parcel" or "[DHL] your parcel"."""
    label = re.match(r"\W*([^:\]\u3011|]+)[:\]\u3011|]", line)
    return label is not None and len(folded(label[1]).split()) <= max(words, _HEAD_WORDS)


def _named(words: list[str], brands: Brands) -> Iterator[tuple[Brand, int, int]]:
    for start in range(len(words)):
        for end in range(min(start + _LONGEST_NAME_WORDS, len(words)), start, -1):
            if brand := brands.called("".join(words[start:end])):
                yield brand, start, end
                break
