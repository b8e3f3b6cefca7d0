"""Who may ask: the rules for the Host, Origin and Authorization headers."""

import hmac
import re
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from vedette.core.errors import VedetteError
from vedette.server.settings import Settings

_LEAST_TOKEN_CHARACTERS = 16
_TOKEN = re.compile(r"[!-~]+")
_AUTHORITY = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d{1,5})?", re.A)
_MAKE_TOKEN = (
    "Set VEDETTE_TOKEN to a long random secret, such as what `openssl rand -hex 24` prints."
)


class Access:
    """Refuses to exist for a server that others could reach without a good token."""

    def __init__(self, settings: Settings) -> None:
        self._token = token = settings.token
        names = {_host_of(name) for name in settings.allowed_hosts}
        if None in names:
            raise VedetteError("--allow-host takes one host name, such as scanner.example.org.")
        if token is not None and not _TOKEN.fullmatch(token):
            raise VedetteError("VEDETTE_TOKEN must be printable ASCII, without spaces.")
        self._names = {settings.host.lower(), *filter(None, names)}
        self.exposed = not all(map(_is_loopback, self._names))
        if self.exposed and len(token or "") < _LEAST_TOKEN_CHARACTERS:
            raise VedetteError(
                "Serving anyone beyond this device needs a token of at least "
                f"{_LEAST_TOKEN_CHARACTERS} characters. {_MAKE_TOKEN}"
            )

    def check(self, headers: Headers, *, public: bool) -> None:
        """Raise the refusal that a request has earned. A `public` path needs no token."""
        authority = headers.get("host", "").lower()
        if not self._knows(_host_of(authority)):
            message = "This server does not go by that name; start it with --allow-host NAME."
            raise HTTPException(403, message)
        origin = headers.get("origin")
        if origin is not None and origin not in (f"http://{authority}", f"https://{authority}"):
            raise HTTPException(403, "Pages of other origins may not use this server.")
        if not public and not self._has_token(headers.get("authorization", "")):
            message = "Send the server's token in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    def _knows(self, host: str | None) -> bool:
        # A hostile page can point its own name at this device, but it cannot do so for an address.
        return host is not None and (
            _is_loopback(host) or host in self._names or (self.exposed and bool(_address(host)))
        )

    def _has_token(self, authorization: str) -> bool:
        if self._token is None:
            return True
        scheme, _, given = authorization.partition(" ")
        same = hmac.compare_digest(given.strip().encode(), self._token.encode())
        return same and scheme.lower() == "bearer"


def _host_of(authority: str) -> str | None:
    match = _AUTHORITY.fullmatch(authority.lower())
    return match and (match["six"] or match["name"])


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"
