"""`vedette serve` with one worker, beside the same work in-process, and under overload.

python -m benchmarks.serving rate [--rounds N]
python -m benchmarks.serving soak [--minutes N]
"""

import argparse
import itertools
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.synthetic_posters import KINDS, Poster, make_poster
from tests.server.serving import real_server
from vedette import qr

_LEAST_SHARE = 0.8
_SETTLING_MINUTES = 1
"""Memory is compared from the minute after these: by then the queue is full."""
_MOST_GROWTH = 0.02
_serial = itertools.count()


@dataclass(frozen=True)
class Served:
    """A running server, and its processes."""

    client: httpx.Client
    processes: list[psutil.Process]
    """The one that speaks HTTP, and then the workers."""

    def scan(self, file: bytes) -> httpx.Response:
        return self.client.post("/v1/qr/scan", files={"file": ("poster", file)})

    def check(self, link: str) -> httpx.Response:
        return self.client.post("/v1/qr/check", json={"payload": link})

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def megabytes(self) -> tuple[float, float]:
        """Resident in front, and in the workers. Raises if one of them was replaced."""
        front, *workers = (process.memory_info().rss / 1e6 for process in self.processes)
        return front, sum(workers)


@contextmanager
def serve() -> Iterator[Served]:
    with (
        tempfile.TemporaryDirectory() as folder,
        real_server(Path(folder)) as program,
        httpx.Client(base_url=program.address, timeout=300, trust_env=False) as client,
    ):
        os.environ["VEDETTE_HOME"] = f"{folder}/in-process"
        front = psutil.Process(program.process.pid)
        yield Served(client, [front, *front.children()])


def unseen(poster: Poster) -> bytes:
    """The same picture in a file that the cache does not know."""
    return poster.file + str(next(_serial)).encode()


def compare(
    name: str, batches: Sequence[Callable[[], list]], here: Callable, there: Callable, on: Served
) -> float:
    """Print a row, and give HTTP's share of the in-process rate by CPU time.

    The sides take turns, a batch at a time. HTTP has one client, which waits for each answer.
    """
    cpu, wall, count = np.zeros(2), np.zeros(2), 0
    sides = (
        (lambda item: here(item).label, time.process_time),
        (lambda item: there(item).raise_for_status().json()["label"], on.cpu_seconds),
    )
    for batch in batches:
        labels = []
        for side, (label_of, clock) in enumerate(sides):
            items = batch()
            cpu_start, wall_start = clock(), time.perf_counter()
            labels.append([label_of(item) for item in items])
            wall[side] += time.perf_counter() - wall_start
            cpu[side] += clock() - cpu_start
        assert labels[0] == labels[1]
        assert "NO_CODE" not in labels[0]
        count += len(labels[0])
    ours, served = 1000 * cpu / count
    print(
        f"| {name} | {count} | {ours:.1f} | {served:.1f} "
        f"| {ours / served:.0%} | {wall[0] / wall[1]:.0%} |",
        flush=True,
    )
    return ours / served


def rate(posters: dict[str, list[Poster]], rounds: int) -> bool:
    # As in the workers.
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    with serve() as on:
        print("| Input | Count | In-process CPU ms | Server's | Rate by CPU | By the clock |")
        print("|---" * 6 + "|")
        shares = []
        for kind, group in posters.items():
            qr.scan(group[0].file)
            on.scan(group[0].file)
            batches = [lambda poster=poster: [unseen(poster)] for poster in group] * rounds
            shares.append(compare(kind, batches, qr.scan, on.scan, on))
        known = posters["a4"][0].file
        compare("a4, in the cache", [lambda: [known] * 50] * rounds, qr.scan, on.scan, on)
        links = [poster.payload for group in posters.values() for poster in group]
        compare("link", [lambda: links * 5] * rounds, qr.check, on.check, on)
    return min(shares) >= _LEAST_SHARE


def soak(posters: Sequence[Poster], minutes: int) -> bool:
    """Send posters on a timetable, whatever the answers, and print a row for each minute."""
    answers: list[tuple[str, float]] = []

    def ask(poster: Poster) -> None:
        start = time.perf_counter()
        try:
            answer = on.scan(unseen(poster))
            outcome = answer.json()["status"] if answer.is_success else str(answer.status_code)
        except httpx.HTTPError as error:
            outcome = type(error).__name__
        answers.append((outcome, time.perf_counter() - start))

    with serve() as on, ThreadPoolExecutor(64) as clients:
        # By CPU time, which other work on the machine cannot make look lower than it is.
        cpu_start = on.cpu_seconds()
        for poster in posters:
            on.scan(unseen(poster)).raise_for_status()
        capacity = len(posters) / (on.cpu_seconds() - cpu_start)
        print(f"Capacity: {capacity:.1f} posters a second. Sending {2 * capacity:.1f}.")
        print("| Minute | Reports | 503 | Other | Report, median s | 503, median ms ", end="")
        print("| Front MB | Workers MB |\n" + "|---" * 8 + "|")
        rng, totals, outcomes, due = np.random.default_rng(0), [], Counter(), time.monotonic()
        for minute in range(1, minutes + 1):
            memory, end = [], due + 60
            while due < end:
                time.sleep(max(0, due - time.monotonic()))
                clients.submit(ask, posters[rng.integers(len(posters))])
                memory.append(on.megabytes())
                due += 1 / (2 * capacity)
            if minute == minutes:
                clients.shutdown()
            done = [answers.pop() for _ in range(len(answers))]
            outcomes.update(outcome for outcome, _ in done)
            read, refused = ([s for told, s in done if told == kind] for kind in ("ok", "503"))
            front, workers = np.median(memory, axis=0)
            totals.append(front + workers)
            print(
                f"| {minute} | {len(read)} | {len(refused)} "
                f"| {len(done) - len(read) - len(refused)} | {statistics.median(read or [0]):.1f} "
                f"| {1000 * statistics.median(refused or [0]):.0f} | {front:.0f} | {workers:.0f} |",
                flush=True,
            )
    settled = totals[_SETTLING_MINUTES:] or totals
    growth = settled[-1] / settled[0] - 1
    print(f"Answers: {dict(outcomes)}. Change in memory once settled: {growth:+.1%}.")
    return set(outcomes) == {"ok", "503"} and growth <= _MOST_GROWTH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["rate", "soak"])
    parser.add_argument("--count", type=int, default=6, help="posters of each kind")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--minutes", type=int, default=10)
    options = parser.parse_args()
    rng = np.random.default_rng(1)
    posters = {kind: [make_poster(kind, rng) for _ in range(options.count)] for kind in KINDS}
    if options.measure == "rate":
        met = rate(posters, options.rounds)
    else:
        met = soak([poster for group in posters.values() for poster in group], options.minutes)
    sys.exit(0 if met else "The target was missed.")


if __name__ == "__main__":
    main()
