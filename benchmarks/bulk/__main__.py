"""Whole `scan --out` commands over many files: one worker, two, Ray, memory, and a day's mail.

    python -m benchmarks.bulk [rates] [memory] [sizing] [--files 20000] [--turns 3] [--most 100000]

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
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import median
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
    main_bytes: int
    worker_bytes: int
    reports: int
    out_bytes: int
    digest: str


def run(
    inside: Network, command: Sequence[object], folder: Path, *options: object, peaks: bool = False
) -> Run:
    """Watching for `peaks` takes CPU time, which a run on every core would lose."""
    out = folder.with_name("out")
    line = [sys.executable, "-m", "vedette", *command, folder, "--out", out, *options]
    cpu, began = sum(os.times()[2:4]), time.monotonic()
    highest: dict[int, int] = {}
    with inside.start(*line, stderr=subprocess.PIPE, text=True) as process:
        while peaks and process.poll() is None:
            _note_peaks(process.pid, highest)
            time.sleep(0.25)
        told = process.communicate()[1]
    seconds, cpu = time.monotonic() - began, sum(os.times()[2:4]) - cpu
    if process.returncode not in (0, 3):
        raise SystemExit(f"This failed: {line}\n{told}")
    digest, size = hashlib.sha256(), 0
    for part in sorted(out.glob("part-*")):
        digest.update(content := part.read_bytes())
        size += len(content)
    shutil.rmtree(out)
    reports = int(re.search(r"([\d,]+) inputs", told)[1].replace(",", ""))
    main = highest.pop(process.pid, 0)
    worker = max(highest.values(), default=0)
    return Run(seconds, cpu, main, worker, reports, size, digest.hexdigest())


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


def rates(inside: Network, scratch: Path, count: int, turns: int, attachments: bool) -> None:
    jobs = {
        "mail": (QR, mails(attachments=attachments, times=2)),
        "programs": (MALWARE, programs()),
    }
    folders = {name: folder_of(scratch / name, jobs[name][1], count) for name in jobs}
    runs: dict[tuple[str, object], list[Run]] = defaultdict(list)

    def take_turns(option: str, *values: object) -> None:
        for _, name, value in product(range(turns), jobs, values):
            runs[name, value].append(run(inside, jobs[name][0], folders[name], option, value))

    take_turns("--workers", 1, 2)
    # Only now, so that the idle cluster takes nothing from the pool.
    inside.order("head")
    inside.order("node")
    run(inside, MALWARE, folder_of(scratch / "first", programs(), 20), "--ray", ADDRESS)
    take_turns("--ray", ADDRESS)
    print(
        f"\n| {count:,} files, a second | 1 worker | 2 workers | Ratio (goal 1.8) | Ray "
        "| Share of 2 workers (goal 80%) |\n|---|--:|--:|--:|--:|--:|"
    )
    for name in jobs:
        ways = [runs[name, value] for value in (1, 2, ADDRESS)]
        outcomes = {(each.digest, each.reports) for way in ways for each in way}
        if outcomes != {(ways[0][0].digest, count)}:
            raise SystemExit(f"The reports on {name} differ between the runs.")
        one, two, ray = (median(count / each.seconds for each in way) for way in ways)
        print(
            f"| {name} | {one:,.0f} | {two:,.0f} | {two / one:.2f} | {ray:,.0f} | {ray / two:.0%} |"
        )
    print("\nSeconds of each run:")
    for (name, value), way in runs.items():
        print(f"{name}, {value}:", *(f"{each.seconds:.2f}" for each in way))


def memory(inside: Network, scratch: Path, most: int) -> None:
    """The files are too small to be judged, so what is measured is the run's own bookkeeping."""
    print("\n| Tiny files in one folder | Format | Main process, MB | A worker, MB | CPU seconds |")
    print("|--:|---|--:|--:|--:|")
    for count in (10_000, most):
        folder = folder_of(scratch / "many", [b"%d" % n for n in range(100)], count)
        for form in ("jsonl", "parquet"):
            done = run(inside, MALWARE, folder, "--workers", 2, "--out-format", form, peaks=True)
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
            run(inside, QR, folder_of(scratch / "day", contents, count), "--workers", 1, peaks=True)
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
    parser.add_argument("--turns", type=int, default=3, help="of which a rate is the median")
    parser.add_argument("--attachments", action="store_true", help="in the mail for the rates")
    parser.add_argument("--most", type=int, default=100_000, help="for memory")
    options = parser.parse_args()
    print(f"Load before the run: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with TemporaryDirectory() as scratch:
        parts = {
            "rates": lambda inside: rates(
                inside, Path(scratch), options.files, options.turns, options.attachments
            ),
            "memory": lambda inside: memory(inside, Path(scratch), options.most),
            "sizing": lambda inside: sizing(inside, Path(scratch)),
        }
        for part in options.parts:
            with network() as inside:
                parts[part](inside)


if __name__ == "__main__":
    main()
