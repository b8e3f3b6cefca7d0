"""A recipe with nothing to train, and a `tune` command for it: run this file as a program."""

import json
import math
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from vedette.cli import main
from vedette.cli.tune import add_tune
from vedette.core.errors import DataError
from vedette.training.tuning import storage
from vedette.training.tuning.search import Search


@dataclass(frozen=True)
class Settings:
    rate: float = 0.1
    depth: int = 2
    kind: str = "flat"
    names: tuple[str, ...] = ()


def _prepare(data, base, rows):
    """DATA says how the trials behave. Each notes its process in the file `calls` beside it."""
    orders = json.loads((data / "orders.json" if data.is_dir() else data).read_text())
    if orders.get("bad"):
        raise DataError("These rows will not do.")
    calls = data.with_name("calls")

    def callers(end=None):
        return calls.read_bytes()[:end].split()

    def fit(settings, report):
        with calls.open("ab", buffering=0) as file:
            file.write(b"%d\n" % os.getpid())
            # Counted up to its own line, as another worker may have added one since.
            turn = len(callers(file.tell()))
        if turn == orders.get("hang_at"):
            time.sleep(600)
        for _ in range(3000):
            if len(set(callers())) >= orders.get("meet", 1):
                break
            time.sleep(0.02)
        if settings.depth > orders.get("deepest", math.inf):
            raise MemoryError("too deep")
        if settings.rate > orders.get("fastest", math.inf):
            return math.nan
        score = -((math.log10(settings.rate) + 3) ** 2) - abs(settings.depth - 5) / 4
        report(score)
        return score + (settings.kind == "tall")

    return fit


SEARCH = Search(
    settings=Settings,
    space={
        "rate": FloatDistribution(1e-5, 1, log=True),
        "depth": IntDistribution(1, 9),
        "kind": CategoricalDistribution(["flat", "tall"]),
    },
    measure="closeness",
    prepare=_prepare,
)

# A worker process runs this file again, under another name.
if __name__ in ("__main__", "__mp_main__"):
    sys.modules[f"vedette.training.recipes.{Path(__file__).stem}.search"] = sys.modules[__name__]
    storage.HEARTBEAT_SECONDS, storage.GRACE_SECONDS = 1, int(os.environ.get("GRACE", "30"))
    app = main.program([])
    add_tune(app, Path(__file__).stem, "Orders for the trials.")
    main.program = lambda _: app
if __name__ == "__main__":
    main.main()
