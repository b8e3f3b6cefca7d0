"""The search behind `vedette essay tune --preset paper`: the published space and swarm."""

from pathlib import Path

from optuna.distributions import FloatDistribution, IntDistribution

from vedette.training.recipes.essay.essays import material_of, read_essays
from vedette.training.recipes.essay.paper.recipe import Course
from vedette.training.recipes.essay.settings import PaperSettings
from vedette.training.samplers.swarm import textbook_swarm
from vedette.training.tuning.search import Fit, Report, Search


def _prepare(data: Path, base: PaperSettings, rows: int | None) -> Fit[PaperSettings]:
    essays = [essay for essay in read_essays([data]) if essay.split != "test"]
    course = Course(material_of(essays, rows=rows), base)

    def fit(settings: PaperSettings, report: Report) -> float:
        _, history = course.fit(settings, None, lambda epoch: report(epoch.validation))
        return max(epoch.validation for epoch in history)

    return fit


SEARCH = Search(
    settings=PaperSettings,
    space={
        "learning_rate": FloatDistribution(1e-6, 1e-4, log=True),
        "batch_size": IntDistribution(16, 64),
        "epochs": IntDistribution(1, 5),
    },
    measure="negated validation loss",
    prepare=_prepare,
    samplers={"pso": textbook_swarm},
)
