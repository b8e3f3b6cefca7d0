"""One search as the user asked for it, in a form that can be sent to a worker process."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from threading import get_native_id
from typing import Any

from optuna.distributions import BaseDistribution

from vedette.training.tuning.search import Fit, Search

SETTINGS_FILE, STUDY_FILE = "settings.json", "study.db"
CONVERGENCE_FILE, IMPORTANCE_FILE = "convergence.png", "importance.png"


def load_search(module: str) -> Search[Any]:
    """The search that a recipe's module declares."""
    search: Search[Any] = import_module(module).SEARCH
    return search


@dataclass(frozen=True)
class Plan:
    """What to search, on which data, and where the results go."""

    module: str
    data: Path
    out: Path
    sampler: str
    trials: int
    fixed: Mapping[str, Any]
    """Settings that keep these values, and are not searched."""
    rows: int | None = None
    seed: int = 0
    prune: bool = True

    @property
    def search(self) -> Search[Any]:
        """Imported on first use, so that a worker can limit its threads before torch loads."""
        return load_search(self.module)

    @property
    def space(self) -> dict[str, BaseDistribution]:
        """The ranges of the settings that are searched."""
        return {name: span for name, span in self.search.space.items() if name not in self.fixed}

    @property
    def defaults(self) -> dict[str, Any]:
        """The recipe's own values of the settings that are searched."""
        return {name: getattr(self.settings({}), name) for name in self.space}

    def settings(self, params: Mapping[str, Any]) -> Any:
        """The recipe's settings for one trial."""
        return self.search.settings(**self.fixed, **params)

    def prepare(self) -> Fit[Any]:
        """Read the data, for all the trials that this process will run."""
        return self.search.prepare(self.data, self.settings({}), self.rows)

    def write_settings(self, params: Mapping[str, Any]) -> None:
        """Write what `train --settings` reads. A kill never leaves half of it."""
        partial = self.out / f".{SETTINGS_FILE}.{get_native_id()}"
        chosen = {**self.fixed, **{name: params[name] for name in self.space}}
        partial.write_text(json.dumps(chosen, indent=2) + "\n", encoding="utf-8")
        partial.replace(self.out / SETTINGS_FILE)
