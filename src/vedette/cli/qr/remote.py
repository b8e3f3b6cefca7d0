"""Hands a scan to a running `vedette serve`."""

import json
import os
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from typer import BadParameter

from vedette.core.errors import InputError

_KINDS: dict[str, type[HTTPConnection]] = {"http": HTTPConnection, "https": HTTPSConnection}
_FIRST_PAUSE_SECONDS, _ATTEMPTS = 0.25, 6
_GRACE_SECONDS = 15
"""The server stops a slow file by itself, and then has more to say than that it took long."""
_MAX_ANSWER_BYTES = 100_000_000


class Server:
    """Speaks to this address only: no proxy, and no redirect."""

    def __init__(self, url: str, max_seconds: float) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self._kind = _KINDS[parts.scheme]
            self._host, self._port = parts.hostname or "", parts.port or self._kind.default_port
        except (KeyError, ValueError) as error:
            raise BadParameter("--server takes an address such as http://127.0.0.1:8000") from error
        self._path = f"{parts.path.rstrip('/')}/v1/qr/scan"
        self._seconds = max_seconds + _GRACE_SECONDS

    def scan(self, message: bytes) -> Any:
        """The report's JSON. Waits a few seconds for a server that is busy."""
        deadline = time.monotonic() + self._seconds
        for attempt in range(_ATTEMPTS):
            try:
                status, busy, body = self._post(message, deadline - time.monotonic())
            except (OSError, HTTPException) as error:
                raise InputError("filter.no_server", "The scan server did not answer.") from error
            if status == 200:
                return json.loads(body)
            pause = _FIRST_PAUSE_SECONDS * 2**attempt
            last = attempt == _ATTEMPTS - 1 or time.monotonic() + 2 * pause > deadline
            if not busy or last:
                break
            time.sleep(pause)
        raise InputError("filter.refused", f"The scan server answered with status {status}.")

    def _post(self, message: bytes, seconds: float) -> tuple[int, bool, bytes]:
        boundary = os.urandom(16).hex()
        opening = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="mail"'
        body = (f"{opening}\r\n\r\n".encode(), message, f"\r\n--{boundary}--\r\n".encode())
        headers = {
            "Content-Type": f"multipart/form-data; boundary={boundary}",
            "Content-Length": str(sum(map(len, body))),
        }
        if token := os.environ.get("VEDETTE_TOKEN", "").strip():
            headers["Authorization"] = f"Bearer {token}"
        with closing(self._kind(self._host, self._port, timeout=max(seconds, 1))) as connection:
            # A server that refuses may stop reading, and has then answered already.
            with suppress(BrokenPipeError, ConnectionResetError):
                connection.request("POST", self._path, body, headers)
            response = connection.getresponse()
            # A 503 that names no time to come back is from a server that is broken, not busy.
            busy = response.status == 429 or "Retry-After" in response.headers
            return response.status, busy, response.read(_MAX_ANSWER_BYTES)
