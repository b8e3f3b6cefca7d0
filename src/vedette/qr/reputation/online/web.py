"""One bounded request to a public address, without cookies, credentials or a proxy."""

import queue
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from http.client import HTTPException, HTTPResponse
from typing import Any

import ada_url

from vedette.qr.reputation.online.guard import is_public

Resolve = Callable[[str], Sequence[str]]
"""From a host's name to its numeric addresses, or OSError."""
Connect = Callable[[str, int, float], socket.socket]
"""From a numeric address, a port and a time limit in seconds to a connected socket."""

PORTS = (80, 443, 8080, 8443)
_ADDRESSES_TRIED = 2
_LOCAL_ENDINGS = (".local", ".localhost", ".lan", ".internal", ".home.arpa", ".onion")
# Browsers fetch a missing issuer, and this device may simply lack the root.
_ISSUER_UNKNOWN = (2, 20, 21)
_REQUEST = (
    "GET {pathname}{search} HTTP/1.1\r\nHost: {host}\r\n"
    "User-Agent: Mozilla/5.0 (compatible; Vedette)\r\nAccept: {accept}\r\n"
    "Accept-Encoding: identity\r\nConnection: close\r\n\r\n"
)


class LookupFailedError(Exception):
    """Its text completes a sentence such as "The site was not opened: ...", in our own words."""


class InvalidCertificateError(LookupFailedError):
    """The certificate is expired, self-signed or for another name."""


_TOO_SLOW = "the time for look-ups ran out"


@dataclass(frozen=True)
class Answer:
    """A response, cut to the size that was asked for."""

    status: int
    headers: Message
    body: bytes
    certificate: dict[str, Any] | None
    """Verified; None without HTTPS."""


def _system_resolve(host: str) -> list[str]:
    # The final dot keeps the resolver from trying the local network's search domains.
    found = socket.getaddrinfo(f"{host}.", None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def _system_connect(address: str, port: int, seconds: float) -> socket.socket:
    return socket.create_connection((address, port), seconds)


@dataclass(frozen=True)
class Web:
    """The way to the internet. `tls` decides which certificates are trusted."""

    resolve: Resolve = _system_resolve
    connect: Connect = _system_connect
    tls: ssl.SSLContext | None = None

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return self.tls or ssl.create_default_context()

    def get(self, url: str, *, accept: str, max_bytes: int, deadline: float) -> Answer:
        """Follows no redirect. `deadline` is on the clock of `time.monotonic`."""
        try:
            parts = ada_url.parse_url(url)
        except ValueError as error:
            raise LookupFailedError("its address is not valid") from error
        secure, host = parts["protocol"] == "https:", parts["hostname"].rstrip(".").strip("[]")
        port = int(parts["port"] or (443 if secure else 80))
        if not (secure or parts["protocol"] == "http:") or port not in PORTS:
            raise LookupFailedError("it is not on a usual web port")
        request = _REQUEST.format(accept=accept, **parts).encode()
        try:
            with self._socket(host, port, deadline) as plain, _cut_at(deadline, plain):
                stream = self._tls.wrap_socket(plain, server_hostname=host) if secure else plain
                answer = _exchange(stream, request, max_bytes)
        except ssl.SSLCertVerificationError as error:
            if error.verify_code in _ISSUER_UNKNOWN:
                raise LookupFailedError("its certificate's issuer is not known here") from error
            raise InvalidCertificateError("its certificate is not valid") from error
        except (OSError, HTTPException, ValueError) as error:
            _seconds_left(deadline)
            raise LookupFailedError("it gave no proper answer") from error
        # A connection that was cut can pass for one that ended.
        _seconds_left(deadline)
        return answer

    def _socket(self, host: str, port: int, deadline: float) -> socket.socket:
        addresses = self._addresses(host, deadline)
        if not all(map(is_public, addresses)):
            raise LookupFailedError("it is a private or local address")
        tried = addresses[:_ADDRESSES_TRIED]
        for number, address in enumerate(tried):
            # By number, so that the name cannot give another address the second time.
            with suppress(OSError):
                seconds = _seconds_left(deadline)
                connected = self.connect(address, port, seconds / (len(tried) - number))
                connected.settimeout(seconds)
                return connected
        raise LookupFailedError("it accepted no connection")

    def _addresses(self, host: str, deadline: float) -> Sequence[str]:
        if ":" in host or host.replace(".", "").isdigit():
            return [host]
        if "." not in host or host.endswith(_LOCAL_ENDINGS):
            raise LookupFailedError("it is a private or local address")
        answers: queue.SimpleQueue[Sequence[str]] = queue.SimpleQueue()

        def ask() -> None:
            try:
                answers.put(self.resolve(host))
            except (OSError, UnicodeError):
                answers.put(())

        # The system's resolver takes no time limit.
        seconds = _seconds_left(deadline)
        threading.Thread(target=ask, daemon=True).start()
        try:
            addresses = answers.get(timeout=seconds)
        except queue.Empty as error:
            raise LookupFailedError(_TOO_SLOW) from error
        if not addresses:
            raise LookupFailedError("its name could not be resolved")
        return addresses


def _exchange(stream: socket.socket, request: bytes, max_bytes: int) -> Answer:
    with stream, HTTPResponse(stream) as response:
        certificate = stream.getpeercert() if isinstance(stream, ssl.SSLSocket) else None
        stream.sendall(request)
        response.begin()
        # `read` would take a chunk of negative size for leave to read without end.
        body = bytearray(max_bytes)
        size = response.readinto(body) if response.status == 200 else 0
        return Answer(response.status, response.headers, bytes(body[:size]), certificate)


def _seconds_left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise LookupFailedError(_TOO_SLOW)
    return seconds


@contextmanager
def _cut_at(deadline: float, connected: socket.socket) -> Iterator[None]:
    """A socket's own time limit starts again with every byte that a server drips."""

    def cut() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    with connected.dup() as handle:
        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
