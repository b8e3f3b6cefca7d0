"""Trains and measures the flow models: the paper's three ways, and the default on 2019 alone.

python -m benchmarks.ddos.flow_models DATA OUT [RUN...] [--split test] [--epochs N]

A bundle that is in OUT already is only measured.
"""

import argparse
from pathlib import Path

from vedette.core.bundle import MANIFEST, open_bundle, shipped_folder
from vedette.ddos.detection.judge import ALARM
from vedette.ddos.model import Models
from vedette.training.recipes.ddos.material import FlowTable, Material, read_material
from vedette.training.recipes.ddos.settings import PaperSettings, Settings

PAPER = {
    "paper": {},
    "paper-leak-free": {"leak_free": True},
    "paper-own-selection": {"published_features": False},
}
RUNS = ("shipped", *PAPER, "2019-alone")


def train(run: str, tables: list[FlowTable], out: Path, epochs: int) -> None:
    from vedette.training.recipes.ddos import recipe
    from vedette.training.recipes.ddos.paper import recipe as paper

    if run in PAPER:
        portmap = [table for table in tables if "portmap" in table.name]
        paper.train(portmap, out, PaperSettings(epochs=epochs, **PAPER[run]), len)
    else:
        of_2019 = [table for table in tables if "2019" in table.name]
        recipe.train(Material(of_2019, []), out, Settings(synthetic_flows=False), len)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("runs", nargs="*", default=RUNS, help=", ".join(RUNS))
    parser.add_argument("--split", default="test")
    parser.add_argument("--epochs", type=int, default=100, help="of the paper preset")
    given = parser.parse_args()
    tables = read_material(sorted(given.data.glob("*.parquet")), len).tables
    for run in given.runs:
        folder = shipped_folder("ddos") if run == "shipped" else given.out / run
        if not (folder / MANIFEST).exists():
            train(run, tables, folder, given.epochs)
        print(run, open_bundle("ddos", folder).manifest["flows"].get("test", ""))
        for table in filter(len, (table[table.splits == given.split] for table in tables)):
            flagged = Models(folder).flow_scores(table.columns) >= ALARM
            shares = (
                f"{name} {flagged[rows].mean():.2%} ({flagged[rows].sum():,} of {rows.sum():,})"
                for name, rows in (("recall", table.attack), ("false alarms", ~table.attack))
                if rows.any()
            )
            print(f"  {table.name}: {', '.join(shares)}", flush=True)


if __name__ == "__main__":
    main()
