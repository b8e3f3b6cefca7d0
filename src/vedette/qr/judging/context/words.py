"""The words around a code, in the one plain form that rules and network read."""

import re
import unicodedata

from vedette.qr.judging.address import INVISIBLE
from vedette.qr.judging.mentions import without_links

SIGN_CHARACTERS = 600
"""A longer text is a page or a mail, of which only a part is about the code."""
_LEAD_CHARACTERS = 300

_ABOUT_THE_CODE = re.compile(
    r"(?<![a-z])(?:qr|scan|skan|escan|pindai)|barcode|二维码|二維碼|扫码|二次元", re.IGNORECASE
)
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"\d+(?: \d+)*")
_SIGNS = re.compile(
    r"[\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2000-\u2bff\u3000-\u3004\ud800-\udfff]+"
)
_UNACCENTED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "\u0131": "i"})


def is_about_a_code(text: str) -> bool:
    """Whether it is short enough to be a sign, or else mentions a code or scanning."""
    return len(text) <= SIGN_CHARACTERS or _ABOUT_THE_CODE.search(text) is not None


def passage(text: str) -> str:
    """All of a short text; of a long one, the part around its first mention of a code."""
    text = INVISIBLE.sub("", text)
    text = "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
    if len(text) <= SIGN_CHARACTERS:
        return text
    mention = _ABOUT_THE_CODE.search(text)
    start = max(mention.start() - _LEAD_CHARACTERS, 0) if mention else 0
    # Half an address would read as another one.
    words = re.finditer(r"\S+\s*", text)
    return "".join(w[0] for w in words if start <= w.start() < start + SIGN_CHARACTERS)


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
