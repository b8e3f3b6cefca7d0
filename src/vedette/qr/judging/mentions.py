"""Finds the links in free text, as a phone would underline them."""

import re

from vedette.qr.judging.secrets import mask_secrets

_BODY = r"[^\s<>\"]"
# In "end.It" a space is missing, so an ending is in one letter case, or else among the commonest.
_ENDING = r"(?-i:xn--[\w-]+|[^\W\dA-Z_]{2,24}|[A-Z]{2,24}|Com|Net|Org)(?![\w@-]|\.\w)"
_HOST = rf"(?:[\w-]{{1,63}}\.){{1,126}}{_ENDING}(?::\d{{1,5}})?"
_MENTION = re.compile(
    rf"(?:https?:[/\\]|(?<![\w+.-])[a-z][a-z0-9+.-]{{0,30}}://(?<!http://)(?<!https://)"
    rf"|\b(?:javascript:|vbscript:|tg:login|tsdevice:|data:\w+/)){_BODY}+"
    # Without a path, `name@host` is an e-mail address.
    rf"|(?<![\w@.+-])(?:[\w.-]{{1,64}}@{_HOST}/{_BODY}*|{_HOST}(?:[/?#]{_BODY}*)?)"
    rf"|(?<![\w.])(?:www\.{_BODY}+"
    rf"|(?:\d{{1,3}}(?:\.\d{{1,3}}){{3}}|0x[0-9a-f]{{8}})(?::\d{{1,5}})?/{_BODY}*)",
    re.IGNORECASE,
)
_CLOSING_PUNCTUATION = ".,;:!?)]}'\u2019\u201d\u00bb"
# Thai, Chinese, Japanese and Korean put no space around a link.
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"
_WORD_BREAK = re.compile(
    rf"(?<={_UNSPACED})(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?={_UNSPACED})"
    "|[\u3001\u3002\u300c-\u3011\uff01\uff08\uff09\uff0c\uff1b\uff1f]"
)
_DEFANGED = re.compile(r"\bhxxp(?=s?(?::|\[:))|\[(\.|:|://)\]", re.IGNORECASE)


def spaced_out(text: str) -> str:
    """`text` with spaces where a reader sees one word end and a link begin."""
    return text if text.isascii() else _WORD_BREAK.sub(" ", text)


def mentioned_links(text: str) -> tuple[list[str], list[str]]:
    """Each stretch of `text` that may be a link; and apart, those that may as well be a secret."""
    found = _mentions(text)
    if not found or (masked := mask_secrets(text)) == text:
        return found, []
    shown = {*_mentions(masked), *(link for link in found if "/" in link)}
    return [link for link in found if link in shown], [link for link in found if link not in shown]


def _mentions(text: str) -> list[str]:
    return [found.rstrip(_CLOSING_PUNCTUATION) for found in _MENTION.findall(spaced_out(text))]


def refang(text: str) -> str:
    """`hxxps://evil[.]test`, as analysts pass links around, back to the link."""
    if "[" not in text and "xx" not in text and "XX" not in text:
        return text
    return _DEFANGED.sub(lambda match: match[1] or "http", text)


def without_links(text: str) -> str:
    """`text` with a space in place of everything that may be a link."""
    return _MENTION.sub(" ", spaced_out(text)) if "." in text or ":" in text else text
