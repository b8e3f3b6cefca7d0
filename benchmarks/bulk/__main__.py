"""Whole `scan --out` commands over many files: one worker, two, Ray, memory, and a day's mail.

    python -m benchmarks.bulk [rates] [memory] [sizing] [--files 20000] [--most 100000]

The files are synthetic and seeded, and are hard links to a few hundred distinct ones, so they are
read from the page cache. It needs Linux, two idle cores and the `dev` extra.
"""

import argparse
import hashlib
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks import gateway_files as made
from benchmarks.bulk.cluster import ADDRESS, ROOT, Network, network
from tests.malware.programs import program

QR, MALWARE = ("qr", "scan", "--no-cache"), ("malware", "scan")
MAILS_A_DAY = 10_000_000


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    main_cpu_seconds: float
    main_bytes: int
    worker_bytes: int
    reports: int
    out_bytes: int
    digest: str


def run(inside: Network, command: Sequence[object], folder: Path, *options: object) -> Run:
    out = folder.with_name("out")
    line = [sys.executable, "-m", "vedette", *command, folder, "--out", out, *options]
    cpu, began = inside.cpu_seconds() + sum(os.times()[2:4]), time.monotonic()
    peaks: dict[int, int] = {}
    with inside.start(*line, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            _note_peaks(process.pid, peaks)
            main_cpu = sum(psutil.Process(process.pid).cpu_times()[:2])
            if "--ray" in options:
                inside.cpu_seconds()
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds, told = time.monotonic() - began, process.stderr.read()
    if process.returncode not in (0, 3):
        raise SystemExit(f"This failed: {line}\n{told}")
    cpu = inside.cpu_seconds() + sum(os.times()[2:4]) - cpu
    digest, size = hashlib.sha256(), 0
    for part in sorted(out.glob("part-*")):
        digest.update(content := part.read_bytes())
        size += len(content)
    shutil.rmtree(out)
    reports = int(re.search(r"([\d,]+) inputs", told)[1].replace(",", ""))
    main = peaks.pop(process.pid)
    return Run(
        seconds,
        cpu,
        main_cpu,
        main,
        max(peaks.values(), default=0),
        reports,
        size,
        digest.hexdigest(),
    )


def _note_peaks(pid: int, peaks: dict[int, int]) -> None:
    with suppress(psutil.Error, OSError):
        for each in (pid, *(child.pid for child in psutil.Process(pid).children())):
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text()):
                peaks[each] = int(found[1]) * 1024


def folder_of(folder: Path, contents: Sequence[bytes], count: int) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number in range(count):
        if number < len(contents):
            (folder / f"{number:07}").write_bytes(contents[number])
        else:
            os.link(f"{folder}/{number % len(contents):07}", f"{folder}/{number:07}")
    return folder


def mails(*, attachments: bool, times: int) -> list[bytes]:
    """The kinds of `benchmarks.gateway_files`, in their shares."""
    rng = random.Random(1)
    contents = [
        make(rng)
        for kind, (share, make) in made.KINDS.items()
        if kind.startswith("mail") and (attachments or "attached" not in kind)
        for _ in range(share * times)
    ]
    rng.shuffle(contents)
    return contents


def programs() -> list[bytes]:
    return [program(seed=seed) for seed in range(100)]


def rates(inside: Network, scratch: Path, count: int, attachments: bool) -> None:
    jobs = {
        "mail": (QR, mails(attachments=attachments, times=2)),
        "programs": (MALWARE, programs()),
    }
    folders = {name: folder_of(scratch / name, jobs[name][1], count) for name in jobs}
    runs = {
        name: [run(inside, command, folders[name], "--workers", n) for n in (1, 2)]
        for name, (command, _) in jobs.items()
    }
    # Only now, so that the idle cluster takes nothing from the pool.
    inside.order("head")
    inside.order("node")
    run(inside, MALWARE, folder_of(scratch / "first", programs(), 20), "--ray", ADDRESS)
    print(f"\n| {count:,} files | Run | Files a second | CPU ms a file | Ratio | By CPU time |")
    print("|---|---|--:|--:|--:|--:|")
    for name, (command, _) in jobs.items():
        one, two, ray = *runs[name], run(inside, command, folders[name], "--ray", ADDRESS)
        if not one.digest == two.digest == ray.digest or ray.reports != count:
            raise SystemExit(f"The reports on {name} differ between the runs.")
        # The seconds that each would take if it never waited: a lone worker has the main
        # process's share done beside it.
        least = {one: one.cpu_seconds - one.main_cpu_seconds}
        least |= {both: both.cpu_seconds / 2 for both in (two, ray)}
        rows = (("1 worker", one, one), ("2 workers", two, one), ("Ray", ray, two))
        for title, this, base in rows:
            print(
                f"| {name} | {title} | {count / this.seconds:,.0f} "
                f"| {1000 * this.cpu_seconds / count:.3f} | {base.seconds / this.seconds:.2f} "
                f"| {least[base] / least[this]:.2f} |"
            )


def memory(inside: Network, scratch: Path, most: int) -> None:
    """The files are too small to be judged, so what is measured is the run's own bookkeeping."""
    print("\n| Tiny files in one folder | Format | Main process, MB | A worker, MB | CPU seconds |")
    print("|--:|---|--:|--:|--:|")
    for count in (10_000, most):
        folder = folder_of(scratch / "many", [b"%d" % n for n in range(100)], count)
        for form in ("jsonl", "parquet"):
            done = run(inside, MALWARE, folder, "--workers", 2, "--out-format", form)
            if done.reports != count:
                raise SystemExit(f"{done.reports} reports on {count} files.")
            print(
                f"| {count:,} | {form} | {done.main_bytes / 1e6:.0f} "
                f"| {done.worker_bytes / 1e6:.0f} | {done.cpu_seconds:.1f} |"
            )


def sizing(inside: Network, scratch: Path) -> None:
    rng = random.Random(2)
    pages = [(made.page_with_code(rng, "image"), "application/pdf") for _ in range(4)]
    poster = ((ROOT / "examples" / "poster.jpg").read_bytes(), "image/jpeg")
    kinds = {
        "ordinary": (mails(attachments=True, times=1), 80, 800),
        "with a code in a PDF": ([made.message(rng, "", page) for page in pages], 4, 84),
        "with a photo of a code": ([made.message(rng, "", poster)], 2, 8),
    }
    print(
        "\n| Mail | Size, kB | CPU ms | Cores for 10 million a day | Report, bytes | Worker, MB |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, (contents, *counts) in kinds.items():
        # The difference between two runs leaves out the start.
        few, many = (
            run(inside, QR, folder_of(scratch / "day", contents, count), "--workers", 1)
            for count in counts
        )
        each = (many.cpu_seconds - few.cpu_seconds) / (many.reports - few.reports)
        print(
            f"| {name} | {sum(map(len, contents)) / len(contents) / 1000:.0f} | {1000 * each:.1f} "
            f"| {each * MAILS_A_DAY / 86_400:.1f} | {many.out_bytes / many.reports:.0f} "
            f"| {many.worker_bytes / 1e6:.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["rates", "memory", "sizing"])
    parser.add_argument("--files", type=int, default=20_000, help="for the rates")
    parser.add_argument("--attachments", action="store_true", help="in the mail for the rates")
    parser.add_argument("--most", type=int, default=100_000, help="for memory")
    options = parser.parse_args()
    print(f"Load before the run: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with TemporaryDirectory() as scratch:
        parts = {
            "rates": lambda inside: rates(
                inside, Path(scratch), options.files, options.attachments
            ),
            "memory": lambda inside: memory(inside, Path(scratch), options.most),
            "sizing": lambda inside: sizing(inside, Path(scratch)),
        }
        for part in options.parts:
            with network() as inside:
                parts[part](inside)


if __name__ == "__main__":
    main()
