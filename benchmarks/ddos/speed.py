"""Packets per CPU second beside nfstream, start-up included, and memory under spoofed sources.

python -m benchmarks.ddos.speed DATA [--peer-python PATH] [--copies N] [--spoofed N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from vedette.ddos.addresses import parse
from vedette.ddos.traffic import SECOND, SYN, TCP
from vedette.training.recipes.ddos.material import read_material
from vedette.training.recipes.ddos.scenes import retimed
from vedette.training.recipes.ddos.synthetic.pcap import FILE_HEADER, pcap_records
from vedette.training.recipes.ddos.synthetic.stage import EPOCH, in_order, packets, random_hosts

VEDETTE = [sys.executable, "-m", "vedette", "ddos"]
# Its flow statistics are what `ddos flows` computes too; payload dissection is off.
NFSTREAM = (
    "import sys, nfstream; print(sum(1 for _ in nfstream.NFStreamer("
    "sys.argv[1], statistical_analysis=True, n_dissections=0, n_meters=1)))"
)
SPOOFED_RATE, BLOCK = 500_000, 100_000


def cost(command: list[str], feed: Iterable[bytes] = ()) -> tuple[float, float]:
    """The CPU seconds of a program and its children, and its peak megabytes."""
    # A small launcher, since a child's peak memory starts at its parent's.
    launcher = (
        "import resource, subprocess, sys; "
        "code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(code, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", launcher, *command], **pipes) as process:
        process.stdin.writelines(feed)
        code, seconds, megabytes = process.communicate()[0].split()
    if int(code) not in (0, 3):
        raise SystemExit(f"{command} ended with {int(code)}.")
    return float(seconds), float(megabytes)


def write_mixture(data: Path, copies: int, path: Path) -> int:
    """Every real capture at once, again and again with other hosts. Returns the packets."""
    captures = read_material([data / "captures.csv"], len).captures
    parts = (retimed(c.traffic(), EPOCH + n * SECOND) for n, c in enumerate(captures))
    mixture = in_order([part[part.time < EPOCH + 180 * SECOND] for part in parts])
    with path.open("wb") as file:
        file.write(FILE_HEADER)
        for copy in range(copies):
            ends = (mixture.source, mixture.target)
            source, target = (replace(end, low=end.low ^ np.uint64(copy << 16)) for end in ends)
            time = mixture.time + copy * 180 * SECOND
            file.write(pcap_records(replace(mixture, time=time, source=source, target=target)))
    return copies * len(mixture)


def spoofed(count: int) -> Iterator[bytes]:
    """A synthetic SYN flood in which every packet has a new source."""
    random, victim = np.random.default_rng(0), parse(["192.0.2.10"])
    flood = packets(np.zeros(BLOCK), (victim, victim), TCP, (40_000, 80), flags=SYN)
    records = np.frombuffer(pcap_records(flood), np.uint8).reshape(BLOCK, -1).copy()
    yield FILE_HEADER
    for first in range(0, count, BLOCK):
        time = EPOCH + np.arange(first, first + BLOCK) * SECOND // SPOOFED_RATE
        source = random_hosts(random, BLOCK, ipv4=True).low
        for at, values in zip((0, 4, 42), (*np.divmod(time, SECOND), source), strict=True):
            records[:, at : at + 4] = values.astype(">u4").view(np.uint8).reshape(BLOCK, 4)
        yield records.tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python", default=sys.executable, help="one that has nfstream")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--spoofed", type=int, default=10_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, sink = Path(folder, "mixed.pcap"), Path(folder, "flows.parquet")
        sink.symlink_to(os.devnull)
        if given.copies:
            count = write_mixture(given.data, given.copies, path)
            peer, _ = cost([given.peer_python, "-c", NFSTREAM, str(path)])
            print(f"{count:,} packets; nfstream: {count / peer:,.0f} a CPU second", flush=True)
            for name, verb in {
                "scan": ["scan", "--json"],
                "flows to CSV": ["flows"],
                "flows to Parquet": ["flows", "-o", str(sink)],
            }.items():
                seconds, _ = cost([*VEDETTE, *verb, str(path)])
                print(f"{name}: {count / seconds:,.0f}, {peer / seconds:.1f} times", flush=True)
        for verb in (["scan"], ["flows", "-o", str(sink)]) if given.spoofed else ():
            seconds, megabytes = cost([*VEDETTE, *verb, "-"], spoofed(given.spoofed))
            print(
                f"{verb[0]}, {given.spoofed:,} spoofed: {megabytes:.0f} MB, {seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
