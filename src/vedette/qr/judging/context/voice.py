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
_MEANS = frozenset(
    """with via using on by accept accepts or and mit per auf oder und avec sur par ou et con en com
    no na su met op of dengan di przez""".split()
)
_PRODUCTS = re.compile(r"(?:authenticator|play|pay|maps|reviews?|wallet|calendar|store)(?: |$)")
_CONNECTIVES = frozenset("de do da di van".split())


def speaker(text: str, brands: Brands) -> Brand | None:
    """The brand whose letterhead, signature or customer account `text` shows."""
    for number, line in enumerate(prose(text).splitlines()):
        words = re.sub(r"(?<=[a-z])(?=[^\x00-\u036f])", " ", folded(line)).split()
        for brand, start, end in _named(words, brands):
            before = [word for word in words[:start] if word not in _CONNECTIVES]
            after = " ".join(words[end:]).replace("365", "0")
            if _PRODUCTS.match(after) or _MEANS.intersection(before[-2:]) - _own(before):
                continue
            head = number < _HEAD_LINES and start == 0
            letterhead = head and (end == len(words) or _labels(line, end))
            if letterhead or _AFTER.match(after) or _own(before):
                return brand
    return None


def named(words: str, brands: Brands) -> list[Brand]:
    """Every brand that folded `words` name."""
    return [brand for brand, _, _ in _named(words.split(), brands)]


def _own(before: list[str]) -> frozenset[str]:
    """In "on your PayPal account", the brand is not a means of payment."""
    return _MEANS if before and before[-1] in _BEFORE else frozenset()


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
