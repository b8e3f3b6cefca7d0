"""The addresses of cameras and receivers, which often hold passwords."""

import re
from itertools import groupby

_STREAM = re.compile(r"rtsps?://", re.IGNORECASE)
# A password may hold @ or /, so everything up to the last @ is taken for the login.
_LOGIN = re.compile(r":/+(.*)@", re.IGNORECASE | re.DOTALL)
_SECRET = re.compile(
    r"(?:pas|pwd|token|key|secret|auth|sig)[a-z]*=([^&]*)", re.IGNORECASE | re.DOTALL
)
_ADDRESS = re.compile(r"\s*[a-z][a-z0-9+.-]+:/", re.IGNORECASE)


def is_stream(source: str) -> bool:
    """Whether `source` is the address of an RTSP stream."""
    return bool(_STREAM.match(source))


def is_address(source: str) -> bool:
    """Whether `source` looks like a URL of any kind."""
    return bool(_ADDRESS.match(source))


def shown(source: str) -> str:
    """`source` without the login and the secret parameters, if it is an address."""
    if not is_address(source):
        return source
    # Either may reach into the other, so both are looked for in the address as it was given.
    hidden = {
        place
        for pattern in (_LOGIN, _SECRET)
        for found in pattern.finditer(source)
        for place in range(*found.span(1))
    }
    runs = groupby(enumerate(source), lambda pair: pair[0] in hidden)
    return "".join("***" if secret else "".join(c for _, c in run) for secret, run in runs)
