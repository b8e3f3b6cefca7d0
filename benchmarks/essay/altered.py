"""Essays that are half a machine's, full of slips, or polished by a machine.

python -m benchmarks.essay.altered DATA [--split NAME] [--model DIR] [--essays N]

The joined essays and the slips are synthetic. DATA is a folder, which may hold assisted.parquet.
"""

import argparse
import random
from pathlib import Path

import numpy as np

from vedette.core.report import Level
from vedette.essay import Scanner
from vedette.essay.prose import prose_of
from vedette.training.recipes.essay.essays import read_essays
from vedette.training.recipes.essay.noise import with_slips
from vedette.training.tables import read_rows

HALF_WORDS, SLIP_SHARE = 160, 0.05


def half(essay, *, opening):
    """Whole sentences of about HALF_WORDS words, from the start or the end."""
    words = essay.words
    wanted = HALF_WORDS if opening else len(words) - HALF_WORDS
    ends = [at for at, word in enumerate(words, start=1) if word[-1] in ".!?"]
    cut = min(ends, key=lambda at: abs(at - wanted), default=wanted)
    cut = cut if abs(cut - wanted) < HALF_WORDS // 4 else wanted
    return " ".join(words[:cut] if opening else words[cut:])


def joined(human, machines, rng):
    """One text, and where its machine half lies. Both are on one prompt, or of one kind."""
    same = [e for e in machines if e.group == human.group]
    machine = rng.choice(same or [e for e in machines if e.domain == human.domain] or machines)
    first, second = rng.sample([human, machine], 2)
    opening = half(first, opening=True) + " "
    text = opening + half(second, opening=False)
    return text, range(len(opening)) if first.machine else range(len(opening), len(text))


def show(name, values):
    values = np.array(values, float)
    means = np.random.default_rng(0).choice(values, (1000, len(values))).mean(1)
    low, high = np.percentile(means, [2.5, 97.5]) * 100
    print(f"{name:48} {values.mean() * 100:5.1f}% ({low:.1f} to {high:.1f}), {len(values)} essays")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--essays", type=int, default=400)
    options = parser.parse_args()
    scanner, rng = Scanner(options.model), random.Random(0)
    essays = [e for e in read_essays([options.data]) if e.split == options.split]
    essays = [e for e in rng.sample(essays, len(essays)) if len(e.words) >= HALF_WORDS]
    humans, machines = ([e for e in essays if e.machine is side] for side in (False, True))

    def flagged(text):
        return scanner.check(text).level is Level.REVIEW

    right, raised = [], []
    for human in humans[: options.essays]:
        text, truth = joined(human, machines, rng)
        report = scanner.check(text)
        marks = [range(passage.start, passage.end) for passage in report.details.passages]
        starts = [start for start, _ in prose_of(text).spans]
        right.append(np.mean([any(at in m for m in marks) == (at in truth) for at in starts]))
        raised.append(report.level is Level.REVIEW)
    show("Half and half: words attributed rightly", right)
    show("Half and half: flagged", raised)
    sample = machines[: options.essays // 2]
    for share in (0, SLIP_SHARE):
        texts = (" ".join(with_slips(essay.words, share, rng)) for essay in sample)
        show(f"Machine, with slips in {share:.0%} of words: flagged", list(map(flagged, texts)))
    if (assisted := options.data / "assisted.parquet").exists():
        rows = [cells for _, cells in read_rows(assisted, ["text", "split"])]
        texts = [row["text"] for row in rows if row["split"] == options.split]
        show("Human, rewritten by a machine: flagged", list(map(flagged, texts)))


if __name__ == "__main__":
    main()
