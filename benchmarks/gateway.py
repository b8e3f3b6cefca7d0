"""Files per CPU second on ordinary mail and PDFs without a code, against a plain script.

    python -m benchmarks.gateway [--files 200] [--seed 1] [--rounds 3] [--codes 300]

Then, to show what the speed costs, both are given PDFs that do hold a code.
The files are synthetic and seeded. Needs the `[bench]` extra.
"""

import argparse
import email
import email.policy
import io
import itertools
import random
import time
from collections import Counter, defaultdict

import numpy as np
import pypdfium2
import zxingcpp
from PIL import Image

from benchmarks.gateway_files import KINDS, STYLES, page_with_code
from vedette import qr
from vedette.qr.carriers.unpack import unpack

# Without the verdict cache, which would answer every round but the first.
SCANNER = qr.Scanner(local=False)


def plain_script(content: bytes) -> int:
    """The number of codes, as the obvious script finds them."""
    if content.startswith(b"%PDF"):
        pages = pypdfium2.PdfDocument(content)
        return sum(_count(page.render(scale=200 / 72).to_pil()) for page in pages)
    n_codes = 0
    for part in email.message_from_bytes(content, policy=email.policy.compat32).walk():
        if part.get_content_type() == "application/pdf":
            n_codes += plain_script(part.get_payload(decode=True))
        elif part.get_content_maintype() == "image":
            n_codes += _count(Image.open(io.BytesIO(part.get_payload(decode=True))))
    return n_codes


def _count(image: Image.Image) -> int:
    return len(zxingcpp.read_barcodes(image, formats=zxingcpp.BarcodeFormats(zxingcpp.QRCode)))


def compare_speed(files: list[tuple[str, bytes]], rounds: int) -> None:
    # This pass also loads every library, which a gateway does once.
    reports = [SCANNER.scan(content) for _, content in files]
    print("Vedette's answers:", dict(Counter(f"{r.label} ({r.status})" for r in reports)))
    print("Codes found by the script:", sum(plain_script(content) for _, content in files))

    runs = {"script": plain_script, "Vedette": SCANNER.scan, "unpack": lambda c: list(unpack(c))}
    seconds = defaultdict(lambda: np.zeros((rounds, len(runs))))
    counts: Counter[str] = Counter()
    for turn, (kind, content) in itertools.product(range(rounds), files):
        groups = (kind, "(all PDFs)" if kind.startswith("PDF") else "(all mail)", "(everything)")
        counts.update(groups if turn == 0 else ())
        for column, run in enumerate(runs.values()):
            start = time.process_time()
            run(content)
            elapsed = time.process_time() - start
            for group in groups:
                seconds[group][turn, column] += elapsed

    print(f"\n{'Files per CPU second':28}files", *(f"{name:>8}" for name in runs), " ratio (range)")
    for group in sorted(counts, key=lambda group: (group.startswith("("), group)):
        rates = counts[group] / np.median(seconds[group], axis=0)
        ratios = seconds[group][:, 0] / seconds[group][:, 1]
        summary = f" {np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})"
        print(f"{group:28}{counts[group]:5}", *(f"{rate:8.1f}" for rate in rates), summary)


def compare_finds(rng: random.Random, n_files: int) -> None:
    print(f"\n{'PDFs with a code':18}files  script  Vedette  script only")
    for style in STYLES:
        files = [page_with_code(rng, style) for _ in range(n_files // len(STYLES))]
        script = np.array([plain_script(content) > 0 for content in files], bool)
        ours = np.array([bool(qr.decode(content).details.codes) for content in files], bool)
        print(f"{style:18}{len(files):5}{script.sum():8}{ours.sum():9}{(script & ~ours).sum():13}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--codes", type=int, default=300)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    files = [
        (kind, make(rng))
        for kind, (share, make) in KINDS.items()
        for _ in range(max(1, share * options.files // 100))
    ]
    compare_speed(files, options.rounds)
    compare_finds(rng, options.codes)


if __name__ == "__main__":
    main()
