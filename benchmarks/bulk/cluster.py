"""Two Ray nodes of one core each, and MinIO, on loopback in a network namespace of their own."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psutil

UNSHARE = ["unshare", "--map-root-user", "--net"]
ADDRESS, S3_PORT = "127.0.0.1:6379", 9000
ROOT = Path(__file__).parents[2]


def can_isolate() -> bool:
    with suppress(OSError):
        command = [*UNSHARE, "ip", "link", "set", "lo", "up"]
        return not subprocess.run(command, capture_output=True, check=False).returncode
    return False


class Network:
    """Runs commands inside the namespace, which has no way out."""

    def __init__(self, holder: subprocess.Popen, environment: dict[str, str]) -> None:
        self._holder, self.environment = holder, environment
        self.order("open")

    def order(self, word: str) -> None:
        """`head`, `node` or `minio` starts one; `kill` ends the second node without warning."""
        print(word, file=self._holder.stdin, flush=True)
        if self._holder.stdout.readline() != "done\n":
            raise RuntimeError(f"The namespace's holder failed at {word}.")

    def start(self, *command: object, **options) -> subprocess.Popen:
        enter = ["nsenter", "-t", self._holder.pid, "--user", "--net", "--preserve-credentials"]
        line = list(map(str, [*enter, *command]))
        return subprocess.Popen(line, **{"env": self.environment, **options})


@contextmanager
def network() -> Iterator[Network]:
    # Ray's sockets need a short path.
    with TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home:
        environment = _environment(Path(home))
        command = [*UNSHARE, sys.executable, "-m", __name__]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=environment, cwd=home, **pipes) as holder:
            yield Network(holder, environment)


def _environment(home: Path) -> dict[str, str]:
    # Even with statistics off, a head without this file asks the clouds' metadata addresses
    # where it runs, and reports that statistics are off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    key = secrets.token_hex(16)
    return {
        **{name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ},
        **dict.fromkeys(("HOME", "RAY_TMPDIR", "VEDETTE_HOME"), str(home)),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ORT_DISABLE_TELEMETRY"), "1"),
        "PYTHONPATH": str(ROOT),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "file:///dev/null",
        # Ray then takes loopback as its address, and does not look for a route to the internet.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # By default they yield to every other process, which the pool's workers do not.
        "RAY_worker_niceness": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(16),
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{S3_PORT}",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        **dict.fromkeys(("AWS_ACCESS_KEY_ID", "MINIO_ROOT_USER"), "vedette"),
        **dict.fromkeys(("AWS_SECRET_ACCESS_KEY", "MINIO_ROOT_PASSWORD"), key),
        **dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off"),
    }


def _kill_below(pid: int) -> None:
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            process.kill()


def _start_minio() -> None:
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{S3_PORT}", "objects"]
    subprocess.Popen(command, stdin=subprocess.DEVNULL)
    for _ in range(600):
        with suppress(OSError):
            urlopen(f"http://127.0.0.1:{S3_PORT}/minio/health/cluster", timeout=5).close()
            return
        time.sleep(0.1)
    raise SystemExit("MinIO did not start.")


def _hold() -> None:
    """Take orders until standard input closes."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("This runs only in a network namespace of its own.")
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    cluster = second = None
    for word in map(str.strip, sys.stdin):
        if word == "open":
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        elif word == "minio":
            _start_minio()
        elif word == "head":
            from ray.cluster_utils import Cluster

            cluster = Cluster(shutdown_at_exit=False)
            port = int(ADDRESS.split(":")[1])
            cluster.add_node(gcs_server_port=port, include_dashboard=False, no_monitor=True)
        elif word == "node":
            second = cluster.add_node()
        elif word == "kill":
            raylet = second.all_processes["raylet"][0].process
            raylet.send_signal(signal.SIGSTOP)
            _kill_below(raylet.pid)
            cluster.remove_node(second, allow_graceful=False)
        print("done", file=answers, flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        _hold()
    finally:
        _kill_below(os.getpid())
