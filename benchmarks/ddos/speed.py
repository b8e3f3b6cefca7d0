"""`ddos flows` beside nfstream, start-up included, and memory under spoofed sources.

python -m benchmarks.ddos.speed DATA [--copies N] [--spoofed N]
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.processes import cost_of
from vedette.ddos.addresses import parse
from vedette.ddos.traffic import SECOND, SYN, TCP, Traffic
from vedette.training.recipes.ddos.material import read_material
from vedette.training.recipes.ddos.scenes import retimed
from vedette.training.recipes.ddos.synthetic.pcap import FILE_HEADER, pcap_records
from vedette.training.recipes.ddos.synthetic.stage import EPOCH, in_order, packets, random_hosts

VEDETTE = [sys.executable, "-m", "vedette", "ddos"]
NFSTREAM = [sys.executable, "-m", "benchmarks.speed.peers", "nfstream"]
SPOOFED_RATE, BLOCK = 500_000, 100_000


def read_mixture(data: Path) -> Traffic:
    """The first three minutes of every real capture, all at once."""
    captures = read_material([data / "captures.csv"], len).captures
    parts = (retimed(c.traffic(), EPOCH + n * SECOND) for n, c in enumerate(captures))
    return in_order([part[part.time < EPOCH + 180 * SECOND] for part in parts])


def write_mixture(mixture: Traffic, copies: int, path: Path) -> int:
    """Again and again, with other hosts. Returns the packets."""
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
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--spoofed", type=int, default=10_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, sink = Path(folder, "mixed.pcap"), Path(folder, "flows.parquet")
        sink.symlink_to(os.devnull)
        if given.copies:
            count = write_mixture(read_mixture(given.data), given.copies, path)
            peer = cost_of([*NFSTREAM, folder, path]).cpu_seconds
            print(f"{count:,} packets; nfstream: {count / peer:,.0f} a CPU second", flush=True)
            for name, verb in {
                "flows to CSV": ["flows"],
                "flows to Parquet": ["flows", "-o", str(sink)],
            }.items():
                seconds = cost_of([*VEDETTE, *verb, path]).cpu_seconds
                print(f"{name}: {count / seconds:,.0f}, {peer / seconds:.1f} times", flush=True)
        for verb in (["scan"], ["flows", "-o", str(sink)]) if given.spoofed else ():
            seconds, _, peak = cost_of([*VEDETTE, *verb, "-"], feed=spoofed(given.spoofed))
            print(
                f"{verb[0]}, {given.spoofed:,} spoofed: {peak / 2**20:.0f} MB, {seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
