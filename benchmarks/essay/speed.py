"""Essays per CPU second beside BERT-base in fp32, on the same text, and peak memory.

python -m benchmarks.essay.speed DATA [--essays N]
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

import torch

from benchmarks.processes import cost_of
from vedette.essay import Scanner
from vedette.essay.windows import Speller, window_places
from vedette.training.recipes.essay.essays import read_essays
from vedette.training.recipes.essay.networks import Classifier, load_encoder
from vedette.training.recipes.essay.settings import PaperSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--essays", type=int, default=30)
    options = parser.parse_args()
    essays = [e for e in read_essays([options.data]) if e.split == "test"]
    essays = random.Random(0).sample(essays, options.essays)

    torch.set_num_threads(1)
    paper = PaperSettings()
    encoder, tokenizer = load_encoder(paper.encoder)
    bert, speller, scanner = Classifier(encoder).eval(), Speller(tokenizer), Scanner()

    def by_bert(essay, *, whole):
        pieces = speller.spell(essay.words).ids[: None if whole else paper.window_pieces]
        with torch.inference_mode():
            windows = pieces[window_places(len(pieces), paper.window_pieces)]
            bert(torch.from_numpy(speller.framed(windows)))

    sides = {
        "Vedette, from text to report": lambda essay: scanner.check(essay.text),
        "BERT-base, whole essay": lambda essay: by_bert(essay, whole=True),
        "BERT-base, first 512 tokens": lambda essay: by_bert(essay, whole=False),
    }
    seconds = dict.fromkeys(sides, 0.0)
    for essay in essays:
        for name, side in sides.items():
            start = time.process_time()
            side(essay)
            seconds[name] += time.process_time() - start
    print(f"{len(essays)} essays of {sum(len(e.words) for e in essays) // len(essays)} words")
    for name, spent in seconds.items():
        ratio = spent / next(iter(seconds.values()))
        print(f"{name:30} {spent / len(essays) * 1000:7.1f} ms an essay {ratio:6.1f}x")

    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for number, essay in enumerate(essays * copies):
                Path(folder, f"{number}.txt").write_text(essay.text, encoding="utf-8")
            scan = [sys.executable, "-m", "vedette", "essay", "scan", folder, "--workers", "1"]
            spent, _, peak = cost_of(scan)
        print(f"essay scan, {len(essays) * copies} files: {spent:.1f} s, {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
