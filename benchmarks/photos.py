"""How many real photos are read, and at what cost, beside one plain pass of zxing-cpp.

python -m benchmarks.photos qr_photos.parquet
"""

import argparse
import io
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import zxingcpp
from PIL import Image

from benchmarks.photo_set import SPLITS, Photo, load_photos
from vedette import qr
from vedette.qr.reading.codes import find_codes

_RESAMPLES = 2000
_REPEATS = 3


@dataclass(frozen=True)
class Outcome:
    photo: Photo
    payloads: list[str]
    incomplete: bool
    plain_count: int
    seconds: float
    plain_seconds: float
    """For QR formats only, on a picture that is already grey: the least that zxing-cpp takes."""
    default_seconds: float
    """With no options, so for every kind of barcode."""


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of a few runs, since whatever else the machine does only adds."""
    runs = []
    for _ in range(_REPEATS):
        start = time.process_time()
        work()
        runs.append(time.process_time() - start)
    return min(runs)


def measure(photo: Photo) -> Outcome:
    """Results come from the public `decode`; times leave out unpacking the file, for both."""
    report = qr.decode(photo.file)
    image = Image.open(io.BytesIO(photo.file))
    image = image.convert("L" if image.mode in ("1", "L") else "RGB")
    grey = image.convert("L")
    return Outcome(
        photo,
        payloads=[code.payload for code in report.details.codes],
        incomplete=report.status != "ok",
        plain_count=len(zxingcpp.read_barcodes(grey, formats=zxingcpp.QRCode)),
        seconds=cpu_seconds(lambda: find_codes(image)),
        plain_seconds=cpu_seconds(lambda: zxingcpp.read_barcodes(grey, formats=zxingcpp.QRCode)),
        default_seconds=cpu_seconds(lambda: zxingcpp.read_barcodes(grey)),
    )


def share_read(outcomes: Sequence[Outcome]) -> str:
    """With a 95% interval, from resampling the groups of photos that show one print."""
    groups = np.unique([each.photo.group for each in outcomes], return_inverse=True)[1]
    read = np.bincount(groups, [bool(each.payloads) for each in outcomes])
    sizes = np.bincount(groups)
    draws = np.random.default_rng(0).integers(len(sizes), size=(_RESAMPLES, len(sizes)))
    low, high = np.quantile(read[draws].sum(axis=1) / sizes[draws].sum(axis=1), [0.025, 0.975])
    return f"{read.sum() / sizes.sum():.1%} ({low:.0%}-{high:.0%})"


def print_row(name: str, outcomes: Sequence[Outcome]) -> None:
    with_code = [each for each in outcomes if each.photo.code_count]
    counts = [(len(each.payloads), each.plain_count, each.photo.code_count) for each in with_code]
    ours, plain, total = np.array(counts).T
    seconds = [(each.seconds, each.plain_seconds, each.default_seconds) for each in outcomes]
    ours_ms, plain_ms, default_ms = 1000 * np.mean(seconds, axis=0)
    print(
        f"| {name} | {len(with_code)} | {share_read(with_code)} | {(plain > 0).mean():.1%} "
        f"| {total.sum()} | {np.minimum(ours, total).sum() / total.sum():.1%} "
        f"| {np.minimum(plain, total).sum() / total.sum():.1%} | {ours_ms:.1f} "
        f"| {ours_ms / plain_ms:.1f} | {ours_ms / default_ms:.1f} |"
    )


def print_errors(outcomes: Sequence[Outcome]) -> None:
    """List each payload that the labels do not vouch for; they drop carriage returns."""

    def plain(payload: str) -> str:
        return payload.replace("\r", "").strip()

    anywhere = {plain(payload) for each in outcomes for payload in each.photo.payloads}
    for each in outcomes:
        photo = each.photo
        expected = set(map(plain, photo.payloads)) if photo.complete else anywhere
        for payload in set(map(plain, each.payloads)) - expected:
            kind = "Differs from the publisher's" if photo.complete else "Not in any label"
            print(f"{kind}: {photo.name}: {payload[:60]!r}")
    empty = [each for each in outcomes if not each.photo.code_count]
    false = sum(bool(each.payloads) or each.incomplete for each in empty)
    print(f"Photos without a code that gave one, read or unread: {false} of {len(empty)}")
    missed = [each for each in outcomes if each.photo.code_count and not each.payloads]
    flagged = sum(each.incomplete for each in missed)
    print(f"Photos not read that were reported as incomplete: {flagged} of {len(missed)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--splits", nargs="+", choices=SPLITS, default=SPLITS)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    outcomes = [measure(p) for p in load_photos(options.photos) if p.split in options.splits]
    print(
        "| Split | Photos with a code | Read | zxing-cpp | Codes | Read | zxing-cpp | CPU ms "
        "| Times zxing-cpp, QR only | Times its defaults |\n" + "|---" * 10 + "|"
    )
    for split in options.splits:
        print_row(split, [each for each in outcomes if each.photo.split == split])
    print_row("all", outcomes)
    print_errors(outcomes)


if __name__ == "__main__":
    main()
