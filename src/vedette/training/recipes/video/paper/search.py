"""The search behind `vedette video tune --preset paper`: the published range of rates."""

from dataclasses import replace

from optuna.distributions import FloatDistribution

from vedette.training.recipes.video import search
from vedette.training.recipes.video.settings import PaperSettings

SEARCH = replace(
    search.SEARCH,
    settings=PaperSettings,
    space={"rate": FloatDistribution(1e-6, 1e-4, log=True), "dropout": FloatDistribution(0.0, 0.6)},
)
