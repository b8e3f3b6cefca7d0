"""Time each feature through the command line, Python and HTTP, beside its peers.

    python -m benchmarks.speed DATA [FEATURE...] [--through INTERFACE] [--seed N]

docs/speed.md gives the method. Needs Linux and the `bench` extra.
"""

import argparse
import compileall
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import vedette
from benchmarks.processes import Cost
from benchmarks.speed.features import FEATURES, Bench, Feature
from benchmarks.speed.help_pages import report_help
from benchmarks.speed.interfaces import INTERFACES, Run, total
from benchmarks.speed.published import PUBLISHED

_MOST_TURNS = 5
_MOST_STARTS = 3
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def mean_costs(sides: Sequence[Run], jobs: Sequence[Path]) -> list[Cost]:
    """For one job, on each side. The sides take turns, and swap their order after each."""
    costs = {run: [] for run in sides}
    turns = min(len(jobs), _MOST_TURNS)
    for turn in range(turns):
        for run in sides[:: -1 if turn % 2 else 1]:
            costs[run].append(run(jobs[turn::turns]))
    sums = map(total, costs.values())
    return [Cost(cpu / len(jobs), wall / len(jobs), peak) for cpu, wall, peak in sums]


def cell(cost: Cost) -> str:
    cpu, wall = (f"{1000 * s:,.{2 if s < 0.001 else 1 if s < 0.1 else 0}f}" for s in cost[:2])
    return f"{cpu} ({wall}) | {cost.peak_bytes / 1e6:.0f}"


def report(feature: Feature, bench: Bench, interfaces: Sequence[str]) -> None:
    """Print the feature's table, a row at a time."""
    first, sizes = feature.prepare(bench)
    peers = "".join(f" {title}, ms | MB | Ratio |" for title in feature.peers.values())
    print(f"### {feature.title}\n\n| Through | Input | Vedette, ms | MB |{peers}")
    print("|---|---|" + "--:|" * (2 + 3 * len(feature.peers)))
    for name in interfaces:
        starts_anew = name == "Command line"
        with ExitStack() as stack:
            sides = [
                stack.enter_context(INTERFACES[name](feature, side, bench.folder))
                for side in (feature.name, *feature.peers)
            ]
            if not starts_anew:
                mean_costs(sides, [first])
            for size in sizes:
                ours, *theirs = mean_costs(
                    sides, size.jobs[: _MOST_STARTS if starts_anew else None]
                )
                cells = (f"{cell(c)} | {c.cpu_seconds / ours.cpu_seconds:.2f}" for c in theirs)
                print(f"| {name} | {size.title} | {cell(ours)} | {' | '.join(cells)} |", flush=True)
    if feature.name in PUBLISHED and len(interfaces) == len(INTERFACES):
        print("\n" + PUBLISHED[feature.name](feature, sizes[0].jobs, bench.folder))
    print(flush=True)


def level_the_ground(home: Path) -> None:
    """One thread a side, modules compiled as by an install, and none of the user's lists."""
    os.environ.update(dict.fromkeys(_ONE_THREAD, "1"), VEDETTE_HOME=str(home))
    os.environ.pop("PYTHONUNBUFFERED", None)
    for package in (Path(vedette.__file__).parent, Path(__file__).parents[1]):
        compileall.compile_dir(package, quiet=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="holds urls, flows, video and essays")
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--through", choices=INTERFACES, action="append")
    parser.add_argument("--seed", type=int, default=2)
    given = parser.parse_args()
    if unknown := set(given.features) - set(FEATURES):
        parser.error(f"{', '.join(unknown)}: the features are {', '.join(FEATURES)}.")
    start = time.monotonic()
    for name in given.features or FEATURES:
        with tempfile.TemporaryDirectory() as scratch:
            level_the_ground(Path(scratch, "home"))
            bench = Bench(given.data, Path(scratch), given.seed)
            report(FEATURES[name], bench, given.through or list(INTERFACES))
    if not given.features:
        report_help()
    minutes = (time.monotonic() - start) / 60
    print(f"{sum(os.times()[:4]) / 60:.1f} CPU minutes in {minutes:.1f} minutes.")


if __name__ == "__main__":
    main()
