"""False alarms on learners, and recall on generators, that were left out of training.

python -m benchmarks.essay.unseen DATA NAME... --out DIR [--settings FILE]

Each NAME is a source or a generator. A bundle that is already in DIR is used as it is.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from scipy import stats

from vedette.core.bundle import MANIFEST
from vedette.core.report import Level
from vedette.essay import Scanner
from vedette.training.recipes.essay import recipe
from vedette.training.recipes.essay.essays import material_of, read_essays
from vedette.training.recipes.essay.settings import Settings
from vedette.training.settings import read_settings

MOST_HUMANS, MOST_MACHINES = 600, 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--settings", type=Path)
    options = parser.parse_args()
    essays = read_essays([options.data])
    if not (options.out / MANIFEST).exists():
        settings = read_settings(options.settings, Settings) if options.settings else Settings()
        settings = replace(settings, leave_out=tuple(options.names))
        material = material_of([e for e in essays if e.split != "test"], options.names)
        recipe.train(material, options.out, settings, "", print)

    random.Random(0).shuffle(essays)
    machines = [e for e in essays if e.machine]
    sets = {
        f"Learners in {name}": [e for e in essays if e.learner and e.source == name][:MOST_HUMANS]
        for name in options.names
    }
    sets["Generators left out"] = [e for e in machines if e.generator in options.names]
    sets["Machine essays of the test split"] = [e for e in machines if e.split == "test"]
    scanner = Scanner(options.out)
    for name, rows in sets.items():
        if rows := rows[: MOST_MACHINES if rows and rows[0].machine else None]:
            flagged = sum(scanner.check(essay.text).level is Level.REVIEW for essay in rows)
            low, high = stats.binomtest(flagged, len(rows)).proportion_ci()
            share = f"{flagged / len(rows):.1%} ({low:.1%} to {high:.1%})"
            print(f"{name}: {flagged} of {len(rows)} flagged, {share}", flush=True)


if __name__ == "__main__":
    main()
