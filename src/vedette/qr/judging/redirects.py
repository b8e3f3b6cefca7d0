"""Links inside links: mail gateways, search engines, AMP and any `?url=`."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from vedette.qr.judging.address import Address, Tail
from vedette.qr.judging.encoded import from_base64, unescape
from vedette.qr.judging.knowledge import Service

_TARGET = re.compile(r"https?:|[/\\]{2}|(?:javascript|vbscript|data|sgnl|tg|wc):\S", re.IGNORECASE)
_ESCAPED_TARGET = re.compile(r"(?:https?|javascript|data)%(?:25)*3a|%(?:25)*2f", re.IGNORECASE)
_BARE_TARGET = re.compile(r"www\.|[\w-]+(?:\.[\w-]+)+(?:[/?#]|$)", re.IGNORECASE)
_ONWARD_PATH = re.compile(r"/amp/s/|/[^?]*\?.*(?:http|//)", re.IGNORECASE)
_TARGET_KEY = re.compile(
    r"u|to|go|goto|link|next|continue|dest(ination)?|target|\w*(url|uri)|redir\w*", re.IGNORECASE
)
_REDIRECTORS_KEYS = frozenset({"a", "adurl", "q", "to", "u", "uddg", "url"})
# The Base64 of "ht" in either letter case; Bing puts "a1" in front.
_BASE64_TARGET = re.compile(r"(?:a1)?((?:aHR|aFR|SHR|SFR)[\w+/-]{10,}=*)")
_FIELD_BREAK = re.compile(r"&|;(?=\w{1,30}=)")
_IN_PATH = re.compile(
    r"(?<=/)(?:(?P<plain>https?(?::/*[^/]*|%3a[^/]*))|(?-i:aHR0c)[\w+=%-]+)", re.IGNORECASE
)
_AMP = re.compile(r"/(?:amp|c|v)/(?:s/)?([\w-]+\.[^/]*)")
_PROOFPOINT_V2 = re.compile(r"(?:^|&)u=([^&]+)")
_PROOFPOINT_V3 = re.compile(r"/v3/__(.+)__;([\w-]*)")
_PROOFPOINT_MARK = re.compile(r"\*\*([\w-])|\*", re.ASCII)


class Unwrapped(NamedTuple):
    """The links that a link carries, and what is left of it without them."""

    targets: list[str]
    rest: Tail
    settled: bool
    """The host is a known redirector, and where it forwards to is among the targets."""


def unwrap(address: Address, is_link: Callable[[str], bool]) -> Unwrapped:
    """Take out whatever `is_link`. All else stays, so that a decoy can hide nothing."""
    redirector = address.service is Service.REDIRECTOR
    path, query, fragment = address.tail
    targets = list(filter(is_link, _special_forms(address)))
    if targets and redirector:
        return Unwrapped(targets, address.tail, settled=True)
    if inner := _IN_PATH.search(path):
        onward = _join(Tail(path[inner.start() :], query, fragment))
        target = _target_in(onward if inner["plain"] else unquote(inner[0]), address, bare=False)
        if target and is_link(target):
            targets.append(target)
            path = path[: inner.start()] + path[inner.end() :].lstrip("/")
    if not query and not fragment:
        return Unwrapped(targets, Tail(path, "", ""), settled=redirector and bool(targets))

    # For a redirector: whether each place in which it may look for its target holds one.
    answers = [True] * len(targets)
    rests = []
    for fields in (query, fragment):
        kept = []
        for field in _FIELD_BREAK.split(fields):
            key, _, value = field.partition("=")
            own = redirector and key.lower() in _REDIRECTORS_KEYS
            bare = own or _TARGET_KEY.fullmatch(key) is not None
            keyless = _target_in(field, address, bare=False)
            target = keyless or _target_in(unquote(value), address, bare=bare)
            if found := bool(target) and is_link(target):
                targets.append(target)
            else:
                kept.append(field)
            if keyless or (own and value):
                answers.append(found)
        rests.append("&".join(kept))
    return Unwrapped(targets, Tail(path, *rests), redirector and bool(answers) and all(answers))


def _target_in(value: str, wrapper: Address, *, bare: bool) -> str:
    """What `value` points to, or "". With `bare`, also a path or a link without a scheme."""
    value = value.lstrip("+ \t\r\n")
    if _ESCAPED_TARGET.match(value):
        value = unescape(value)
    if encoded := _BASE64_TARGET.fullmatch(value):
        value = from_base64(encoded[1]).decode(errors="replace")
    if _TARGET.match(value) or (bare and _BARE_TARGET.match(value)):
        return value
    return f"https://{wrapper.host}{value}" if bare and _ONWARD_PATH.match(value) else ""


def _join(tail: Tail) -> str:
    path, query, fragment = tail
    return path + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")


def _special_forms(address: Address) -> Iterator[str]:
    tail = address.tail
    amp = _AMP.match(tail.path)
    if amp and (tail.path.startswith("/amp/s/") or address.service is Service.REDIRECTOR):
        yield "https://" + _join(tail._replace(path=unquote(tail.path[amp.start(1) :])))
    elif address.host.endswith(".translate.goog"):
        yield _translated(address)
    elif tail.path == "/v2/url":
        # Proofpoint's URL Defense. Its version 1 is an ordinary `?u=`.
        for field in _PROOFPOINT_V2.findall(tail.query):
            yield unquote(field.replace("-", "%").replace("_", "/"))
    elif tail.path.startswith("/v3/__") and (parts := _PROOFPOINT_V3.match(_join(tail))):
        yield _restored(parts[1], from_base64(parts[2]))


def _translated(address: Address) -> str:
    """Google's translator spells `my-shop.example` as `my--shop-example.translate.goog`."""
    host = re.sub("--?", lambda dashes: "-" if len(dashes[0]) == 2 else ".", address.ownership.name)
    own = [field for field in address.tail.query.split("&") if not field.startswith("_x_tr_")]
    return f"https://{host}" + _join(address.tail._replace(query="&".join(own)))


def _restored(marked: str, replacements: bytes) -> str:
    """In Proofpoint's version 3, `*` stands for one byte; `**A` for two, `**B` for three..."""
    position = 0

    def restore(mark: re.Match[str]) -> str:
        nonlocal position
        count = 2 + b64decode(f"AAA{mark[1]}", b"-_")[2] if mark[1] else 1
        position += count
        return replacements[position - count : position].decode(errors="replace")

    return _PROOFPOINT_MARK.sub(restore, marked)
