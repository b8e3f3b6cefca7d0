"""Recall on each phishing source when the model has never seen that source.

    pip install -e ".[train]"
    python -m benchmarks.unseen_sources DATA/urls --honest-hosts runs/lists/honest_hosts.txt

For each source, the default recipe is trained without that source's phishing in the train and
validation splits. Its test phishing is then ranked against all honest test links. Finished models
are kept in `--out`, so the run can be stopped and started again.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from vedette import qr
from vedette.core.bundle import MANIFEST
from vedette.training.evaluation.measuring import measure
from vedette.training.evaluation.ranking import FALSE_ALARM_RATES
from vedette.training.recipes.qr import recipe
from vedette.training.recipes.qr.evaluation.links import link_outcomes
from vedette.training.recipes.qr.material import Material
from vedette.training.recipes.qr.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink, read_links


def recalls(links: Sequence[LabelledLink], checker: qr.Checker) -> str:
    figures = measure(link_outcomes(links, checker, "Links")[0]).figures
    found = (figures[name] for name in FALSE_ALARM_RATES)
    return " | ".join(f"{f.value:.1%} ({f.low:.1%} to {f.high:.1%})" for f in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--honest-hosts", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/unseen"))
    parser.add_argument("--source", action="append", help="only these; the default is all")
    arguments = parser.parse_args()
    links = read_links(arguments.data)
    hosts = arguments.honest_hosts.read_text("utf-8").split() if arguments.honest_hosts else []
    test = [link for link in links if link.split == "test"]

    print("| Source | Rows | Unseen, 1% | Unseen, 0.1% | Shipped, 1% | Shipped, 0.1% |")
    for source in arguments.source or sorted({link.source for link in test if link.phishing}):
        folder = arguments.out / source
        if not (folder / MANIFEST).exists():
            kept = [
                k for k in links if not (k.phishing and k.source == source and k.split != "test")
            ]
            recipe.train(Material(kept), folder, settings=Settings(), honest_hosts=hosts)
        rows = [link for link in test if not link.phishing or link.source == source]
        unseen, shipped = (
            recalls(rows, qr.Checker(folder, local=False)),
            recalls(rows, qr.Checker(local=False)),
        )
        count = sum(link.phishing for link in rows)
        print(f"| {source} | {count:,} | {unseen} | {shipped} |", flush=True)


if __name__ == "__main__":
    main()
