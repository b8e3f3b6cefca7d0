"""The three ways to reach a side. Each gives a function from jobs to what they cost together."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from benchmarks.processes import Cost, cost_of, cpu_seconds_of, peak_bytes_of
from benchmarks.speed.features import Feature
from benchmarks.speed.peers import files_of, links_in
from tests.server.serving import real_server

Run = Callable[[Sequence[Path]], Cost]

_PYTHON = [sys.executable, "-m"]
_LINKS_PER_REQUEST = 1000
_IDLE = httpx.Limits(keepalive_expiry=2)
"""Well before uvicorn closes an idle connection, which it may do as a request leaves."""


def total(costs: Sequence[Cost]) -> Cost:
    cpu, wall, peak = zip(*costs, strict=True)
    return Cost(sum(cpu), sum(wall), max(peak))


def _camera(feature: Feature, models: Path) -> list[str]:
    return ["--model", str(models / "camera")] if feature.detector == "video" else []


@contextmanager
def command_line(feature: Feature, side: str, models: Path) -> Iterator[Run]:
    """A new process for each job."""
    if side == "links":
        line = ["vedette", "qr", "check", "--json", "--from"]
    elif side == feature.name:
        line = ["vedette", feature.detector, "scan", "--json", "--workers", 1]
        line += ["--no-cache"] if feature.detector == "qr" else _camera(feature, models)
    elif side == "fraudurl":
        line = ["fraudurl", "--workers", 1, "--quiet", "--format", "json", "--output", "-"]
    else:
        line = ["benchmarks.speed.peers", side, models]
    yield lambda jobs: total([cost_of([*_PYTHON, *line, job]) for job in jobs])


@contextmanager
def _resident(mode: str, side: str, models: Path) -> Iterator[subprocess.Popen[str]]:
    line = [*_PYTHON, "benchmarks.speed.resident", mode, side, str(models)]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _answer(process: subprocess.Popen[str]) -> str:
    return process.stdout.readline().strip() or sys.exit(f"This failed: {' '.join(process.args)}")


@contextmanager
def python(_: Feature, side: str, models: Path) -> Iterator[Run]:
    """Calls in a process that holds nothing else."""
    with _resident("python", side, models) as process:

        def run(jobs: Sequence[Path]) -> Cost:
            print(json.dumps(list(map(str, jobs))), file=process.stdin, flush=True)
            cpu, wall, in_children = json.loads(_answer(process))
            return Cost(cpu, wall, max(peak_bytes_of([process.pid]), in_children))

        yield run


@contextmanager
def _server(feature: Feature, side: str, models: Path) -> Iterator[tuple[str, int]]:
    if side != feature.name:
        with _resident("http", side, models) as process:
            yield _answer(process), process.pid
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        real_server(Path(folder), "--no-cache", *_camera(feature, models)) as program,
    ):
        yield program.address, program.process.pid


def _requests(feature: Feature, job: Path) -> list[tuple[str, dict]]:
    if feature.name != "links":
        route = f"/v1/{feature.detector}/scan"
        return [(route, {"files": {"file": file.read_bytes()}}) for file in files_of(job)]
    links = links_in([job])
    if len(links) == 1:
        return [("/v1/qr/check", {"json": {"payload": links[0]}})]
    lists = (links[at : at + _LINKS_PER_REQUEST] for at in range(0, len(links), _LINKS_PER_REQUEST))
    return [("/v1/qr/check-many", {"json": {"payloads": part}}) for part in lists]


@contextmanager
def http(feature: Feature, side: str, models: Path) -> Iterator[Run]:
    """One client on loopback, which waits for each answer. The CPU time is the server's."""
    with (
        _server(feature, side, models) as (address, pid),
        httpx.Client(base_url=address, timeout=600, trust_env=False, limits=_IDLE) as client,
    ):
        front = psutil.Process(pid)
        pids = [pid, *(child.pid for child in front.children(recursive=True))]

        def cpu_seconds() -> float:
            return cpu_seconds_of(pids) + sum(front.cpu_times()[2:4])

        def run(jobs: Sequence[Path]) -> Cost:
            requests = [request for job in jobs for request in _requests(feature, job)]
            cpu, wall = cpu_seconds(), time.perf_counter()
            for route, body in requests:
                client.post(route, **body).raise_for_status()
            return Cost(cpu_seconds() - cpu, time.perf_counter() - wall, peak_bytes_of(pids))

        yield run


INTERFACES = {"Command line": command_line, "Python": python, "HTTP": http}
