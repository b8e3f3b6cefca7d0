"""One side in a process that stays, with its models loaded: called from Python, or over HTTP.

python -m benchmarks.speed.resident python|http SIDE MODELS

A side is a function of `peers`, or one of Vedette's features.
"""

import json
import os
import resource
import socket
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from benchmarks.speed import peers

Work = Callable[[Path], list]


def vedette(feature: str, models: Path) -> Work:
    if feature == "links":
        from vedette import qr

        def check(job: Path) -> list:
            links = peers.links_in([job])
            return [qr.check(*links)] if len(links) == 1 else _kept(qr.check_many(links))

        return check
    detector = "qr" if feature in ("posters", "mail") else feature
    settings = {"qr": {"cache": False}, "video": {"model": models / "camera"}}.get(detector, {})
    scanner = import_module(f"vedette.{detector}").Scanner(**settings)
    return lambda job: _kept(scanner.scan_many(job) if job.is_dir() else [scanner.scan(job)])


def _kept(reports) -> list[str]:
    """A report that was cut short would flatter the time."""
    labels = []
    for report in reports:
        if report.status != "ok":
            raise SystemExit(f"{report.input} was not fully read: {report.reasons}")
        labels.append(report.label)
    return labels


def load(side: str, models: Path) -> Work:
    if not hasattr(peers, side):
        return vedette(side, models)
    judge = getattr(peers, side)(models)
    return lambda job: judge(peers.files_of(job))


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def answer_calls(work: Work) -> None:
    """Each line of standard input lists jobs, and is answered with what they cost together."""
    for line in sys.stdin:
        jobs = list(map(Path, json.loads(line)))
        cpu, wall = _cpu_seconds(), time.perf_counter()
        for job in jobs:
            work(job)
        cpu, wall = _cpu_seconds() - cpu, time.perf_counter() - wall
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(json.dumps([cpu, wall, children.ru_maxrss * 1024]), flush=True)


def serve(work: Work, models: Path) -> None:
    """The least that puts a peer behind the framework that Vedette's server uses."""
    import uvicorn
    from fastapi import FastAPI, UploadFile

    app = FastAPI()
    # Peers read files, and nfstream only those with this ending.
    held = models / f"upload-{os.getpid()}.pcap"

    def judge(content: bytes) -> list:
        held.write_bytes(content)
        return work(held)

    @app.post("/v1/{detector}/scan")
    async def scan(file: UploadFile) -> list:
        return judge(await file.read())

    @app.post("/v1/qr/check")
    async def check(asked: dict[str, str]) -> list:
        return judge(asked["payload"].encode())

    @app.post("/v1/qr/check-many")
    async def check_many(asked: dict[str, list[str]]) -> list:
        return judge("\n".join(asked["payloads"]).encode())

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    mode, side, folder = sys.argv[1:]
    if mode == "http":
        serve(load(side, Path(folder)), Path(folder))
    else:
        answer_calls(load(side, Path(folder)))
