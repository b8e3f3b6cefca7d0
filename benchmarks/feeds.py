"""What a large feed costs, and what a real one matches.

    python -m benchmarks.feeds DATA/urls/urls.parquet [--entries 5000000] [--json]

The large feed is synthetic: half domains and half links, a fifth of those with a query. Checks with
and without it alternate in short turns, and are timed in CPU seconds.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.processes import cost_of
from vedette import qr
from vedette.qr.reputation.feeds.store import import_feed
from vedette.training.recipes.qr.table import read_links

TURNS, COMMAND_TURNS, LINKS_A_TURN = 200, 20, 50


def synthetic(count: int) -> Iterator[str]:
    rng = random.Random(0)
    for number in range(count):
        host = f"{rng.getrandbits(48):x}.{('com', 'net', 'co.uk', 'github.io')[number % 4]}"
        query = f"?id={number}" if number % 10 == 1 else ""
        yield f"https://{host}/account/{number}/login.php{query}" if number % 2 else host


def import_large(folder: Path, count: int, *, as_json: bool) -> None:
    with (folder / "large").open("w") as file:
        for number, entry in enumerate(synthetic(count)):
            record = f"{',' if number else '['}{json.dumps({'url': entry})}" if as_json else entry
            file.write(f"{record}\n")
        file.write("]" * as_json)
    cost = cost_of([sys.executable, "-m", "vedette", "qr", "feeds", "import", folder / "large"])
    size = sum(path.stat().st_size for path in folder.rglob("*.feed"))
    print(
        f"Import of {count:,}: {cost.cpu_seconds:.0f} CPU s, {cost.peak_bytes / 1e6:.0f} MB of "
        f"memory, {size / 1e6:.0f} MB on disk"
    )


def slowing(title: str, work: Callable[[int, bool], float], turns: int = TURNS) -> None:
    """`work(turn, with_feed)` gives its own CPU seconds."""
    ratios = []
    for turn in range(turns):
        seconds = {side: work(turn, side) for side in (turn % 2 == 0, turn % 2 == 1)}
        ratios.append(seconds[True] / seconds[False] - 1)
    low, median, high = statistics.quantiles(ratios)
    print(f"{title:24} {median:+.1%} (quartiles {low:+.1%} to {high:+.1%})")


def time_checks(urls: list[str], folder: Path) -> None:
    checkers = {True: qr.Checker(), False: qr.Checker(local=False)}
    for checker in checkers.values():
        checker.check(urls[0])

    def in_python(turn: int, with_feed: bool, *, singly: bool) -> float:
        checker, some = checkers[with_feed], urls[turn::TURNS][:LINKS_A_TURN]
        start = time.process_time()
        list(map(checker.check, some) if singly else checker.check_many(some))
        return time.process_time() - start

    def command(turn: int, with_feed: bool) -> float:
        line = [sys.executable, "-m", "vedette", "qr", "check", urls[turn]]
        return cost_of(line, folder if with_feed else folder / "empty").cpu_seconds

    slowing("Python, a list", lambda *turn: in_python(*turn, singly=False))
    slowing("Python, one at a time", lambda *turn: in_python(*turn, singly=True))
    slowing("Command line, one link", command, COMMAND_TURNS)


def count_matches(listed: list[str], honest: list[str], folder: Path) -> None:
    (folder / "real").write_text("\n".join(listed), encoding="utf-8")
    imported = import_feed(folder / "real")
    print(f"{len(listed):,} reported links as a feed; {imported.count.skipped} skipped")
    for title, urls in (("listed", listed[:: len(listed) // 10_000 + 1]), ("honest", honest)):
        found = ({reason.code for reason in report.reasons} for report in qr.check_many(urls))
        counts = Counter(code for codes in found for code in codes if code.endswith("listed"))
        print(f"Of {len(urls):,} {title} links: {dict(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--entries", type=int, default=5_000_000)
    parser.add_argument("--json", action="store_true", help="write the large feed as JSON")
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["VEDETTE_HOME"] = Path(name), name
        # First, since a child's peak memory counts what its parent held at the time.
        import_large(folder, arguments.entries, as_json=arguments.json)
        links = read_links(arguments.data)
        chosen = [link for link in links if link.split == arguments.split]
        urls = [link.url for link in chosen]
        random.Random(0).shuffle(urls)
        time_checks(urls, folder)
        listed = [link.url for link in links if link.phishing]
        count_matches(listed, [link.url for link in chosen if not link.phishing], folder)


if __name__ == "__main__":
    main()
