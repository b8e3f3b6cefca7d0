"""Links per CPU second, beside fraudurl's offline scorer, in one run.

    pip install -e ".[bench]"
    python -m benchmarks.links DATA/urls/urls.parquet

Both sides give a verdict with reasons for every link. Rounds alternate, and the median is reported.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from fraudurl import cli as fraudurl

from vedette import qr
from vedette.training.recipes.qr.table import read_links

ROUNDS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    """CPU time of this process and of those that it waits for."""

    def now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = now()
    work()
    return now() - start


def compare(title: str, count: int, ours: Callable[[], object], peer: Callable[[], object]) -> None:
    rounds = [(cpu_seconds(ours), cpu_seconds(peer)) for _ in range(ROUNDS)]
    own, other = (statistics.median(side) for side in zip(*rounds, strict=True))
    print(f"{title:34} {count:7,} {count / own:9,.0f} {count / other:9,.0f} {other / own:6.2f}")


def command(*arguments: object) -> Callable[[], object]:
    line = [sys.executable, "-m", *map(str, arguments)]

    def run() -> None:
        done = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        if done.returncode not in (0, 3):
            raise SystemExit(done.stderr.decode())

    return run


def compare_commands(urls: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "links.txt"), Path(folder, "links.csv")
        ours.write_text("\n".join(urls), encoding="utf-8")
        quoted = ('"' + url.replace('"', '""') + '"' for url in urls)
        theirs.write_text("\n".join(["url", *quoted]), encoding="utf-8")
        compare(
            "Command line, start-up included",
            len(urls),
            command("vedette", "qr", "check", "--json", "--from", ours),
            command("fraudurl", theirs, "--workers", 1, "--quiet"),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    urls = [link.url for link in read_links(arguments.data) if link.split == arguments.split]
    random.Random(0).shuffle(urls)
    some = urls[:5000]

    fraudurl._init_worker(enrich=False, base_rate=None)
    qr.check(urls[0])
    print(f"{'':34} {'links':>7} {'Vedette':>9} {'fraudurl':>9} {'ratio':>6}")
    compare(
        "Python, a list",
        len(urls),
        lambda: sum(1 for _ in qr.check_many(urls)),
        lambda: fraudurl.score_rows(urls),
    )
    compare(
        "Python, one at a time",
        len(some),
        lambda: [qr.check(url) for url in some],
        lambda: [fraudurl.score_rows([url]) for url in some],
    )
    for count in (len(urls), 1000):
        compare_commands(urls[:count])


if __name__ == "__main__":
    main()
