"""How many damaged files lose frames without a word. The footage and the damage are synthetic.

    python -m benchmarks.video.damage [--files 200] [--seed 0]

Each file has one stretch of up to 20 kB zeroed, overwritten with noise or cut out.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.video.footage import film
from tests.video.recordings import QUICK, record
from vedette.core.errors import InputError
from vedette.video.reading.sources import open_footage

_REORDERED = {**QUICK, "preset": "fast", "bf": "2"}
FORMS = {
    "plain.mp4": {"movflags": "faststart", "options": _REORDERED},
    "fragmented.mp4": {"movflags": "frag_keyframe+empty_moov+default_base_moof"},
    "fragmented-reordered.mp4": {"movflags": "frag_keyframe+empty_moov", "options": _REORDERED},
    "plain.mkv": {"cluster_time_limit": "900"},
    "reordered.mkv": {"options": _REORDERED},
    "plain.ts": {},
    "reordered.ts": {"options": _REORDERED},
    "h264.avi": {},
    "mjpeg.avi": {"codec": "mjpeg"},
    "plain.flv": {},
    "plain.wmv": {"codec": "wmv2"},
    "plain.mpg": {},
    "raw.h264": {},
}
OUTCOMES = ("Refused", "Incomplete", "No frame lost", "Lost frames unnoticed")


def damaged(content: bytes, count: int, seed: int) -> Iterator[bytes]:
    random = np.random.default_rng(seed)
    for number in range(count):
        start = int(random.integers(len(content)))
        length = min(int(20_000 ** random.random()), len(content) - start)
        patch = (bytes(length), random.bytes(length), b"")[number % 3]
        yield content[:start] + patch + content[start + length :]


def outcome(content: bytes, frames: int) -> str:
    try:
        with open_footage(content) as footage:
            read = sum(1 for _ in footage)
            return OUTCOMES[0 if not read else 1 if footage.problems else 2 + (read < frames)]
    except InputError:
        return OUTCOMES[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200, help="of each form")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    frames = list(film(4, size=(96, 64)))
    print(f"| Form | {' | '.join(OUTCOMES)} |")
    with TemporaryDirectory() as scratch:
        for name, options in FORMS.items():
            content = record(Path(scratch, name), frames, **options).read_bytes()
            files = damaged(content, args.files, args.seed)
            counts = Counter(outcome(file, len(frames)) for file in files)
            print(f"| {name} | {' | '.join(str(counts[each]) for each in OUTCOMES)} |", flush=True)


if __name__ == "__main__":
    main()
