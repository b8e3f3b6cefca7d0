"""Links inside links: mail gateways, search engines, AMP and any `?url=`."""

import re
from base64 import b64decode
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from vedette.qr.judging.address import Address, Tail
from vedette.qr.judging.encoded import from_base64, unescape

_TARGET = re.compile(r"\s*(?:https?:|//|(?:javascript|vbscript|data|sgnl|tg|wc):\S)", re.IGNORECASE)
_ESCAPED_TARGET = re.compile(r"(?:https?|javascript|data)%(?:25)*3a|%(?:25)*2f", re.IGNORECASE)
_BARE_TARGET = re.compile(r"www\.|[\w-]+(?:\.[\w-]+)+(?:[/?#]|$)", re.IGNORECASE)
_TARGET_KEY = re.compile(
    r"u|to|go|goto|link|next|continue|dest(ination)?|target|\w*(url|uri)|redir\w*", re.IGNORECASE
)
_BASE64_OF_HTTP = re.compile(r"aHR0c[\w+/-]+")
_IN_PATH = re.compile(r"(?<=/)(?:https?(?::|%3a)|aHR0c)", re.IGNORECASE)
_AMP = re.compile(r"/(?:amp|c|v)/(?:s/)?(?=[\w-]+\.)")
_PROOFPOINT_V3 = re.compile(r"/v3/__(.+)__;([\w-]*)")
_PROOFPOINT_MARK = re.compile(r"\*\*([\w-])|\*", re.ASCII)


class Unwrapped(NamedTuple):
    """The links that a link carries, and what is left of it without them."""

    targets: list[str]
    rest: Tail


def unwrap(address: Address) -> Unwrapped:
    """Take the targets out of a link. Whether its host really forwards to them is not known."""
    for special in _SPECIAL_FORMS:
        if target := special(address):
            return Unwrapped([target], Tail("/", "", ""))
    path, query, fragment = address.tail
    if start := _IN_PATH.search(path):
        inner = _join(Tail(path[start.start() :], query, fragment))
        if target := _target_in("", inner):
            return Unwrapped([target], Tail(path[: start.start()], "", ""))
    targets: list[str] = []
    redirector = address.service == "redirector"
    query = _take_targets(query, targets, redirector=redirector)
    fragment = _take_targets(fragment, targets, redirector=redirector)
    return Unwrapped(targets, Tail(path, query, fragment))


def _take_targets(fields: str, targets: list[str], *, redirector: bool) -> str:
    """Move the targets among `key=value` fields to `targets`, and return the other fields."""
    if not fields:
        return fields
    kept = []
    for field in fields.split("&"):
        key, _, value = field.partition("=")
        target = _target_in("", field) or _target_in("url" if redirector else key, unquote(value))
        if target:
            targets.append(target)
        else:
            kept.append(field)
    return "&".join(kept)


def _target_in(key: str, value: str) -> str | None:
    if _ESCAPED_TARGET.match(value):
        value = unescape(value)
    if _TARGET.match(value):
        return value.strip()
    if match := _BASE64_OF_HTTP.search(value):
        return from_base64(match[0]).decode(errors="replace") or None
    # `url=index.php` is no link, which whoever reads the target finds out.
    return value if _TARGET_KEY.fullmatch(key) and _BARE_TARGET.match(value) else None


def _join(tail: Tail) -> str:
    path, query, fragment = tail
    return path + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")


def _amp(address: Address) -> str | None:
    """`/amp/s/host/path` on any host, and the same on the AMP cache."""
    path = address.tail.path
    start = _AMP.match(path)
    if start and (path.startswith("/amp/s/") or address.service == "redirector"):
        return "https://" + _join(address.tail._replace(path=unquote(path[start.end() :])))
    return None


def _translated(address: Address) -> str | None:
    """Google's translator spells `my-shop.example` as `my--shop-example.translate.goog`."""
    if not address.host.endswith(".translate.goog"):
        return None
    host = re.sub("--?", lambda dashes: "-" if len(dashes[0]) == 2 else ".", address.ownership.name)
    own = [field for field in address.tail.query.split("&") if not field.startswith("_x_tr_")]
    return f"https://{host}" + _join(address.tail._replace(query="&".join(own)))


def _proofpoint(address: Address) -> str | None:
    """Versions 2 and 3 of URL Defense; version 1 is an ordinary `?u=`."""
    path, query, _ = address.tail
    if path == "/v2/url" and (field := re.search(r"(?:^|&)u=(https?-3A[^&]+)", query)):
        return unquote(field[1].replace("-", "%").replace("_", "/"))
    if not path.startswith("/v3/__") or not (parts := _PROOFPOINT_V3.match(_join(address.tail))):
        return None
    # Each `*` stands for one byte of the Base64 part; `**A` for two, `**B` for three, and so on.
    replacements = from_base64(parts[2])
    position = 0

    def restore(mark: re.Match[str]) -> str:
        nonlocal position
        count = 2 + b64decode(f"AAA{mark[1]}", b"-_")[2] if mark[1] else 1
        position += count
        return replacements[position - count : position].decode(errors="replace")

    return _PROOFPOINT_MARK.sub(restore, parts[1])


_SPECIAL_FORMS: tuple[Callable[[Address], str | None], ...] = (_amp, _translated, _proofpoint)
