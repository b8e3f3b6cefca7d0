"""Finds the links in free text, as a phone would underline them."""

import re
from collections.abc import Iterator

from vedette.qr.judging.secrets import mask_labelled

_BODY = r"[^\s<>\"]"
_MENTION = re.compile(
    rf"(?:https?:[/\\]|(?<![\w+.-])[a-z][a-z0-9+.-]{{0,30}}://(?<!http://)(?<!https://)"
    rf"|\b(?:javascript:|vbscript:|tg:login|tsdevice:|data:\w+/)){_BODY}+"
    # A bare domain, unless it is part of an e-mail address. "end.It" is a missing space.
    rf"|(?<![\w@.+-])(?:[\w-]{{1,63}}\.){{1,8}}(?-i:xn--[\w-]+|[^\W\dA-Z_]{{2,24}}|[A-Z]{{2,24}})"
    rf"(?![\w@-]|\.\w)(?::\d{{1,5}})?(?:[/?#]{_BODY}*)?"
    rf"|(?<![\w.])(?:www\.{_BODY}+|\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d{{1,5}})?/{_BODY}*)",
    re.IGNORECASE,
)
_CLOSING_PUNCTUATION = ".,;:!?)]}'’”»。，"  # noqa: RUF001 - sentences end in these too
_DEFANGED = re.compile(r"\bhxxp(?=s?(?::|\[:))|\[(\.|:|://)\]", re.IGNORECASE)


def mentioned_links(text: str) -> Iterator[str]:
    """Each stretch of `text` that may be a link. A password that looks like one is not."""
    for match in _MENTION.finditer(mask_labelled(text)):
        yield match[0].rstrip(_CLOSING_PUNCTUATION)


def refang(text: str) -> str:
    """`hxxps://evil[.]test`, as analysts pass links around, back to the link."""
    if "[" not in text and "xx" not in text and "XX" not in text:
        return text
    return _DEFANGED.sub(lambda match: match[1] or "http", text)
