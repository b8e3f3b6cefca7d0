"""The words around a code, in the one plain form that rules and network read."""

import re
import unicodedata
from collections.abc import Mapping

from vedette.qr.judging.address import INVISIBLE
from vedette.qr.judging.mentions import without_links

SIGN_CHARACTERS = 600
"""A longer text is a page or a mail, of which only a part is about the code."""
_HEAD_CHARACTERS = 80

_QR = re.compile(r"(?<![a-z])qr|二维码|二維碼|扫码|二次元", re.IGNORECASE)
_SCANNING = re.compile(r"(?<![a-z])(?:scan(?!ned|d)|skan|escane|pindai)|barcode", re.IGNORECASE)
_HALF_A_WORD = re.compile(r"[!-~]*")
_MASK = re.compile(r"(?<=[A-Za-z])[\u0370-\u052f]+|[\u0370-\u052f]{1,3}(?=[A-Za-z])")
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"\d+(?: \d+)*")
_SIGNS = re.compile(
    r"[\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2000-\u2bff\u3000-\u3004\u3008-\u3011\ud800-\udfff]+"
)
_UNACCENTED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "\u0131": "i"})


def is_about_a_code(text: str) -> bool:
    """Whether it is short enough to be a sign, or else mentions a code or scanning."""
    return len(text) <= SIGN_CHARACTERS or _mention(text) is not None


def _mention(text: str) -> re.Match[str] | None:
    return _QR.search(text) or _SCANNING.search(text)


def excerpt(text: str, size: int) -> str:
    """At most `size` characters: the first lines, and the part around a mention of a code."""
    if len(text) <= size:
        return text
    mention = _mention(text)
    start = max(mention.start() - size // 2, 0) if mention else 0
    head = text[: text.rfind("\n", 0, min(start, _HEAD_CHARACTERS)) + 1]
    part = text[start : start + size - len(head)]
    # Half an address would read as another one.
    if start and text[start - 1] > " ":
        part = _HALF_A_WORD.sub("", part, count=1)
    if text[start + size - len(head) :][:1] > " ":
        part = _HALF_A_WORD.sub("", part[::-1], count=1)[::-1]
    return head + part


def passage(text: str) -> str:
    """The tidied text, or as much of it as a sign would hold."""
    lines = (" ".join(line.split()) for line in INVISIBLE.sub("", text).splitlines())
    return excerpt("\n".join(filter(None, lines)), SIGN_CHARACTERS)


def unmasked(text: str, confusables: Mapping[int, str]) -> str:
    """With Latin letters for the Greek and Cyrillic ones that stand in Latin words."""
    return (
        text if text.isascii() else _MASK.sub(lambda m: m[0].lower().translate(confusables), text)
    )


def folded(text: str) -> str:
    """Lower-case words without accents or punctuation, which OCR so often gets wrong."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    return _SIGNS.sub(" ", text.casefold().translate(_UNACCENTED)).strip()


def prose(text: str) -> str:
    """`text` without the addresses in it."""
    return without_links(_MAIL_ADDRESS.sub(" ", text))


def plain_words(text: str) -> str:
    """The folded prose, with every number as 0."""
    return " ".join(_NUMBER.sub("0", folded(prose(text))).split())
