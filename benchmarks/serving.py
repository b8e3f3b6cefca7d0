"""`vedette serve` with one worker, under overload.

python -m benchmarks.serving [--minutes N]
"""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.synthetic_posters import KINDS, Poster, make_poster
from tests.server.serving import real_server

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
        front = psutil.Process(program.process.pid)
        yield Served(client, [front, *front.children()])


def unseen(poster: Poster) -> bytes:
    """The same picture in a file that the cache does not know."""
    return poster.file + str(next(_serial)).encode()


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
    parser.add_argument("--count", type=int, default=6, help="posters of each kind")
    parser.add_argument("--minutes", type=int, default=10)
    options = parser.parse_args()
    rng = np.random.default_rng(1)
    posters = [make_poster(kind, rng) for kind in KINDS for _ in range(options.count)]
    sys.exit(0 if soak(posters, options.minutes) else "The target was missed.")


if __name__ == "__main__":
    main()
