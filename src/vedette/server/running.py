"""From settings to a listening server."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn

from vedette.core.errors import VedetteError
from vedette.server.access import Access
from vedette.server.app import create_app
from vedette.server.service import Service
from vedette.server.settings import Settings
from vedette.server.work import Job

_SHUTDOWN_SECONDS = 10


@dataclass(frozen=True)
class Server:
    """A server whose workers are ready and whose port is open."""

    address: str
    exposed: bool
    """Whether other devices can reach it."""
    _uvicorn: uvicorn.Server
    _listener: socket.socket

    def run(self) -> None:
        """Answer requests until a signal or `stop`."""
        self._uvicorn.run([self._listener])

    def stop(self) -> None:
        """Make `run` return, once the requests in hand are answered."""
        self._uvicorn.should_exit = True


@contextmanager
def open_server(settings: Settings, job: type[Job] = Job) -> Iterator[Server]:
    """Check the settings, and only then open the port and load the models."""
    exposed = Access(settings).exposed
    with _listen(settings.host, settings.port) as listener, Service(settings, job) as service:
        config = uvicorn.Config(
            create_app(settings, service),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        address = f"http://{host}:{listener.getsockname()[1]}"
        yield Server(address, exposed, uvicorn.Server(config), listener)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise VedetteError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
