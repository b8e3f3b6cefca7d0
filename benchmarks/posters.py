"""Time, words read and memory for a poster, beside zxing-cpp plus rapidocr at their defaults.

python -m benchmarks.posters [--photos qr_photos.parquet]
"""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.photo_set import load_photos
from benchmarks.speed.peers import poster_reader
from benchmarks.synthetic_posters import KINDS, make_poster
from vedette import qr

Reader = Callable[[bytes], str]
Sample = tuple[bytes, str | None]
"""A picture and its true text, where that is known."""

_PEAK_MEMORY = """
import re, sys
from pathlib import Path
from vedette import qr
assert qr.Scanner(local=False).scan(sys.stdin.buffer.read()).details.codes
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""
# Without the verdict cache, which would answer every round but the first.
SCANNER = qr.Scanner(local=False)


def read_with_vedette(file: bytes) -> str:
    return "\n".join(code.text for code in SCANNER.scan(file).details.codes)


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w{2,}", text.casefold()))


def compare(name: str, samples: Sequence[Sample], peer: Reader) -> None:
    """Print one row. Without a true text, words are counted as they come, and matched apart."""
    cpu, wall, read = np.zeros(2), np.zeros(2), np.zeros(2, dtype=int)
    shared = printed = 0
    for file, truth in samples:
        found = []
        for side, reader in enumerate((read_with_vedette, peer)):
            cpu_start, wall_start = time.process_time(), time.perf_counter()
            found.append(words(reader(file)))
            cpu[side] += time.process_time() - cpu_start
            wall[side] += time.perf_counter() - wall_start
        read += [(each & words(truth) if truth else each).total() for each in found]
        shared += (found[0] & found[1]).total()
        printed += words(truth or "").total()
    ours, theirs = 1000 * cpu / len(samples)
    print(
        f"| {name} | {len(samples)} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} "
        f"| {wall[0] / wall[1]:.2f} | {printed or ''} | {read[0]} | {read[1]} | {shared} |",
        flush=True,
    )


def peak_megabytes(file: bytes) -> float:
    """The most memory that a new process holds while it scans a file (Linux only)."""
    child = subprocess.run(
        [sys.executable, "-c", _PEAK_MEMORY], input=file, capture_output=True, check=True
    )
    return int(child.stdout) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, help="real photos; the train split is left out")
    parser.add_argument("--seed", type=int, default=1, help="the settings were chosen on seed 0")
    parser.add_argument("--count", type=int, default=8, help="posters of each kind")
    parser.add_argument("--peer-threads", type=int, help="rapidocr's default is every core")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    posters = {kind: [make_poster(kind, rng) for _ in range(options.count)] for kind in KINDS}
    posters["dense photo"] = [make_poster("photo", rng, dense=True) for _ in range(2)]
    peer = poster_reader(options.peer_threads)
    for reader in (read_with_vedette, peer):
        reader(posters["label"][0].file)

    print(
        "| Pictures | Count | CPU ms | Peer's | CPU ratio | Wall ratio "
        "| Words printed | Read | Peer read | Both read |\n" + "|---" * 10 + "|"
    )
    for kind, group in posters.items():
        compare(f"synthetic {kind}", [(poster.file, poster.text) for poster in group], peer)
    if options.photos:
        # Text is only read beside a code, and would be counted once for each of several.
        photos = [
            photo.file
            for photo in load_photos(options.photos)
            if photo.split != "train" and len(qr.decode(photo.file).details.codes) == 1
        ]
        compare("real photos", [(file, None) for file in photos], peer)
    for kind in ("photo", "dense photo"):
        print(f"Peak memory, 12-megapixel {kind}: {peak_megabytes(posters[kind][0].file):.0f} MB")


if __name__ == "__main__":
    main()
