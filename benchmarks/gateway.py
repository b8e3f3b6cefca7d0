"""Codes found in synthetic PDFs, beside the plain script that `benchmarks.speed` times.

python -m benchmarks.gateway [--codes 300] [--seed 1]
"""

import argparse
import random

import numpy as np

from benchmarks.gateway_files import STYLES, page_with_code
from benchmarks.speed.peers import count_codes
from vedette import qr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--codes", type=int, default=300)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print(f"{'PDFs with a code':18}files  script  Vedette  script only")
    for style in STYLES:
        files = [page_with_code(rng, style) for _ in range(options.codes // len(STYLES))]
        script = np.array([count_codes(content) > 0 for content in files], bool)
        ours = np.array([bool(qr.decode(content).details.codes) for content in files], bool)
        print(f"{style:18}{len(files):5}{script.sum():8}{ours.sum():9}{(script & ~ours).sum():13}")


if __name__ == "__main__":
    main()
