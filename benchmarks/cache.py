"""A cached poster beside a fresh one, and eight programs that scan at once while imports die.

    python -m benchmarks.cache

The posters are synthetic, the cache is full, and times are CPU seconds.
"""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import segno

from benchmarks.processes import cost_of
from benchmarks.synthetic_posters import KINDS, make_poster
from vedette import qr
from vedette.qr.reputation.cache import MAX_ENTRIES, OTHER_SECONDS, Cache
from vedette.qr.reputation.feeds.store import import_feed, open_feed
from vedette.qr.reputation.home import home

QR = [sys.executable, "-m", "vedette", "qr"]
POSTERS, SCANNERS, CODES = 5, 8, 40


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def show(title: str, pairs: list[tuple[float, float]]) -> None:
    fresh, cached = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"{title:26} {fresh * 1000:6.0f} ms {cached * 1000:7.1f} ms {fresh / cached:6.1f} times")


def compare(folder: Path) -> None:
    cache, rng = Cache(), np.random.default_rng(0)
    for number in range(MAX_ENTRIES):
        cache.put(b"%d" % number, rng.bytes(600), OTHER_SECONDS)
    qr.scan(make_poster("photo", rng).file)
    (posters := folder / "posters").mkdir()
    print(f"{'':26} {'fresh':>9} {'cached':>10}")
    for kind in KINDS:
        files = [make_poster(kind, rng).file for _ in range(POSTERS)]
        show(f"Python, {kind}", [(timed(qr.scan, file), timed(qr.scan, file)) for file in files])
        for number, file in enumerate(files):
            (posters / f"{kind}{number}").write_bytes(file)

    def both(path: Path) -> tuple[float, float]:
        line = [*QR, "scan", path, "--workers", 1]
        return cost_of([*line, "--no-cache"]).cpu_seconds, cost_of(line).cpu_seconds

    show("Command line, one photo", [both(path) for path in posters.glob("photo*")])
    show(f"Command line, all {POSTERS * len(KINDS)}", [both(posters)])


def crowd(folder: Path) -> None:
    """Both versions of the feed list every code, so any other verdict is a torn state."""
    (codes := folder / "codes").mkdir()
    links = [f"https://www.wikipedia.org/wiki/{number}" for number in range(CODES)]
    for number, link in enumerate(links):
        segno.make_qr(link).save(codes / f"{number:02}.png", scale=4)
    sizes = {folder / "short": 1000, folder / "long": 20_000}
    for path, size in sizes.items():
        path.write_text("\n".join([*links, *(f"{n}.test" for n in range(size - CODES))]))
    import_feed(folder / "short", "bad")
    importing = [*QR, "feeds", "import", "--name", "bad"]
    scanning = [*QR, "scan", codes, "--json", "--workers", "1"]
    outputs = [folder / f"output{number}" for number in range(SCANNERS)]
    scanners = []
    for output in outputs:
        with output.open("wb") as file:
            scanners.append(subprocess.Popen(scanning, stdout=file, stderr=subprocess.DEVNULL))
    rng, ends, torn, patience = random.Random(0), [], 0, 1.0
    while len(ends) < 60 or any(scanner.poll() is None for scanner in scanners):
        with subprocess.Popen([*importing, rng.choice(list(sizes))], stdout=subprocess.PIPE) as one:
            time.sleep(patience * rng.uniform(0.8, 1.2))
            one.kill()
        # Kills gather around the end of an import, which is when it writes.
        patience *= 1.15 if one.returncode else 0.75
        ends.append(one.returncode)
        torn += open_feed("bad").heading.entries not in sizes.values()
    reports = [json.loads(line) for output in outputs for line in output.read_text().splitlines()]
    right = sum(
        (report["details"]["codes"][0]["payload"], report["label"]) == (link, "BLOCK")
        for report, link in zip(reports, links * SCANNERS, strict=True)
    )
    with closing(sqlite3.connect(home().cache)) as database:
        [(integrity,)] = database.execute("PRAGMA integrity_check")
    print(
        f"{SCANNERS} scanners at once: {right} of {len(reports)} reports right; cache {integrity}; "
        f"{len(ends) - ends.count(0)} of {len(ends)} imports killed, {torn} torn feeds"
    )


def main() -> None:
    for part in (compare, crowd):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["VEDETTE_HOME"] = folder
            part(Path(folder))


if __name__ == "__main__":
    main()
