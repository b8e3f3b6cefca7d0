"""Makes other people's text safe to show."""

import re

from vedette.core.text import printable

_SCHEME = re.compile(r"\b(?:(h)ttp(?=s?:)|(\w+):(?=//)|(javascript|vbscript|data):(?=\S))", re.I)
_DOT_IN_NAME = re.compile(r"(?<=[\w-])[.\u3002\uff0e\uff61](?=[^\W\d_]{2}|[a-z]\.[a-z]{2})")
_IPV4 = re.compile(r"\b(\d{1,3}\.\d{1,3}\.\d{1,3})\.(\d{1,3})\b")
_LINK_IN_NAME = re.compile(r"(?:\b\w{1,30}://|\bwww\.)\S+", re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@")


def defang(text: str) -> str:
    """`hxxps://evil[.]test`: a link that no terminal or mail program makes clickable."""
    text = _SCHEME.sub(lambda m: f"{m[1]}xxp" if m[1] else f"{m[2] or m[3]}[:]", text)
    return _IPV4.sub(r"\1[.]\2", _DOT_IN_NAME.sub("[.]", text))


def shown_name(text: str) -> str:
    """A file name or a sentence with one. Senders name attachments, and may name one as a link."""
    return _LINK_IN_NAME.sub(lambda link: defang(link[0]), printable(text))


def cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
