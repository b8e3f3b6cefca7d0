"""Joins a Ray cluster. Vedette never starts one."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

import ray
from ray.exceptions import RayError

from vedette.core.errors import VedetteError

_PATIENCE_SECONDS = 10


@contextmanager
def joined(address: str) -> Iterator[int]:
    """Be connected to the cluster at `HOST:PORT`, or `auto`. Gives its number of cores."""
    if address != "auto":
        _knock(address)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError) as error:
        raise VedetteError(
            f"Cannot join Ray at {address}. Run this on one of its nodes. {error}"
        ) from error
    try:
        if not (cores := int(ray.cluster_resources().get("CPU", 0))):
            raise VedetteError(f"The Ray cluster at {address} has no cores; add a node.")
        yield cores
    except RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise VedetteError(f"Ray failed. Is Vedette installed on every node? {cause}") from error
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray would try a wrong address for minutes, and for `local` start a cluster of its own."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or "/" in address:
        raise VedetteError("--ray takes the HOST:PORT that `ray start --head` prints, or auto.")
    try:
        socket.create_connection((host, port), _PATIENCE_SECONDS).close()
    except OSError as error:
        raise VedetteError(f"No Ray cluster answers at {address}: {error}.") from error
