"""Servers on loopback: the real program, and one whose workers misbehave on request."""

import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.server.misbehaving import Misbehaving, wait_for
from vedette.server.running import open_server
from vedette.server.settings import Settings

TOKEN = "a-token-that-is-long-enough"


@contextmanager
def misbehaving_server(**settings):
    """The address of a server that runs in a thread of this process."""
    with open_server(Settings(**settings), Misbehaving) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server.address
        finally:
            server.stop()
            thread.join()


@dataclass
class Program:
    address: str
    process: subprocess.Popen
    log: Path


@contextmanager
def real_server(folder, *arguments):
    """`vedette serve`, with its home, its temporary files and its log in `folder`."""
    log = folder / "log"
    command = [sys.executable, "-m", "vedette", "serve", "--port", "0", "--workers", "1"]
    own = {"VEDETTE_HOME": str(folder / "home"), "TMPDIR": str(folder), "VEDETTE_TOKEN": ""}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [*command, *arguments], stdout=output, stderr=output, env=os.environ | own
        ) as process,
    ):
        try:
            wait_for(lambda: process.poll() is not None or "ready at" in log.read_text())
            assert process.poll() is None, log.read_text()
            yield Program(re.search(r"http://\S+", log.read_text())[0], process, log)
        finally:
            process.terminate()


def client_for(address):
    """It keeps no connection: the server closes idle ones, and may do so as a request leaves."""
    limits = httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(base_url=address, timeout=120, trust_env=False, limits=limits)


def connect(address):
    """A bare connection, for requests that no HTTP client would send."""
    parts = urlsplit(address)
    return socket.create_connection((parts.hostname, parts.port), timeout=120)
