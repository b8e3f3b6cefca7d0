"""News for a webhook or an MQTT broker that the user names. Sending never holds up a scan."""

import base64
import json
import ssl
import threading
import urllib.request
from collections import deque
from collections.abc import Callable
from http.client import HTTPException
from typing import Any, Self
from urllib.error import HTTPError, URLError
from urllib.parse import SplitResult, unquote, urlsplit

from vedette.core.errors import VedetteError
from vedette.core.text import counted

DEFAULT_TOPIC = "vedette/video"
MAX_WAITING = 1000
_TIMEOUT_SECONDS = 5.0
_RETRY_SECONDS = (1.0, 5.0, 30.0)

Deliver = Callable[[bytes], None]
"""Raises OSError, with words that hold no secret."""


class Courier:
    """Delivers in order from a thread of its own, with retries, and gives up on the oldest first.

    `warn` hears when the receiver starts to fail, and at the end how much was not delivered.
    """

    def __init__(self, receiver: str, deliver: Deliver, warn: Callable[[str], object]) -> None:
        self._receiver, self._deliver, self._warn = receiver, deliver, warn
        self._waiting: deque[bytes] = deque(maxlen=MAX_WAITING)
        self._change = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._owed = 0
        self._failing = False

    @classmethod
    def webhook(cls, address: str, warn: Callable[[str], object]) -> Self:
        """Posts each message as JSON."""
        parts = _parsed(address, "--webhook", ("https", "http"))
        return cls(f"The webhook at {parts.hostname}", lambda body: _post(parts, body), warn)

    @classmethod
    def mqtt(cls, address: str, warn: Callable[[str], object]) -> Self:
        """Publishes each message on the topic that is the address's path."""
        parts = _parsed(address, "--mqtt", ("mqtt", "mqtts"))
        if "#" in address or set(unquote(parts.path)) & set("+#\0"):
            raise VedetteError("An MQTT topic holds no + or #. In a password, write # as %23.")
        from vedette.video.mqtt import publish

        def deliver(body: bytes) -> None:
            publish(parts, unquote(parts.path[1:]) or DEFAULT_TOPIC, body, _TIMEOUT_SECONDS)

        return cls(f"The MQTT broker at {parts.hostname}", deliver, warn)

    def __enter__(self) -> Self:
        return self

    def send(self, fields: dict[str, Any]) -> None:
        """Queue a message, and return at once."""
        with self._change:
            self._waiting.append(json.dumps(fields).encode())
            self._owed += 1
            self._change.notify()
        if self._thread.ident is None:
            self._thread.start()

    def __exit__(self, *_: object) -> None:
        """Wait for what is left, as long as the receiver keeps taking it."""
        with self._change:
            self._closing.set()
            self._change.notify()
        owed = None
        while self._thread.is_alive() and self._owed != owed:
            owed = self._owed
            self._thread.join(_TIMEOUT_SECONDS)
        if self._owed:
            self._warn(f"{self._receiver} did not get {counted(self._owed, 'message')}.")

    def _work(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._waiting or self._closing.is_set())
                if not self._waiting:
                    return
                body = self._waiting.popleft()
            for pause in (0.0, *_RETRY_SECONDS):
                last_chance = self._closing.wait(pause)
                if self._delivered(body):
                    break
                if last_chance and pause:
                    return

    def _delivered(self, body: bytes) -> bool:
        try:
            self._deliver(body)
        except OSError as error:
            if not self._failing:
                self._warn(f"{self._receiver} takes no messages: {_cause(error)}.")
            self._failing = True
            return False
        with self._change:
            self._owed -= 1
        self._failing = False
        return True


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate was refused ({error.verify_message.rstrip('.')})"
    return str(error.strerror or error)


def _parsed(address: str, option: str, schemes: tuple[str, str]) -> SplitResult:
    try:
        parts = urlsplit(address.strip())
        sound = parts.scheme in schemes and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        sound = False
    if not sound:
        raise VedetteError(
            f"{option} takes an address that begins with {schemes[0]}:// or {schemes[1]}://. In a "
            "password, write / ? # % as %2F %3F %23 %25."
        )
    return parts


class _Direct(urllib.request.HTTPRedirectHandler):
    """A message goes where the user said, or nowhere."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _post(parts: SplitResult, body: bytes) -> None:
    headers = {"Content-Type": "application/json", "User-Agent": "Vedette"}
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    try:
        request = urllib.request.Request(address, body, headers)
        # Any library in the process can switch off the checks of urllib's own context.
        secure = urllib.request.HTTPSHandler(context=ssl.create_default_context())
        urllib.request.build_opener(_Direct, secure).open(request, timeout=_TIMEOUT_SECONDS).close()
    except HTTPError as error:
        error.close()
        raise OSError(f"it answered with status {error.code}") from None
    except URLError as error:
        raise error.reason if isinstance(error.reason, OSError) else error from None
    except (HTTPException, ValueError):
        # These quote the address, whose path is often the secret.
        raise OSError("the address or the answer is not valid HTTP") from None
